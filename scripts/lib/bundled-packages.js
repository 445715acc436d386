import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';

/** The published files of these packages already contain their dependencies, so the bundler never sees those. */
const PREBUNDLED = ['jsonpath-plus'];

/**
 * Returns the package.json and the folder of each npm package that has a file in the bundle, sorted by name.
 * A version that is installed in several folders is listed once.
 * @param {string[]} bundledFiles
 */
export function findBundledPackages(bundledFiles) {
  const folders = new Set(
    bundledFiles.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file.replaceAll(path.sep, '/')) ?? []),
  );
  const packages = new Map();
  for (const folder of folders) {
    const manifest = JSON.parse(readFileSync(path.join(folder, 'package.json'), 'utf8'));
    packages.set(`${manifest.name} ${manifest.version}`, { ...manifest, folder });
    if (!PREBUNDLED.includes(manifest.name)) continue;
    for (const name of Object.keys(manifest.dependencies)) folders.add(findDependency(name, folder));
  }
  return [...packages.keys()].sort().map((key) => packages.get(key));
}

function findDependency(name, dependentFolder) {
  const searched = createRequire(path.join(dependentFolder, 'package.json')).resolve.paths(name);
  return searched.map((folder) => path.join(folder, name)).find((folder) => existsSync(folder));
}

export function collectLicences(packages) {
  const notices = packages.map(({ name, version, license, folder }) => {
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    if (files.length === 0 && !license)
      throw new Error(`the bundled package ${name} has no licence file and no "license" field`);
    const texts = files.map((file) => readFileSync(path.join(folder, file), 'utf8'));
    return `${name} ${version} (${license})\n\n${texts.join('\n').trim()}\n`;
  });
  return notices.join(`\n${'-'.repeat(80)}\n\n`);
}

/** Returns a software bill of materials in CycloneDX 1.6. It has no date and no serial number, so builds are repeatable. */
export function createSbom(plugin, packages) {
  const application = toComponent('application', plugin);
  const components = packages.map((bundled) => toComponent('library', bundled));
  return {
    bomFormat: 'CycloneDX',
    specVersion: '1.6',
    version: 1,
    metadata: { component: application },
    components,
    dependencies: [{ ref: application.purl, dependsOn: components.map(({ purl }) => purl) }],
  };
}

/** Adds the Node that an archive carries to the SBOM in `file`. */
export function addNodeToSbom(file, version) {
  const sbom = JSON.parse(readFileSync(file, 'utf8'));
  const purl = `pkg:generic/node@${version}`;
  const cpe = `cpe:2.3:a:nodejs:node.js:${version}:*:*:*:*:*:*:*`;
  sbom.components.push({ type: 'platform', 'bom-ref': purl, name: 'node', version, purl, cpe });
  sbom.dependencies[0].dependsOn.push(purl);
  writeFileSync(file, `${JSON.stringify(sbom, null, 2)}\n`);
}

function toComponent(type, { name, version, license }) {
  const purl = `pkg:npm/${name.replace('@', '%40')}@${encodeURIComponent(version)}`;
  const licenses = typeof license === 'string' ? [{ expression: license }] : undefined;
  return { type, 'bom-ref': purl, name, version, purl, licenses };
}
