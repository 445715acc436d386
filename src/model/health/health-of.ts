import type { Change } from '../change.ts';
import type { HealthCause } from '../diagnostics/codes/health.ts';
import { isInMetadata } from '../field.ts';
import { apiGroupOf, getFieldByPath, type KubeObject, type ObjectRef, typeName } from '../object.ts';
import {
  causeFromCondition,
  describesOldGeneration,
  findCondition,
  findTrueCondition,
  observedGenerationOf,
  statusConditions,
} from './conditions.ts';
import {
  argoApplicationHealth,
  argoRolloutHealth,
  gatewayApiHealth,
  gatewayRouteConditions,
  genericHealth,
} from './custom-resources.ts';
import { broken, changeNotObserved, deletedHealth, exempt, type Health, healthy, unready } from './health.ts';
import { podHealth } from './pods.ts';
import {
  daemonSetHealth,
  deploymentHealth,
  exemptIfNoRollout,
  jobHealth,
  replicaSetHealth,
  statefulSetHealth,
} from './workloads.ts';

interface HealthRule {
  health: (object: KubeObject) => Health;
  /** Returns an `exempt` health if the object's controller will not roll out a change. */
  exemption?: (object: KubeObject) => Health | undefined;
}

/** Kubernetes keeps the status of these kinds up to date, whichever field was edited. */
const builtInRules = new Map<string, HealthRule>([
  ['deployment.apps', { health: deploymentHealth, exemption: exemptIfNoRollout }],
  ['daemonset.apps', { health: daemonSetHealth, exemption: exemptIfNoRollout }],
  ['statefulset.apps', { health: statefulSetHealth, exemption: exemptIfNoRollout }],
  ['replicaset.apps', { health: replicaSetHealth }],
  ['replicationcontroller', { health: replicaSetHealth }],
  ['job.batch', { health: jobHealth }],
  ['pod', { health: podHealth }],
  ['node', { health: genericHealth }],
  ['persistentvolumeclaim', { health: volumeClaimHealth }],
  ['customresourcedefinition.apiextensions.k8s.io', { health: crdHealth }],
]);

/** Each key is either one resource type or a whole API group. */
const customResourceRules = new Map<string, HealthRule>([
  ['rollout.argoproj.io', { health: argoRolloutHealth, exemption: exemptIfNoRollout }],
  ['application.argoproj.io', { health: argoApplicationHealth }],
  ['gateway.networking.k8s.io', { health: gatewayApiHealth }],
]);

/** False for core kinds that report no health, such as Secrets. A health check does not download those objects. */
export function mayReportHealth(ref: ObjectRef): boolean {
  return apiGroupOf(ref.apiVersion) !== '' || builtInRules.has(typeName(ref));
}

/** The health that an object's status shows. The checks for all kinds come first, and then the rule for its kind. */
export function healthOf(object: KubeObject): Health {
  if (getFieldByPath(object.metadata, ['deletionTimestamp'])) return deletedHealth;
  const type = typeName(object);
  const rule =
    builtInRules.get(type) ?? customResourceRules.get(type) ?? customResourceRules.get(apiGroupOf(object.apiVersion));
  // Exemptions are checked first, because the controller of a suspended object never updates `observedGeneration`.
  const exemption = exemptIfSuspended(object) ?? rule?.exemption?.(object);
  if (exemption) return exemption;

  if (describesOldGeneration(object, object.status)) return changeNotObserved;
  const stalled = findTrueCondition(object, 'Stalled');
  if (stalled) return describesOldGeneration(object, stalled) ? changeNotObserved : broken(causeFromCondition(stalled));
  const reconciling = findTrueCondition(object, 'Reconciling');
  if (reconciling) return unready(causeFromCondition(reconciling));
  return (rule?.health ?? genericHealth)(object);
}

/** Says why the object's status may have been written before these changes. Returns nothing if that can be ruled out. */
export function whyStatusMayBeOld(object: KubeObject, changes: Change[]): HealthCause | undefined {
  if (builtInRules.has(typeName(object))) return undefined;
  if (changes.every(({ field }) => isInMetadata(field))) return { is: 'generation-not-raised' };
  const statusParts = [object.status, ...statusConditions(object), ...gatewayRouteConditions(object)];
  const hasObservedGeneration = statusParts.some((part) => observedGenerationOf(part) !== undefined);
  return hasObservedGeneration ? undefined : { is: 'no-observed-generation' };
}

/** Jobs and Flux resources are suspended with `spec.suspend`. Strimzi reports a `ReconciliationPaused` condition. */
function exemptIfSuspended(object: KubeObject): Health | undefined {
  if (getFieldByPath(object, ['spec', 'suspend']) === true) return exempt({ is: 'suspended' });
  return findTrueCondition(object, 'ReconciliationPaused') && exempt({ is: 'reconciliation-paused' });
}

function volumeClaimHealth(claim: KubeObject): Health {
  const phase = String(getFieldByPath(claim, ['status', 'phase']) ?? 'Pending');
  if (phase === 'Bound') return healthy;
  return phase === 'Lost' ? broken({ is: 'volume-lost' }) : unready({ is: 'claim-not-bound', phase });
}

function crdHealth(crd: KubeObject): Health {
  const namesAccepted = findCondition(crd, 'NamesAccepted');
  if (namesAccepted?.status === 'False') return broken(causeFromCondition(namesAccepted));
  return findTrueCondition(crd, 'Established') ? healthy : unready({ is: 'crd-not-established' });
}
