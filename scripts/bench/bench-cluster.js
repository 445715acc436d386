import { randomBytes } from 'node:crypto';
import path from 'node:path';
import { apiOf } from '../lib/api.js';
import { startControlPlane } from '../lib/control-plane.js';
import { createTemporaryFolder } from '../lib/lifetime.js';
import { createWorkspace } from '../lib/workspace.js';
import { startDelayProxy } from './delay-proxy.js';
import { expectCount, measureCommand } from './measure.js';

const NAMESPACE = 'bench';
const METADATA_ONLY_HEADERS = { accept: 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1' };

/** Starts a control plane for benchmarks on one resource type. Each benchmark times a command and then checks its result. */
export async function startBenchCluster(binaries, type, { bytes, rtt }) {
  const folder = createTemporaryFolder();
  const plane = await startControlPlane({ binaries, folder: path.join(folder, 'plane') });
  const api = apiOf(plane);
  const collection = `/api/v1/namespaces/${NAMESPACE}/${type}`;
  await api('POST', '/api/v1/namespaces', { metadata: { name: NAMESPACE } });

  /** Each workspace is the HOME of its commands, so kubectl and the plugin keep their caches in it. */
  async function addWorkspace(name, server = plane.server) {
    const env = createWorkspace(path.join(folder, name), { ...plane, server }, NAMESPACE);
    // Fills both discovery caches before any timing, because in daily use they are already filled.
    await measureCommand(`kubectl get ${type} && kubectl annotate-where ${type}`, env);
    return env;
  }
  const loopbackEnv = await addWorkspace('loopback');
  const delayedEnv = await addWorkspace('delayed', await startDelayProxy(plane.server, rtt));

  const counts = { objects: 0, matches: 0 };
  let ownerNumber = 0;
  // Each edit moves the matching objects to a new owner, so that the next edit has the same amount of work.
  const currentOwner = () => `team-${ownerNumber}`;
  const countWithCurrentOwner = async () => {
    const { items } = await api('GET', collection, undefined, METADATA_ONLY_HEADERS);
    return items.filter(({ metadata }) => metadata.annotations.owner === currentOwner()).length;
  };

  return {
    loopbackEnv,
    delayedEnv,
    addWorkspace,
    api,
    stop: plane.stop,
    /** Adds objects, with the matching ones spread evenly among them. */
    async addObjects(objects, matches) {
      const { default: pLimit } = await import('p-limit');
      await pLimit(16).map(Array(objects).keys(), (index) => {
        const isMatch = (index * matches) % objects < matches;
        const metadata = {
          name: `item-${counts.objects + index}`,
          annotations: { owner: isMatch ? currentOwner() : `other-${index % 50}` },
        };
        const body =
          type === 'services'
            ? { spec: { ports: [{ port: 80 }] } }
            : { data: { payload: randomBytes(bytes / 2).toString('hex') } };
        return api('POST', collection, { metadata, ...body }).then(() => {});
      });
      counts.objects += objects;
      counts.matches += matches;
    },
    queryBenchmark: (command, env) => async () => {
      const sample = await measureCommand(command(currentOwner()), env);
      expectCount(command(currentOwner()), sample.stdout.match(/item-\d+/g)?.length, counts.matches);
      return sample;
    },
    /** The optional `prepare` returns a command that runs before the edit and is not timed. */
    editBenchmark: (command, env, prepare) => async () => {
      const from = currentOwner();
      ownerNumber++;
      if (prepare) await measureCommand(await prepare(from, currentOwner()), env);
      const sample = await measureCommand(command(from, currentOwner()), env);
      expectCount(command(from, currentOwner()), await countWithCurrentOwner(), counts.matches);
      return sample;
    },
    /** Times a command that undoes the previous edit. */
    undoBenchmark: (command, env) => async () => {
      ownerNumber--;
      const sample = await measureCommand(command, env);
      expectCount(command, await countWithCurrentOwner(), counts.matches);
      return sample;
    },
  };
}
