import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { runCommand } from './lifetime.js';
import { root } from './paths.js';

/** Installs the dependencies if needed, and builds the plugin. To work in a fresh clone, it imports no package before installing. */
export async function installAndBuild() {
  if (!areDependenciesInstalled()) {
    // These flags override settings that are inherited from a surrounding `npm install -g` or from NODE_ENV=production.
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
    await runCommand('npm', args, { cwd: root, shell: process.platform === 'win32', stdio: ['ignore', 2, 2] });
  }
  await (await import('./bundle.js')).bundle();
}

function areDependenciesInstalled() {
  const { packages } = JSON.parse(readFileSync(path.join(root, 'package-lock.json'), 'utf8'));
  return Object.keys(packages[''].devDependencies).every((name) => {
    const packageJson = path.join(root, 'node_modules', name, 'package.json');
    return (
      existsSync(packageJson) &&
      JSON.parse(readFileSync(packageJson, 'utf8')).version === packages[`node_modules/${name}`].version
    );
  });
}
