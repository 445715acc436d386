import type { PodCountName } from '../diagnostics/codes/health.ts';
import { getFieldByPath, type KubeObject } from '../object.ts';
import { causeFromCondition, findCondition, findTrueCondition } from './conditions.ts';
import { broken, changeNotObserved, exempt, type Health, healthy, unready } from './health.ts';

export function deploymentHealth(deployment: KubeObject): Health {
  if (hasNoStatusYet(deployment)) return changeNotObserved;
  if (findCondition(deployment, 'Progressing')?.reason === 'ProgressDeadlineExceeded') {
    return broken({ is: 'progress-deadline-exceeded' });
  }
  const updated = countAt(deployment, 'status', 'updatedReplicas');
  const total = countAt(deployment, 'status', 'replicas');
  const available = countAt(deployment, 'status', 'availableReplicas');
  return (
    unreadyIfTooFew('updated-replicas', updated, countAt(deployment, 'spec', 'replicas')) ??
    (total > updated ? unready({ is: 'old-replicas', old: total - updated, total }) : undefined) ??
    unreadyIfTooFew('available-updated-replicas', available, updated) ??
    healthy
  );
}

export function daemonSetHealth(daemonSet: KubeObject): Health {
  if (hasNoStatusYet(daemonSet)) return changeNotObserved;
  const desired = countAt(daemonSet, 'status', 'desiredNumberScheduled');
  return (
    unreadyIfTooFew('updated-pods', countAt(daemonSet, 'status', 'updatedNumberScheduled'), desired) ??
    unreadyIfTooFew('available-updated-pods', countAt(daemonSet, 'status', 'numberAvailable'), desired) ??
    healthy
  );
}

export function statefulSetHealth(statefulSet: KubeObject): Health {
  if (hasNoStatusYet(statefulSet)) return changeNotObserved;
  const desired = countAt(statefulSet, 'spec', 'replicas');
  const updated = countAt(statefulSet, 'status', 'updatedReplicas');
  const notReady = unreadyIfTooFew('ready-pods', countAt(statefulSet, 'status', 'readyReplicas'), desired);
  if (notReady) return notReady;

  const rollingUpdate = getFieldByPath(statefulSet, ['spec', 'updateStrategy', 'rollingUpdate']);
  if (rollingUpdate) {
    return unreadyIfTooFew('updated-pods', updated, desired - countAt(rollingUpdate, 'partition')) ?? healthy;
  }
  const { status } = statefulSet;
  const isCurrent = getFieldByPath(status, ['updateRevision']) === getFieldByPath(status, ['currentRevision']);
  return isCurrent ? healthy : unready({ is: 'revision-not-current', updated, desired });
}

/** The health of a ReplicaSet or a ReplicationController. */
export function replicaSetHealth(replicaSet: KubeObject): Health {
  const failure = findTrueCondition(replicaSet, 'ReplicaFailure');
  if (failure) return unready(causeFromCondition(failure));
  const desired = countAt(replicaSet, 'spec', 'replicas');
  const extra = countAt(replicaSet, 'status', 'replicas') - desired;
  return (
    unreadyIfTooFew('available-replicas', countAt(replicaSet, 'status', 'availableReplicas'), desired) ??
    (extra > 0 ? unready({ is: 'extra-replicas', extra }) : healthy)
  );
}

/** A Job counts as healthy once it has started, because it may run for hours. The kstatus library does the same. */
export function jobHealth(job: KubeObject): Health {
  const failure = findTrueCondition(job, 'Failed');
  if (failure) return broken(causeFromCondition(failure));
  const hasStarted = getFieldByPath(job, ['status', 'startTime']) || findTrueCondition(job, 'Complete');
  return hasStarted ? healthy : unready({ is: 'job-not-started' });
}

/** Returns an `exempt` health if the workload's controller will not roll out a change. */
export function exemptIfNoRollout(workload: KubeObject): Health | undefined {
  if (getFieldByPath(workload, ['spec', 'paused']) === true) return exempt({ is: 'paused' });
  if (getFieldByPath(workload, ['spec', 'replicas']) === 0) return exempt({ is: 'scaled-to-zero' });
  const isOnDelete = getFieldByPath(workload, ['spec', 'updateStrategy', 'type']) === 'OnDelete';
  return isOnDelete ? exempt({ is: 'on-delete-strategy' }) : undefined;
}

/** The controllers of Deployments, DaemonSets and StatefulSets set `observedGeneration` in every status they write. */
function hasNoStatusYet(workload: KubeObject): boolean {
  return countAt(workload, 'status', 'observedGeneration') === 0;
}

/** A missing field counts as zero, because the API server omits counts that are zero. */
function countAt(value: unknown, ...path: string[]): number {
  return Number(getFieldByPath(value, path) ?? 0);
}

function unreadyIfTooFew(counted: PodCountName, actual: number, desired: number): Health | undefined {
  return actual < desired ? unready({ is: 'too-few-pods', counted, actual, desired }) : undefined;
}
