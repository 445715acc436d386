import { vi } from 'vitest';

const READY = { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] };
const COLLECTIONS = {
  Deployment: ['/apis/apps/v1', 'deployments'],
  ReplicaSet: ['/apis/apps/v1', 'replicasets'],
  Pod: ['/api/v1', 'pods'],
  Service: ['/api/v1', 'services'],
  ConfigMap: ['/api/v1', 'configmaps'],
};

/**
 * Waits until the controllers have acted on the newest version of every Deployment in the namespace, and its rollout
 * is complete. There is no kubelet, so this marks the pods as ready.
 */
export function untilRolledOut(cluster) {
  async function check() {
    const pending = (await list(cluster, 'Pod')).filter(({ status }) => status.phase !== 'Running');
    for (const { metadata } of pending) {
      await cluster.api('PATCH', `${pathOf(cluster, 'Pod')}/${metadata.name}/status`, { status: READY });
    }
    const waiting = (await list(cluster, 'Deployment')).find((deployment) => !isRolledOut(deployment));
    if (waiting) throw new Error(`${waiting.metadata.name} is not rolled out: ${JSON.stringify(waiting.status)}`);
  }
  return vi.waitFor(check, { timeout: 60_000, interval: 100 });
}

/**
 * The annotations in the namespace once the controllers have caught up, as `{ 'Deployment web': { owner: 'a' } }`. A
 * ReplicaSet goes by its Deployment's name and its revision, as in `ReplicaSet web 1`, since its own name has a hash.
 */
export async function settledAnnotations(cluster, kinds = ['Deployment', 'ReplicaSet']) {
  await untilRolledOut(cluster);
  const byObject = {};
  for (const kind of kinds) {
    for (const { metadata } of await list(cluster, kind)) {
      const { name, annotations = {}, ownerReferences } = metadata;
      const revision = annotations['deployment.kubernetes.io/revision'];
      byObject[`${kind} ${kind === 'ReplicaSet' ? `${ownerReferences[0].name} ${revision}` : name}`] = annotations;
    }
  }
  return byObject;
}

/** `annotations` with `changes` made, where `undefined` removes a key. */
export function withChanges(annotations, changes) {
  return Object.fromEntries(Object.entries({ ...annotations, ...changes }).filter(([, value]) => value !== undefined));
}

function isRolledOut({ metadata, spec, status }) {
  const counts = [status.replicas, status.updatedReplicas, status.availableReplicas];
  return status.observedGeneration === metadata.generation && counts.every((count = 0) => count === spec.replicas);
}

function pathOf({ namespace }, kind) {
  const [prefix, resource] = COLLECTIONS[kind];
  return `${prefix}/namespaces/${namespace}/${resource}`;
}

async function list(cluster, kind) {
  return (await cluster.api('GET', pathOf(cluster, kind))).items;
}
