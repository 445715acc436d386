import { lstatSync, mkdirSync, readFileSync, realpathSync, unlinkSync } from 'node:fs';
import path from 'node:path';
import { script } from './lib/lifetime.js';
import { root } from './lib/paths.js';
import { installAndBuild } from './lib/setup.js';

await script(async () => {
  await installAndBuild();
  unlinkTemporaryClone();
});

/**
 * For `npm install -g git+URL`, npm prepares a temporary clone with `global` still set. That links the global
 * package to the clone, which npm then deletes, and the command with it. An empty folder there gets the real files.
 */
function unlinkTemporaryClone() {
  const prefix = process.env.npm_config_global_prefix;
  if (!prefix || !path.basename(root).startsWith('git-clone')) return;
  const { name } = JSON.parse(readFileSync(path.join(root, 'package.json'), 'utf8'));
  const installed = path.join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', name);
  if (
    lstatSync(installed, { throwIfNoEntry: false })?.isSymbolicLink() &&
    realpathSync(installed) === realpathSync(root)
  ) {
    unlinkSync(installed);
    mkdirSync(installed);
  }
}
