import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { downloadEnvtest, envtestRelease } from './envtest.js';
import { runCommand } from './lifetime.js';
import { cacheFolder, findOnPath } from './paths.js';

const KUBERNETES_VERSION = '1.34.3';

export const HOW_TO_GET_BINARIES =
  'Put micromamba, mamba or conda on PATH, or point KUBEBUILDER_ASSETS at a folder with etcd, kube-apiserver and kubectl.';

export class BinariesUnavailableError extends Error {}

/** Returns a folder that has etcd, kube-apiserver and kubectl. They are downloaded first if they are not cached. */
export async function findBinaries({ env = process.env, release = envtestRelease } = {}) {
  if (env.KUBEBUILDER_ASSETS) {
    const folder = path.resolve(env.KUBEBUILDER_ASSETS);
    const missing = ['etcd', 'kube-apiserver', 'kubectl'].find((name) => !existsSync(path.join(folder, name)));
    if (missing) throw new BinariesUnavailableError(`the folder in KUBEBUILDER_ASSETS has no ${missing}`);
    return folder;
  }
  const packages = [`kubernetes-server=${KUBERNETES_VERSION}`, `kubernetes-client=${KUBERNETES_VERSION}`, 'etcd'];
  return findOrInstall(env, [
    { name: `conda-${KUBERNETES_VERSION}`, install: (folder) => installWithConda(packages, folder, env) },
    { name: `envtest-${release.version}`, install: (folder) => downloadEnvtest(release, folder) },
  ]);
}

/** Returns the folder that has the programs of a conda-forge package. The package is installed first if it is not cached. */
export function findCondaPackage(name, version, env = process.env) {
  const install = (folder) => installWithConda([`${name}=${version}`], folder, env);
  return findOrInstall(env, [{ name: `${name}-${version}`, install }]);
}

/** Uses any source that is already cached. Otherwise it tries to install from each source in turn. */
async function findOrInstall(env, sources) {
  const folderOf = ({ name }) => path.join(cacheFolder(env), name);
  // The marker file is written last, so that an interrupted installation is repeated.
  const markerOf = (source) => path.join(folderOf(source), 'complete');
  const cached = sources.find((source) => existsSync(markerOf(source)));
  if (cached) return path.join(folderOf(cached), 'bin');

  const reasons = [];
  for (const source of sources) {
    const remove = () => rmSync(folderOf(source), { recursive: true, force: true });
    try {
      remove();
      mkdirSync(cacheFolder(env), { recursive: true });
      console.error(`Installing ${source.name} into ${cacheFolder(env)}`);
      await source.install(folderOf(source));
      writeFileSync(markerOf(source), '');
      return path.join(folderOf(source), 'bin');
    } catch (error) {
      remove();
      reasons.push(`${source.name}: ${error.message}`);
    }
  }
  throw new BinariesUnavailableError(reasons.join('; '));
}

async function installWithConda(packages, folder, env) {
  const conda = ['micromamba', 'mamba', 'conda'].map((name) => findOnPath(name, env)).find(Boolean);
  if (!conda) throw new Error('micromamba, mamba and conda are not on PATH');
  const args = ['create', '--yes', '--quiet', '--prefix', folder, '--override-channels', '--channel', 'conda-forge'];
  await runCommand(conda, [...args, ...packages], { env, stdio: ['ignore', 'ignore', 'inherit'] });
}
