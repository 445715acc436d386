import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, mkdirSync } from 'node:fs';
import path from 'node:path';

/** Returns buildah's command with its storage in `folder`. The vfs driver also works inside a container. */
export function buildahIn(folder) {
  const storage = ['--root', path.join(folder, 'storage'), '--runroot', path.join(folder, 'run')];
  const flags = [...storage, '--storage-driver', 'vfs'];
  const run = (...args) =>
    execFileSync('buildah', [...flags, ...args], { encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] }).trim();
  return { command: ['buildah', ...flags], run };
}

/** Makes stand-ins for the two images that the Dockerfile starts from, out of this machine's files. Returns their names. */
export function createLocalImages(buildah, kubectl) {
  return {
    BASE_IMAGE: createImage(buildah, 'localhost/base', (rootFolder) => {
      // Only the libraries of Node are copied. Node itself must come from the archive.
      const libraries = execFileSync('ldd', ['/bin/sh', process.execPath], { encoding: 'utf8' }).match(/\/\S+(?= \()/g);
      for (const file of new Set(['/bin/sh', ...libraries])) copyInto(rootFolder, file, file);
      mkdirSync(path.join(rootFolder, 'run'));
      for (const name of ['tmp', 'var/tmp']) {
        mkdirSync(path.join(rootFolder, name), { recursive: true });
        chmodSync(path.join(rootFolder, name), 0o1777);
      }
    }),
    KUBECTL_IMAGE: createImage(buildah, 'localhost/kubectl', (rootFolder) =>
      copyInto(rootFolder, kubectl, '/bin/kubectl'),
    ),
  };
}

function createImage(buildah, name, addFiles) {
  const container = buildah.run('from', 'scratch');
  addFiles(buildah.run('mount', container));
  buildah.run('commit', '--quiet', '--rm', container, name);
  return name;
}

function copyInto(rootFolder, source, target) {
  mkdirSync(path.join(rootFolder, path.dirname(target)), { recursive: true });
  copyFileSync(source, path.join(rootFolder, target));
}
