import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { run } from './lifetime.js';
import { root } from './paths.js';

/** Installs what is missing, and builds. It imports no package before that, so that it works in a fresh clone. */
export async function installAndBuild() {
  if (!isInstalled()) {
    // The flags undo what an enclosing `npm install -g` or NODE_ENV=production has put in the environment.
    const args = [
      'ci',
      '--global=false',
      '--prefix=.',
      '--include=dev',
      '--ignore-scripts',
      '--dry-run=false',
      '--no-audit',
      '--no-fund',
      '--loglevel=error',
    ];
    await run('npm', args, { cwd: root, shell: process.platform === 'win32', stdio: ['ignore', 2, 2] });
  }
  await (await import('./bundle.js')).bundle();
}

function isInstalled() {
  const { packages } = JSON.parse(readFileSync(path.join(root, 'package-lock.json'), 'utf8'));
  return Object.keys(packages[''].devDependencies).every((name) => {
    const manifest = path.join(root, 'node_modules', name, 'package.json');
    return (
      existsSync(manifest) &&
      JSON.parse(readFileSync(manifest, 'utf8')).version === packages[`node_modules/${name}`].version
    );
  });
}
