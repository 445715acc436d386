import { dig, groupOf, type KubeObject, type ObjectRef } from './object.ts';

export type Health =
  | { is: 'healthy' }
  /** Time may mend what is `unready`, but not what is `broken`. What is `exempt` has no rollout to wait for. */
  | { is: 'unready' | 'broken' | 'exempt'; cause: string };

export interface Checkup {
  ref: ObjectRef;
  health: Health;
}

export const healthy: Health = { is: 'healthy' };
export const deleted: Health = { is: 'exempt', cause: 'it was deleted' };
const unobserved = unready('its controller has not seen the latest change');

const rollouts = new Map([
  ['Deployment', ofDeployment],
  ['DaemonSet', ofDaemonSet],
  ['StatefulSet', ofStatefulSet],
]);

/** Whether a kind is worth reading whole. This also leaves the data of Secrets on the server. */
export function mayHaveHealth({ apiVersion, kind }: ObjectRef): boolean {
  return groupOf(apiVersion) !== '' || kind === 'Pod' || kind === 'Node';
}

/** What `kubectl rollout status` waits for, or else the `Ready` condition. */
export function healthOf(object: KubeObject): Health {
  if (dig(object.metadata, ['deletionTimestamp'])) return deleted;
  const ofRollout = groupOf(object.apiVersion) === 'apps' && rollouts.get(object.kind);
  if (!ofRollout) return ofReadyCondition(object);

  if (dig(object, ['spec', 'paused'])) return { is: 'exempt', cause: 'it is paused' };
  if (dig(object, ['spec', 'replicas']) === 0) return { is: 'exempt', cause: 'it has no replicas' };
  if (dig(object, ['spec', 'updateStrategy', 'type']) === 'OnDelete') {
    return { is: 'exempt', cause: 'its update strategy is OnDelete' };
  }
  return isBehind(object, count(object, 'status', 'observedGeneration')) ? unobserved : ofRollout(object);
}

export function isAmiss(health: Health): boolean {
  return health.is === 'unready' || health.is === 'broken';
}

export function causeOf(health: Health): string {
  return health.is === 'healthy' ? '' : health.cause;
}

function ofDeployment(object: KubeObject): Health {
  if (dig(conditionOf(object, 'Progressing'), ['reason']) === 'ProgressDeadlineExceeded') {
    return { is: 'broken', cause: 'it exceeded its progress deadline' };
  }
  const updated = count(object, 'status', 'updatedReplicas');
  const all = count(object, 'status', 'replicas');
  return (
    shortfall(updated, count(object, 'spec', 'replicas'), 'replicas are updated') ??
    (all > updated ? unready(`${all - updated} of ${all} replicas are still old`) : undefined) ??
    shortfall(count(object, 'status', 'availableReplicas'), updated, 'updated replicas are available') ??
    healthy
  );
}

function ofDaemonSet(object: KubeObject): Health {
  const desired = count(object, 'status', 'desiredNumberScheduled');
  return (
    shortfall(count(object, 'status', 'updatedNumberScheduled'), desired, 'pods are updated') ??
    shortfall(count(object, 'status', 'numberAvailable'), desired, 'updated pods are available') ??
    healthy
  );
}

function ofStatefulSet(object: KubeObject): Health {
  const desired = count(object, 'spec', 'replicas');
  const updated = count(object, 'status', 'updatedReplicas');
  const notReady = shortfall(count(object, 'status', 'readyReplicas'), desired, 'pods are ready');
  if (notReady) return notReady;

  const rollingUpdate = dig(object, ['spec', 'updateStrategy', 'rollingUpdate']);
  if (rollingUpdate)
    return shortfall(updated, desired - count(rollingUpdate, 'partition'), 'pods are updated') ?? healthy;
  const isCurrent = dig(object, ['status', 'updateRevision']) === dig(object, ['status', 'currentRevision']);
  return isCurrent
    ? healthy
    : unready(`its new revision is not current yet, with ${updated} of ${desired} pods updated`);
}

function ofReadyCondition(object: KubeObject): Health {
  const ready = conditionOf(object, 'Ready');
  if (!ready) return healthy;
  const [status, reason, message] = ['status', 'reason', 'message'].map((key) => dig(ready, [key]));
  if (object.kind === 'Pod' && reason === 'PodCompleted') return { is: 'exempt', cause: 'it has completed' };
  // A controller that reports no generation has to be taken at its word.
  const observed = dig(ready, ['observedGeneration']) ?? dig(object, ['status', 'observedGeneration']);
  if (isBehind(object, Number(observed))) return unobserved;
  if (status === 'True') return healthy;
  return unready([`Ready is ${status}`, reason, message].filter(Boolean).join(': ').slice(0, 300));
}

function isBehind(object: KubeObject, observed: number): boolean {
  return observed < count(object, 'metadata', 'generation');
}

function conditionOf(object: KubeObject, type: string): unknown {
  const conditions = dig(object, ['status', 'conditions']);
  return Array.isArray(conditions) ? conditions.find((one) => dig(one, ['type']) === type) : undefined;
}

/** The server leaves out a count of zero. */
function count(value: unknown, ...path: string[]): number {
  return Number(dig(value, path) ?? 0);
}

function shortfall(has: number, needs: number, what: string): Health | undefined {
  return has < needs ? unready(`${has} of ${needs} ${what}`) : undefined;
}

function unready(cause: string): Health {
  return { is: 'unready', cause };
}
