import { getPath, type KubeObject } from '../object.ts';
import { conditionOf, describeCondition, trueCondition } from './conditions.ts';
import { broken, exempt, type Health, healthy, notObserved, unready } from './health.ts';

type Rule = (object: KubeObject) => Health;

export const deploymentHealth = onceObserved(deploymentRollout);
export const daemonSetHealth = onceObserved(daemonSetRollout);
export const statefulSetHealth = onceObserved(statefulSetRollout);

/** Also the rule for a ReplicationController. */
export function replicaSetHealth(object: KubeObject): Health {
  const failure = trueCondition(object, 'ReplicaFailure');
  if (failure) return unready(describeCondition(failure));
  const desired = count(object, 'spec', 'replicas');
  const extra = count(object, 'status', 'replicas') - desired;
  return (
    shortfall(count(object, 'status', 'availableReplicas'), desired, 'replicas are available') ??
    (extra > 0 ? unready(`${extra} of its replicas are still to be removed`) : healthy)
  );
}

/** As in kstatus, a Job is healthy once it has started. It may run for hours, so its end is not waited for. */
export function jobHealth(object: KubeObject): Health {
  const failure = trueCondition(object, 'Failed');
  if (failure) return broken(describeCondition(failure));
  const hasStarted = getPath(object, ['status', 'startTime']) || trueCondition(object, 'Complete');
  return hasStarted ? healthy : unready('it has not started');
}

/** These controllers always report a generation, so a status without one has not been written yet. */
function onceObserved(rule: Rule): Rule {
  return (object) => (count(object, 'status', 'observedGeneration') === 0 ? notObserved : rule(object));
}

/** Set for a Deployment, DaemonSet or StatefulSet that does not roll a change out. */
export function withoutRollout(object: KubeObject): Health | undefined {
  if (getPath(object, ['spec', 'paused']) === true) return exempt('it is paused');
  if (getPath(object, ['spec', 'replicas']) === 0) return exempt('it has no replicas');
  const isOnDelete = getPath(object, ['spec', 'updateStrategy', 'type']) === 'OnDelete';
  return isOnDelete ? exempt('its update strategy is OnDelete') : undefined;
}

function deploymentRollout(object: KubeObject): Health {
  if (conditionOf(object, 'Progressing')?.reason === 'ProgressDeadlineExceeded') {
    return broken('it exceeded its progress deadline');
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

function daemonSetRollout(object: KubeObject): Health {
  const desired = count(object, 'status', 'desiredNumberScheduled');
  return (
    shortfall(count(object, 'status', 'updatedNumberScheduled'), desired, 'pods are updated') ??
    shortfall(count(object, 'status', 'numberAvailable'), desired, 'updated pods are available') ??
    healthy
  );
}

function statefulSetRollout(object: KubeObject): Health {
  const desired = count(object, 'spec', 'replicas');
  const updated = count(object, 'status', 'updatedReplicas');
  const notReady = shortfall(count(object, 'status', 'readyReplicas'), desired, 'pods are ready');
  if (notReady) return notReady;

  const rollingUpdate = getPath(object, ['spec', 'updateStrategy', 'rollingUpdate']);
  if (rollingUpdate)
    return shortfall(updated, desired - count(rollingUpdate, 'partition'), 'pods are updated') ?? healthy;
  const isCurrent = getPath(object, ['status', 'updateRevision']) === getPath(object, ['status', 'currentRevision']);
  return isCurrent
    ? healthy
    : unready(`its new revision is not current yet, with ${updated} of ${desired} pods updated`);
}

/** The server leaves out a count of zero. */
function count(value: unknown, ...path: string[]): number {
  return Number(getPath(value, path) ?? 0);
}

function shortfall(has: number, needs: number, what: string): Health | undefined {
  return has < needs ? unready(`${has} of ${needs} ${what}`) : undefined;
}
