import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, cpSync, existsSync, readdirSync, realpathSync, renameSync } from 'node:fs';
import path from 'node:path';
import { create } from 'tar';
import { writeBytecode } from '../lib/bundle.js';
import { addNodeToSbom } from '../lib/bundled-packages.js';
import { createTemporaryFolder } from '../lib/lifetime.js';
import { dist, platformOf, root } from '../lib/paths.js';

export const DESCRIBE_NODE =
  'JSON.stringify({ platform: process.platform, arch: process.arch, nodeVersion: process.versions.node, build: process.config.variables })';

/** Writes a release archive that includes the Node executable at the path `node`. Returns the path of the archive. */
export async function writeArchive(node, version, folder) {
  const { platform, nodeVersion } = checkNode(node);
  const contentFolder = createTemporaryFolder();
  const contentPath = (name) => path.join(contentFolder, name);

  copyPluginAndLicences(node, nodeVersion, contentFolder);
  writeBytecode(node, contentPath('lib'));
  for (const [name, source] of [
    ['node', node],
    ['kubectl-annotate_where', new URL('launcher.sh', import.meta.url)],
  ]) {
    copyFileSync(source, contentPath(name));
    chmodSync(contentPath(name), 0o755);
  }

  const file = path.join(folder, `kubectl-annotate-where-v${version}-${platform}.tar.gz`);
  await create({ file, cwd: contentFolder, gzip: true, portable: true }, readdirSync(contentFolder).sort());
  return file;
}

export function copyPluginAndLicences(node, nodeVersion, contentFolder) {
  const contentPath = (name) => path.join(contentFolder, name);
  cpSync(dist, contentPath('lib'), { recursive: true });
  addNodeToSbom(contentPath('lib/sbom.cdx.json'), nodeVersion);
  renameSync(contentPath('lib/THIRD-PARTY-LICENSES'), contentPath('THIRD-PARTY-LICENSES'));
  copyFileSync(path.join(root, 'LICENSE'), contentPath('LICENSE'));
  copyFileSync(findNodeLicence(node), contentPath('NODE-LICENSE'));
}

/** A Node from a Linux distribution is refused, because it needs shared libraries that a user's machine may not have. */
function checkNode(node) {
  const { build, nodeVersion, ...machine } = JSON.parse(execFileSync(node, ['-p', DESCRIBE_NODE]));
  if (!isSelfContained(build)) {
    throw new Error(`${node} needs shared libraries; pass an official Node build with --node PATH`);
  }
  const platform = platformOf(machine);
  if (!/^(linux|darwin)-(amd64|arm64)$/.test(platform)) {
    throw new Error(`there is no archive for ${platform}; on that platform, install the plugin with npm`);
  }
  return { platform, nodeVersion };
}

/** Whether a Node build needs no shared libraries. `build` is its `process.config.variables`. */
export function isSelfContained(build) {
  return !Object.entries(build).some(([name, value]) => name.startsWith('node_shared') && String(value) === 'true');
}

function findNodeLicence(node) {
  const prefix = path.resolve(realpathSync(node), node.endsWith('.exe') ? '..' : '../..');
  const candidates = ['LICENSE', 'share/doc/node/LICENSE', 'share/doc/nodejs/LICENSE'].map((file) =>
    path.join(prefix, file),
  );
  const licence = candidates.find((file) => existsSync(file));
  if (!licence) {
    throw new Error(
      `Node's licence is not at ${candidates[0]}; set --node to the bin/node or node.exe of an unpacked official Node release`,
    );
  }
  return licence;
}
