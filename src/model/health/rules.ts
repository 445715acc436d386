import type { Change } from '../change.ts';
import { isInMetadata } from '../field.ts';
import { apiGroupOf, getPath, type KubeObject, type ObjectRef, typeName } from '../object.ts';
import {
  conditionOf,
  conditionsOf,
  describeCondition,
  isOutdated,
  observedGenerationOf,
  trueCondition,
} from './conditions.ts';
import {
  argoApplicationHealth,
  argoRolloutHealth,
  conventionalHealth,
  gatewayApiHealth,
  routeConditionsOf,
} from './custom-resources.ts';
import { broken, deletedHealth, exempt, type Health, healthy, notObserved, unready } from './health.ts';
import { podHealth } from './pods.ts';
import {
  daemonSetHealth,
  deploymentHealth,
  jobHealth,
  replicaSetHealth,
  statefulSetHealth,
  withoutRollout,
} from './workloads.ts';

interface KindRule {
  health: (object: KubeObject) => Health;
  /** Says if the controller will not roll a change out. */
  exemption?: (object: KubeObject) => Health | undefined;
}

/** Kubernetes keeps the status of these kinds up to date, whatever was edited. */
const builtInRules = new Map<string, KindRule>([
  ['deployment.apps', { health: deploymentHealth, exemption: withoutRollout }],
  ['daemonset.apps', { health: daemonSetHealth, exemption: withoutRollout }],
  ['statefulset.apps', { health: statefulSetHealth, exemption: withoutRollout }],
  ['replicaset.apps', { health: replicaSetHealth }],
  ['replicationcontroller', { health: replicaSetHealth }],
  ['job.batch', { health: jobHealth }],
  ['pod', { health: podHealth }],
  ['node', { health: conventionalHealth }],
  ['persistentvolumeclaim', { health: volumeClaimHealth }],
  ['customresourcedefinition.apiextensions.k8s.io', { health: definitionHealth }],
]);

/** By type, or by API group. */
const customRules = new Map<string, KindRule>([
  ['rollout.argoproj.io', { health: argoRolloutHealth, exemption: withoutRollout }],
  ['application.argoproj.io', { health: argoApplicationHealth }],
  ['gateway.networking.k8s.io', { health: gatewayApiHealth }],
]);

/** Whether a kind is worth reading whole. This also leaves the data of Secrets on the server. */
export function mayHaveHealth(ref: ObjectRef): boolean {
  return apiGroupOf(ref.apiVersion) !== '' || builtInRules.has(typeName(ref));
}

/** What an object's status says now. As in kstatus, the rules for every kind come before the rule for its own kind. */
export function healthOf(object: KubeObject): Health {
  if (getPath(object.metadata, ['deletionTimestamp'])) return deletedHealth;
  const type = typeName(object);
  const rule = builtInRules.get(type) ?? customRules.get(type) ?? customRules.get(apiGroupOf(object.apiVersion));
  // This comes before the generation, which the controller of a suspended object never catches up with.
  const exemption = suspension(object) ?? rule?.exemption?.(object);
  if (exemption) return exemption;

  if (isOutdated(object, object.status)) return notObserved;
  const stalled = trueCondition(object, 'Stalled');
  if (stalled) return isOutdated(object, stalled) ? notObserved : broken(describeCondition(stalled));
  const reconciling = trueCondition(object, 'Reconciling');
  if (reconciling) return unready(describeCondition(reconciling));
  return (rule?.health ?? conventionalHealth)(object);
}

/** Why a healthy status may have been written before these changes, if that is possible. */
export function whyStatusMayBeOld(object: KubeObject, changes: Change[]): string | undefined {
  if (builtInRules.has(typeName(object))) return undefined;
  if (changes.every(({ field }) => isInMetadata(field))) {
    return 'an edit of annotations or labels does not raise the generation, so the status may be from before it';
  }
  const reports = [object.status, ...conditionsOf(object), ...routeConditionsOf(object)];
  if (reports.some((report) => observedGenerationOf(report) !== undefined)) return undefined;
  return 'the status has no observedGeneration, so it may be from before the change';
}

/** Flux and Jobs use `spec.suspend`, and Strimzi uses the condition. */
function suspension(object: KubeObject): Health | undefined {
  if (getPath(object, ['spec', 'suspend']) === true) return exempt('it is suspended');
  return trueCondition(object, 'ReconciliationPaused') && exempt('its reconciliation is paused');
}

function volumeClaimHealth(claim: KubeObject): Health {
  const phase = getPath(claim, ['status', 'phase']) ?? 'Pending';
  if (phase === 'Bound') return healthy;
  return phase === 'Lost' ? broken('it has lost its volume') : unready(`it is ${phase}, not Bound`);
}

function definitionHealth(definition: KubeObject): Health {
  const names = conditionOf(definition, 'NamesAccepted');
  if (names?.status === 'False') return broken(describeCondition(names));
  return trueCondition(definition, 'Established') ? healthy : unready('it is not established yet');
}
