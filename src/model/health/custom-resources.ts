import { getPath, type KubeObject } from '../object.ts';
import {
  conditionOf,
  conditionsOf,
  describeCondition,
  isOutdated,
  joinCause,
  listAt,
  observedGenerationOf,
  requireTrue,
  type StatusCondition,
  trueCondition,
} from './conditions.ts';
import { broken, type Health, healthy, notObserved, notReported, unready } from './health.ts';

/** The conditions that kinds without `Ready` use in its place. */
const READY_ALTERNATIVES = ['Available', 'Healthy', 'Programmed', 'Accepted'];
const GATEWAY_CONDITIONS = ['Accepted', 'ResolvedRefs', 'Programmed', 'Ready'];

/** The rule for a kind that has none of its own. */
export function conventionalHealth(object: KubeObject): Health {
  // Strimzi replaces `Ready` with this condition.
  const notReady = trueCondition(object, 'NotReady');
  if (notReady) return unready(describeCondition(notReady));
  const ready = conditionOf(object, 'Ready');
  if (ready) return requireTrue(object, [ready]);

  const degraded = trueCondition(object, 'Degraded');
  if (degraded) return unready(describeCondition(degraded));
  const phase = getPath(object, ['status', 'phase']);
  if (phase === 'Degraded' || phase === 'Failed') return unready(describePhase(object));
  const alternatives = ofTypes(conditionsOf(object), READY_ALTERNATIVES);
  if (alternatives.length > 0) return requireTrue(object, alternatives);
  // In kstatus, a controller that has seen the object and sets neither `Reconciling` nor `Stalled` is done.
  return observedGenerationOf(object.status) === undefined ? notReported : healthy;
}

/** A pause between the steps of a canary is waited for, because the new version is not fully rolled out yet. */
export function argoRolloutHealth(object: KubeObject): Health {
  const phase = getPath(object, ['status', 'phase']);
  if (phase === 'Healthy') return healthy;
  if (phase === 'Degraded') return broken(describePhase(object));
  if (phase) return unready(describePhase(object));
  return conditionsOf(object).length > 0 ? conventionalHealth(object) : notObserved;
}

export function argoApplicationHealth(object: KubeObject): Health {
  const status = getPath(object, ['status', 'health', 'status']);
  if (!status) return notReported;
  if (status === 'Healthy') return healthy;
  const cause = joinCause(`its health is ${status}`, getPath(object, ['status', 'health', 'message']));
  if (status === 'Suspended') return { is: 'exempt', cause };
  return status === 'Degraded' ? broken(cause) : unready(cause);
}

/** For a Gateway, a GatewayClass or a route. */
export function gatewayApiHealth(object: KubeObject): Health {
  const conditions = ofTypes([...conditionsOf(object), ...routeConditionsOf(object)], GATEWAY_CONDITIONS);
  if (conditions.length === 0) return notReported;
  const health = requireTrue(object, conditions);
  const isProgrammed = conditions.some(({ type }) => type === 'Programmed' || type === 'Ready');
  return health.is === 'healthy' && object.kind === 'Gateway' && !isProgrammed
    ? unready('it is not programmed yet')
    : health;
}

/** A route has conditions for each parent. A parent that it no longer names may keep outdated ones for ever. */
export function routeConditionsOf(route: KubeObject): StatusCondition[] {
  const named = listAt(route, 'spec', 'parentRefs').map(({ name }) => name);
  return listAt(route, 'status', 'parents').flatMap((parent) => {
    const conditions = listAt(parent, 'conditions');
    const isFormerParent = named.length > 0 && !named.includes(getPath(parent, ['parentRef', 'name']));
    return isFormerParent ? conditions.filter((condition) => !isOutdated(route, condition)) : conditions;
  });
}

function ofTypes(conditions: StatusCondition[], types: string[]): StatusCondition[] {
  return conditions.filter(({ type }) => typeof type === 'string' && types.includes(type));
}

function describePhase(object: KubeObject): string {
  return joinCause(`its phase is ${getPath(object, ['status', 'phase'])}`, getPath(object, ['status', 'message']));
}
