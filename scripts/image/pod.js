import { spawnSync } from 'node:child_process';
import { chmodSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';

const SERVICE_ACCOUNT_FOLDER = '/var/run/secrets/kubernetes.io/serviceaccount';
/**
 * `buildah run` has no flag for a read-only root, so the root is mounted read-only in a private mount namespace.
 * buildah itself writes to /run, which only root may do.
 */
const WITH_READ_ONLY_ROOT = [
  'mount --bind "$0" "$0"',
  'mount -o remount,bind,ro "$0"',
  'mount -t tmpfs -o mode=755 none "$0/run"',
  'exec "$@"',
].join(' && ');

/**
 * Returns a function that runs a command in the image as a kubelet would: as the image's user, with a read-only root
 * file system, a service account and a new, empty /tmp. `volumes` maps mount paths to the contents of their files.
 */
export function createPod({ buildah, image, folder, server, serviceAccount, volumes }) {
  const container = buildah.run('from', '--pull-never', image);
  const rootFolder = buildah.run('mount', container);
  const readOnlyVolumes = Object.entries({ ...volumes, [SERVICE_ACCOUNT_FOLDER]: serviceAccount });
  let volumeCount = 0;

  function createVolume(files, mode) {
    const volume = path.join(folder, `volume-${volumeCount++}`);
    mkdirSync(volume);
    chmodSync(volume, mode);
    for (const [name, content] of Object.entries(files)) writeFileSync(path.join(volume, name), content);
    return volume;
  }

  const { hostname, port } = new URL(server);
  const flags = [
    '--isolation=chroot',
    '--cap-drop=all',
    '--no-hosts',
    `--env=KUBERNETES_SERVICE_HOST=${hostname}`,
    `--env=KUBERNETES_SERVICE_PORT=${port}`,
    ...readOnlyVolumes.map(([mountPath, files]) => `--volume=${createVolume(files, 0o755)}:${mountPath}:ro`),
  ];
  // This first run creates the mount points, which cannot be done once the root is read-only.
  buildah.run('run', ...flags, container, '--', 'sh', '-c', ':');

  return (command) => {
    const run = [...buildah.command, 'run', ...flags, `--volume=${createVolume({}, 0o1777)}:/tmp`, container];
    const args = ['--mount', 'sh', '-c', WITH_READ_ONLY_ROOT, rootFolder, ...run, '--', ...command];
    return spawnSync('unshare', args, { encoding: 'utf8' });
  };
}
