import { getPath, isRecord, type KubeObject, type ObjectRef } from '../object.ts';
import { conditionOf, joinCause, listAt, requireTrue } from './conditions.ts';
import { broken, exempt, type Health, unready } from './health.ts';

/** How long kstatus gives a new Pod to be scheduled. */
const SCHEDULING_WINDOW_MS = 15_000;
/** Every container waits for these reasons while it starts. */
const NORMAL_WAITING_REASONS = ['ContainerCreating', 'PodInitializing'];

export function podHealth(pod: KubeObject): Health {
  const phase = getPath(pod, ['status', 'phase']) ?? 'Pending';
  if (phase === 'Succeeded') return exempt('it has completed');
  const problem = podProblem(pod);
  if (problem) return problem;
  const ready = conditionOf(pod, 'Ready');
  if (ready?.reason === 'PodCompleted') return exempt('it has completed');
  return ready ? requireTrue(pod, [ready]) : unready(`it is ${phase} and not ready`);
}

/** The Pod's own reason for not running, such as CrashLoopBackOff, if it gives one. */
export function podProblem(pod: KubeObject): Health | undefined {
  const containers = ['initContainerStatuses', 'containerStatuses'].flatMap((list) => listAt(pod, 'status', list));
  if (getPath(pod, ['status', 'phase']) === 'Failed') {
    const reason = getPath(pod, ['status', 'reason']) ?? containers.map(describeFailedExit).find(Boolean);
    return broken(joinCause('it has failed', reason, getPath(pod, ['status', 'message'])));
  }

  const scheduled = conditionOf(pod, 'PodScheduled');
  if (scheduled?.status === 'False') {
    const cause = joinCause('it cannot be scheduled', scheduled.reason, scheduled.message);
    const ageMs = Date.now() - createdAt(pod);
    return scheduled.reason === 'Unschedulable' && ageMs > SCHEDULING_WINDOW_MS ? broken(cause) : unready(cause);
  }

  for (const container of containers) {
    const reason = getPath(container, ['state', 'waiting', 'reason']);
    if (typeof reason === 'string' && !NORMAL_WAITING_REASONS.includes(reason)) {
      const message = getPath(container, ['state', 'waiting', 'message']);
      const cause = joinCause(`container ${container.name} is waiting`, reason, message);
      return reason === 'CrashLoopBackOff' ? broken(cause) : unready(cause);
    }
    const exit = describeFailedExit(container);
    if (exit) return unready(exit);
  }
  return undefined;
}

export function createdAt(object: KubeObject): number {
  return Date.parse(String(getPath(object.metadata, ['creationTimestamp'])));
}

/** The termination message is left out, because it is the program's own output and may hold credentials. */
function describeFailedExit(container: Record<string, unknown>): string | undefined {
  const terminated = getPath(container, ['state', 'terminated']);
  if (!isRecord(terminated) || !terminated.exitCode) return undefined;
  return joinCause(`container ${container.name} exited with code ${terminated.exitCode}`, terminated.reason);
}

/** The label selector of a workload's pods, in the form that a list request takes. */
export function podSelectorOf(object: KubeObject): string | undefined {
  const selector = getPath(object, ['spec', 'selector']);
  const labels = object.kind === 'ReplicationController' ? selector : getPath(selector, ['matchLabels']);
  const terms = [
    ...Object.entries(isRecord(labels) ? labels : {}).map(([key, value]) => `${key}=${value}`),
    ...listAt(selector, 'matchExpressions').map(({ key, operator, values }) => {
      if (operator === 'Exists') return `${key}`;
      if (operator === 'DoesNotExist') return `!${key}`;
      return `${key} ${String(operator).toLowerCase()} (${[values].flat().join(',')})`;
    }),
  ];
  return terms.join(',') || undefined;
}

/** The selectors of two workloads can overlap. A ReplicaSet has its owner's name, followed by a hash. */
export function belongsToAnother(pod: KubeObject, workload: ObjectRef): boolean {
  const owner = pod.metadata.ownerReferences?.find(({ controller }) => controller);
  if (!owner || owner.uid === workload.uid) return false;
  const usesReplicaSets = workload.kind === 'Deployment' || workload.kind === 'Rollout';
  return !(usesReplicaSets && owner.kind === 'ReplicaSet' && owner.name.replace(/-[^-]+$/, '') === workload.name);
}
