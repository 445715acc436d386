import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, cpSync, existsSync, readdirSync, realpathSync, renameSync } from 'node:fs';
import path from 'node:path';
import { create } from 'tar';
import { writeBytecode } from '../lib/bundle.js';
import { temporaryFolder } from '../lib/lifetime.js';
import { dist, platformOf, root } from '../lib/paths.js';

/** Writes the archive for the platform of `node`, and returns its path. */
export async function writeArchive(node, version, folder) {
  const platform = inspectNode(node);
  const stage = temporaryFolder();
  const staged = (name) => path.join(stage, name);

  cpSync(dist, staged('lib'), { recursive: true });
  writeBytecode(node, staged('lib'));
  renameSync(staged('lib/THIRD-PARTY-LICENSES'), staged('THIRD-PARTY-LICENSES'));
  copyFileSync(path.join(root, 'LICENSE'), staged('LICENSE'));
  copyFileSync(licenceOf(node), staged('NODE-LICENSE'));
  for (const [name, source] of [
    ['node', node],
    ['kubectl-annotate_where', new URL('launcher.sh', import.meta.url)],
  ]) {
    copyFileSync(source, staged(name));
    chmodSync(staged(name), 0o755);
  }

  const file = path.join(folder, `kubectl-annotate-where-v${version}-${platform}.tar.gz`);
  await create({ file, cwd: stage, gzip: true, portable: true }, readdirSync(stage).sort());
  return file;
}

/** A distribution's Node needs that distribution's libraries, and would not start on a user's machine. */
function inspectNode(node) {
  const report = 'JSON.stringify({ platform: process.platform, arch: process.arch, build: process.config.variables })';
  const { build, ...machine } = JSON.parse(execFileSync(node, ['-p', report]));
  if (!isSelfContained(build)) {
    throw new Error(`${node} needs shared libraries; give an official build with --node PATH`);
  }
  const platform = platformOf(machine);
  if (!/^(linux|darwin)-(amd64|arm64)$/.test(platform)) {
    throw new Error(`there is no archive for ${platform}; it installs with npm`);
  }
  return platform;
}

export function isSelfContained(build) {
  return !Object.entries(build).some(([name, value]) => name.startsWith('node_shared') && String(value) === 'true');
}

function licenceOf(node) {
  const prefix = path.dirname(path.dirname(realpathSync(node)));
  const places = ['LICENSE', 'share/doc/node/LICENSE', 'share/doc/nodejs/LICENSE'].map((place) =>
    path.join(prefix, place),
  );
  const licence = places.find((place) => existsSync(place));
  if (!licence) {
    throw new Error(`Node's licence is not at ${places[0]}; give --node the bin/node of an unpacked official release`);
  }
  return licence;
}
