import { randomBytes } from 'node:crypto';
import path from 'node:path';
import { apiOf } from '../lib/api.js';
import { startControlPlane } from '../lib/control-plane.js';
import { temporaryFolder } from '../lib/lifetime.js';
import { createWorkspace } from '../lib/workspace.js';
import { startDelayProxy } from './delay-proxy.js';
import { expectCount, measure } from './measure.js';

const NAMESPACE = 'bench';
const METADATA = { accept: 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1' };

/** A fresh control plane with one type of object, and commands that are timed on it and then checked. */
export async function openStage(binaries, type, { bytes, rtt }) {
  const folder = temporaryFolder();
  const plane = await startControlPlane({ binaries, folder: path.join(folder, 'plane') });
  const api = apiOf(plane);
  const collection = `/api/v1/namespaces/${NAMESPACE}/${type}`;
  await api('POST', '/api/v1/namespaces', { metadata: { name: NAMESPACE } });

  const near = createWorkspace(path.join(folder, 'near'), plane, NAMESPACE);
  const far = createWorkspace(
    path.join(folder, 'far'),
    { ...plane, server: await startDelayProxy(plane.server, rtt) },
    NAMESPACE,
  );
  // kubectl gets its discovery cache, as it would have in daily use.
  for (const env of [near, far]) await measure(`kubectl get ${type}`, env);

  const counts = { objects: 0, matches: 0 };
  let generation = 0;
  const owner = () => `team-${generation}`;
  const countOwned = async () => {
    const { items } = await api('GET', collection, undefined, METADATA);
    return items.filter(({ metadata }) => metadata.annotations.owner === owner()).length;
  };

  return {
    near,
    far,
    stop: plane.stop,
    /** Adds objects, with the matching ones spread evenly among them. */
    async add(objects, matches) {
      const { default: pLimit } = await import('p-limit');
      await pLimit(16).map(Array(objects).keys(), (index) => {
        const isMatch = (index * matches) % objects < matches;
        const metadata = {
          name: `item-${counts.objects + index}`,
          annotations: { owner: isMatch ? owner() : `other-${index % 50}` },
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
    query: (command, env) => async () => {
      const sample = await measure(command(owner()), env);
      expectCount(command(owner()), sample.stdout.match(/item-\d+/g)?.length, counts.matches);
      return sample;
    },
    /** `prepare` gives a command that is run first, and not timed. */
    edit: (command, env, prepare) => async () => {
      const from = owner();
      generation++;
      if (prepare) await measure(await prepare(from, owner()), env);
      const sample = await measure(command(from, owner()), env);
      expectCount(command(from, owner()), await countOwned(), counts.matches);
      return sample;
    },
    /** Takes back the last edit. */
    undo: (command, env) => async () => {
      generation--;
      const sample = await measure(command, env);
      expectCount(command, await countOwned(), counts.matches);
      return sample;
    },
  };
}
