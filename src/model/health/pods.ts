import type { ContainerExit, HealthCause } from '../diagnostics/codes/health.ts';
import { getFieldByPath, isRecord, type KubeObject, type ObjectRef } from '../object.ts';
import { findCondition, healthFromConditions, listItemsAtPath, readReasonAndMessage } from './conditions.ts';
import { broken, exempt, type Health, unready } from './health.ts';

/** A Pod that is unschedulable for longer than this counts as broken. The kstatus library uses the same limit. */
const SCHEDULING_WINDOW_MS = 15_000;
/** Every container waits for these reasons while it starts, so they do not show a problem. */
const NORMAL_WAITING_REASONS = ['ContainerCreating', 'PodInitializing'];

export function podHealth(pod: KubeObject): Health {
  const phase = String(getFieldByPath(pod, ['status', 'phase']) ?? 'Pending');
  if (phase === 'Succeeded') return exempt({ is: 'pod-completed' });
  const problem = reportedPodProblem(pod);
  if (problem) return problem;
  const ready = findCondition(pod, 'Ready');
  if (ready?.reason === 'PodCompleted') return exempt({ is: 'pod-completed' });
  return ready ? healthFromConditions(pod, [ready]) : unready({ is: 'pod-not-ready', phase });
}

/** The specific problem that a Pod's status reports, such as CrashLoopBackOff, if there is one. */
export function reportedPodProblem(pod: KubeObject): Health | undefined {
  const containers = ['initContainerStatuses', 'containerStatuses'].flatMap((list) =>
    listItemsAtPath(pod, 'status', list),
  );
  if (getFieldByPath(pod, ['status', 'phase']) === 'Failed') {
    return broken({
      is: 'pod-failed',
      ...readReasonAndMessage(pod.status),
      exit: containers.map(failedExit).find(Boolean),
    });
  }
  return schedulingProblem(pod) ?? containers.map(containerProblem).find(Boolean);
}

function schedulingProblem(pod: KubeObject): Health | undefined {
  const scheduled = findCondition(pod, 'PodScheduled');
  if (scheduled?.status !== 'False') return undefined;
  const why: HealthCause = { is: 'pod-not-scheduled', ...readReasonAndMessage(scheduled) };
  const ageMs = Date.now() - creationTimeMs(pod);
  return scheduled.reason === 'Unschedulable' && ageMs > SCHEDULING_WINDOW_MS ? broken(why) : unready(why);
}

function containerProblem(container: Record<string, unknown>): Health | undefined {
  const { reason, message } = readReasonAndMessage(getFieldByPath(container, ['state', 'waiting']));
  if (reason !== undefined && !NORMAL_WAITING_REASONS.includes(reason)) {
    const why: HealthCause = { is: 'container-waiting', container: String(container.name), reason, message };
    return reason === 'CrashLoopBackOff' ? broken(why) : unready(why);
  }
  const exit = failedExit(container);
  return exit && unready({ is: 'container-exited', ...exit });
}

/** The termination message is left out, because it is the program's own output and may contain credentials. */
function failedExit(container: Record<string, unknown>): ContainerExit | undefined {
  const terminated = getFieldByPath(container, ['state', 'terminated']);
  if (!isRecord(terminated) || !terminated.exitCode) return undefined;
  const { reason } = readReasonAndMessage(terminated);
  return { container: String(container.name), exitCode: Number(terminated.exitCode), reason };
}

export function creationTimeMs(object: KubeObject): number {
  return Date.parse(String(getFieldByPath(object.metadata, ['creationTimestamp'])));
}

/** The label selector of a workload's pods, in the form that a list request takes. */
export function podSelectorOf(workload: KubeObject): string | undefined {
  const selector = getFieldByPath(workload, ['spec', 'selector']);
  const labels = workload.kind === 'ReplicationController' ? selector : getFieldByPath(selector, ['matchLabels']);
  const terms = [
    ...Object.entries(isRecord(labels) ? labels : {}).map(([key, value]) => `${key}=${value}`),
    ...listItemsAtPath(selector, 'matchExpressions').map(({ key, operator, values }) => {
      if (operator === 'Exists') return `${key}`;
      if (operator === 'DoesNotExist') return `!${key}`;
      return `${key} ${String(operator).toLowerCase()} (${[values].flat().join(',')})`;
    }),
  ];
  return terms.join(',') || undefined;
}

/** The selectors of two workloads can match the same pod, so the pod's owner decides which workload it belongs to. */
export function belongsToOtherWorkload(pod: KubeObject, workload: ObjectRef): boolean {
  const owner = pod.metadata.ownerReferences?.find(({ controller }) => controller);
  if (!owner || owner.uid === workload.uid) return false;
  const usesReplicaSets = workload.kind === 'Deployment' || workload.kind === 'Rollout';
  // The name of a ReplicaSet is the name of its workload, followed by a hyphen and a hash.
  const isOwnReplicaSet = owner.kind === 'ReplicaSet' && owner.name.replace(/-[^-]+$/, '') === workload.name;
  return !(usesReplicaSets && isOwnReplicaSet);
}
