import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { dist, root } from './paths.js';
import { replaceImports, stub } from './replacements.js';

/** Large packages that most runs do not use. Each gets a file of its own, which Node then need not even parse. */
const separate = [
  'csv-parse/sync',
  'csv-stringify/sync',
  'http-proxy-agent',
  'https-proxy-agent',
  'ora',
  'socks-proxy-agent',
  'yaml',
  'yargs',
];
const fileNameOf = (name) => name.split('/')[0];

/** client-node's kubeconfig module imports its generated clients, its loaders and its agents, none of them used here. */
const unusedInClientNode = [
  './gen/index.js',
  'hpagent',
  'js-yaml',
  'jsonpath-plus',
  'node-fetch',
  'openid-client',
  'rfc4648',
  'socks-proxy-agent',
];

/** What keeps the start quick. */
const replacements = [
  ...unusedInClientNode.map((name) => stub(name, '@kubernetes/client-node')),
  { name: 'yargs/helpers', by: { path: path.join(root, 'scripts/lib/yargs-helpers.js') } },
  { name: './main.ts', by: { path: './main.cjs', external: true } },
  ...separate.map((name) => ({ name, by: { path: `./${fileNameOf(name)}.cjs`, external: true } })),
];

const common = {
  absWorkingDir: root,
  outdir: dist,
  outExtension: { '.js': '.cjs' },
  bundle: true,
  platform: 'node',
  target: 'node20',
  // Node starts CommonJS faster than ES modules. Code behind an import() still runs only when it is needed.
  format: 'cjs',
  supported: { 'dynamic-import': false },
  define: { 'import.meta.url': 'bundleUrl' },
  banner: { js: "'use strict';const bundleUrl=require('node:url').pathToFileURL(__filename).href;" },
  // Names are kept, for stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  legalComments: 'none',
  metafile: true,
  logLevel: 'warning',
};

/** Bundles the command into dist/, with the licences of what is inside. */
export async function bundle() {
  rmSync(dist, { recursive: true, force: true });
  const builds = await Promise.all([
    build({ ...common, entryPoints: ['src/main.ts', 'src/complete.ts'], plugins: [replaceImports(replacements)] }),
    ...separate.map((name) => {
      // The Node build of yaml reads process.env for every token that it parses.
      const from = name === 'yaml' ? './node_modules/yaml/browser/index.js' : name;
      // The importer takes module.exports itself for the default export.
      const contents = `const all = require('${from}'); module.exports = Object.assign(typeof all.default === 'function' ? all.default : {}, all);`;
      return build({
        ...common,
        stdin: { contents, resolveDir: root },
        outdir: undefined,
        outfile: path.join(dist, `${fileNameOf(name)}.cjs`),
      });
    }),
  ]);
  writeFileSync(path.join(dist, 'THIRD-PARTY-LICENSES'), licences(builds.map(({ metafile }) => metafile)));
}

function licences(metafiles) {
  const inputs = metafiles
    .flatMap(({ outputs }) => Object.values(outputs))
    .flatMap((output) => Object.keys(output.inputs));
  const folders = new Set(inputs.flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []));
  const notices = [...folders].map((folder) => {
    const read = (name) => readFileSync(path.join(root, folder, name), 'utf8');
    const { name, version, license } = JSON.parse(read('package.json'));
    const files = readdirSync(path.join(root, folder)).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    if (files.length === 0 && !license) throw new Error(`${name} has no licence`);
    return `${name} ${version} (${license})\n\n${files.map(read).join('\n').trim()}\n`;
  });
  return [...new Set(notices)].sort().join(`\n${'-'.repeat(80)}\n\n`);
}
