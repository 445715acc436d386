import { lstatSync, mkdirSync, readFileSync, realpathSync, unlinkSync } from 'node:fs';
import path from 'node:path';
import { runScript } from './lib/lifetime.js';
import { root } from './lib/paths.js';
import { installAndBuild } from './lib/setup.js';

await runScript(async () => {
  await installAndBuild();
  unlinkTemporaryClone();
});

/**
 * Works around a problem in `npm install -g git+URL`. npm builds a temporary clone while `global` is still set, which
 * makes the global package a symlink to the clone. npm then deletes the clone, and the installed command is lost.
 * If the symlink is replaced with an empty folder, npm copies the real files into that folder.
 */
function unlinkTemporaryClone() {
  const prefix = process.env.npm_config_global_prefix;
  if (!prefix || !path.basename(root).startsWith('git-clone')) return;
  const { name } = JSON.parse(readFileSync(path.join(root, 'package.json'), 'utf8'));
  const installedPath = path.join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', name);
  if (
    lstatSync(installedPath, { throwIfNoEntry: false })?.isSymbolicLink() &&
    realpathSync(installedPath) === realpathSync(root)
  ) {
    unlinkSync(installedPath);
    mkdirSync(installedPath);
  }
}
