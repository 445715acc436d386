import type { HealthCause } from '../diagnostics/codes/health.ts';
import { getFieldByPath, type KubeObject } from '../object.ts';
import {
  causeFromCondition,
  describesOldGeneration,
  findCondition,
  findTrueCondition,
  healthFromConditions,
  listItemsAtPath,
  observedGenerationOf,
  readReasonAndMessage,
  type StatusCondition,
  statusConditions,
} from './conditions.ts';
import { broken, changeNotObserved, exempt, type Health, healthNotReported, healthy, unready } from './health.ts';

/** The condition types that are checked when an object has no `Ready` condition. */
const READY_ALTERNATIVES = ['Available', 'Healthy', 'Programmed', 'Accepted'];
const GATEWAY_CONDITIONS = ['Accepted', 'ResolvedRefs', 'Programmed', 'Ready'];

/** Reads the conditions and phases that most controllers use. This is the rule for any kind without a specific rule. */
export function genericHealth(object: KubeObject): Health {
  // Strimzi removes the `Ready` condition and sets `NotReady` instead.
  const notReady = findTrueCondition(object, 'NotReady');
  if (notReady) return unready(causeFromCondition(notReady));
  const ready = findCondition(object, 'Ready');
  if (ready) return healthFromConditions(object, [ready]);

  const degraded = findTrueCondition(object, 'Degraded');
  if (degraded) return unready(causeFromCondition(degraded));
  const phase = getFieldByPath(object, ['status', 'phase']);
  if (phase === 'Degraded' || phase === 'Failed') return unready(causeFromPhase(object));
  const alternatives = filterByType(statusConditions(object), READY_ALTERNATIVES);
  if (alternatives.length > 0) return healthFromConditions(object, alternatives);
  // As in the kstatus library, a controller that has seen the object and reports no problem has finished its work.
  return observedGenerationOf(object.status) === undefined ? healthNotReported : healthy;
}

/** A Rollout that is paused between canary steps counts as unready, because its new version is not fully rolled out. */
export function argoRolloutHealth(object: KubeObject): Health {
  const phase = getFieldByPath(object, ['status', 'phase']);
  if (phase === 'Healthy') return healthy;
  if (phase === 'Degraded') return broken(causeFromPhase(object));
  if (phase) return unready(causeFromPhase(object));
  // Argo Rollouts before 1.0 sets no phase, and a failed Rollout can still be `Available`.
  const progressing = findCondition(object, 'Progressing');
  const failure = findTrueCondition(object, 'InvalidSpec') ?? (progressing?.status === 'False' && progressing);
  if (failure) return unready(causeFromCondition(failure));
  return statusConditions(object).length > 0 ? genericHealth(object) : changeNotObserved;
}

export function argoApplicationHealth(object: KubeObject): Health {
  const reported = getFieldByPath(object, ['status', 'health']);
  const status = getFieldByPath(reported, ['status']);
  if (!status) return healthNotReported;
  if (status === 'Healthy') return healthy;
  const why: HealthCause = {
    is: 'argocd-health',
    status: String(status),
    message: readReasonAndMessage(reported).message,
  };
  if (status === 'Suspended') return exempt(why);
  return status === 'Degraded' ? broken(why) : unready(why);
}

/** The health of a Gateway, a GatewayClass, or a route such as an HTTPRoute. */
export function gatewayApiHealth(object: KubeObject): Health {
  const ofListeners = listItemsAtPath(object, 'status', 'listeners').flatMap((listener) =>
    listItemsAtPath(listener, 'conditions'),
  );
  const allConditions = [...statusConditions(object), ...ofListeners, ...gatewayRouteConditions(object)];
  const conditions = filterByType(allConditions, GATEWAY_CONDITIONS);
  if (conditions.length === 0) return healthNotReported;
  const health = healthFromConditions(object, conditions);
  if (health.is !== 'healthy' || object.kind !== 'Gateway') return health;
  const isProgrammed = conditions.some(({ type }) => type === 'Programmed' || type === 'Ready');
  return isProgrammed ? healthy : unready({ is: 'gateway-not-programmed' });
}

/**
 * A route has separate conditions for each parent Gateway. The conditions of a parent that was removed from
 * `parentRefs` may never be updated again, so they are left out once they describe an old generation.
 */
export function gatewayRouteConditions(route: KubeObject): StatusCondition[] {
  const parentNames = listItemsAtPath(route, 'spec', 'parentRefs').map(({ name }) => name);
  return listItemsAtPath(route, 'status', 'parents').flatMap((parent) => {
    const conditions = listItemsAtPath(parent, 'conditions');
    const isRemovedParent =
      parentNames.length > 0 && !parentNames.includes(getFieldByPath(parent, ['parentRef', 'name']));
    return isRemovedParent ? conditions.filter((condition) => !describesOldGeneration(route, condition)) : conditions;
  });
}

function filterByType(conditions: StatusCondition[], types: string[]): StatusCondition[] {
  return conditions.filter(({ type }) => typeof type === 'string' && types.includes(type));
}

function causeFromPhase({ status }: KubeObject): HealthCause {
  return {
    is: 'phase',
    phase: String(getFieldByPath(status, ['phase'])),
    message: readReasonAndMessage(status).message,
  };
}
