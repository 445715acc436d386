import type { HealthCause, ReasonAndMessage } from '../diagnostics/codes/health.ts';
import { getFieldByPath, isRecord, type KubeObject } from '../object.ts';
import { changeNotObserved, type Health, healthy, unready } from './health.ts';

/** An entry of `status.conditions`. In a custom resource, its fields may have values of any type. */
export type StatusCondition = Record<string, unknown>;

/** The items of the list at a path. Items that are not maps are left out, and a missing list counts as empty. */
export function listItemsAtPath(value: unknown, ...path: string[]): Record<string, unknown>[] {
  const list = getFieldByPath(value, path);
  return Array.isArray(list) ? list.filter(isRecord) : [];
}

/** The `reason` and `message` of a status, a condition or a container state, where those are strings. */
export function readReasonAndMessage(value: unknown): ReasonAndMessage {
  const [reason, message] = ['reason', 'message'].map((name) => {
    const text = getFieldByPath(value, [name]);
    return typeof text === 'string' ? text : undefined;
  });
  return { reason, message };
}

export function statusConditions(object: KubeObject): StatusCondition[] {
  return listItemsAtPath(object, 'status', 'conditions');
}

export function findCondition(object: KubeObject, type: string): StatusCondition | undefined {
  return statusConditions(object).find((condition) => condition.type === type);
}

export function findTrueCondition(object: KubeObject, type: string): StatusCondition | undefined {
  const condition = findCondition(object, type);
  return condition?.status === 'True' ? condition : undefined;
}

/** The `observedGeneration` of a status or a condition. Argo Rollouts writes it as a string. */
export function observedGenerationOf(statusOrCondition: unknown): number | undefined {
  const value = getFieldByPath(statusOrCondition, ['observedGeneration']);
  if (typeof value === 'number') return value;
  return typeof value === 'string' && /^-?\d+$/.test(value) ? Number(value) : undefined;
}

export function describesOldGeneration(object: KubeObject, statusOrCondition: unknown): boolean {
  const observed = observedGenerationOf(statusOrCondition);
  return observed !== undefined && observed < Number(getFieldByPath(object.metadata, ['generation']) ?? 0);
}

/** The object is healthy if all of these conditions are `True` and describe its current generation. */
export function healthFromConditions(object: KubeObject, conditions: StatusCondition[]): Health {
  if (conditions.some((condition) => describesOldGeneration(object, condition))) return changeNotObserved;
  const unmet = conditions.find(({ status }) => status !== 'True');
  return unmet ? unready(causeFromCondition(unmet)) : healthy;
}

export function causeFromCondition(condition: StatusCondition): HealthCause {
  const { type, status } = condition;
  return { is: 'condition', type: String(type), status: String(status), ...readReasonAndMessage(condition) };
}
