import { getPath, isRecord, type KubeObject } from '../object.ts';
import { type Health, healthy, notObserved, unready } from './health.ts';

const LONGEST_CAUSE = 300;

/** An entry of `status.conditions`. A custom resource may have anything in its fields. */
export type StatusCondition = Record<string, unknown>;

/** The maps in the list at a path. */
export function listAt(value: unknown, ...path: string[]): Record<string, unknown>[] {
  const list = getPath(value, path);
  return Array.isArray(list) ? list.filter(isRecord) : [];
}

export function conditionsOf(object: KubeObject): StatusCondition[] {
  return listAt(object, 'status', 'conditions');
}

export function conditionOf(object: KubeObject, type: string): StatusCondition | undefined {
  return conditionsOf(object).find((condition) => condition.type === type);
}

export function trueCondition(object: KubeObject, type: string): StatusCondition | undefined {
  const condition = conditionOf(object, type);
  return condition?.status === 'True' ? condition : undefined;
}

/** The `observedGeneration` of a status or a condition. Argo Rollouts writes it as a string. */
export function observedGenerationOf(statusOrCondition: unknown): number | undefined {
  const value = getPath(statusOrCondition, ['observedGeneration']);
  if (typeof value === 'number') return value;
  return typeof value === 'string' && /^-?\d+$/.test(value) ? Number(value) : undefined;
}

/** Whether a status or a condition describes an earlier generation of the object. */
export function isOutdated(object: KubeObject, statusOrCondition: unknown): boolean {
  const observed = observedGenerationOf(statusOrCondition);
  return observed !== undefined && observed < Number(getPath(object.metadata, ['generation']) ?? 0);
}

/** Healthy if every one of these conditions is up to date and `True`. */
export function requireTrue(object: KubeObject, conditions: StatusCondition[]): Health {
  if (conditions.some((condition) => isOutdated(object, condition))) return notObserved;
  const unmet = conditions.find(({ status }) => status !== 'True');
  return unmet ? unready(describeCondition(unmet)) : healthy;
}

export function describeCondition({ type, status, reason, message }: StatusCondition): string {
  return joinCause(`${type} is ${status}`, reason, message);
}

/** Joins the parts that are present. A controller's message can be very long, so the result is cut short. */
export function joinCause(...parts: unknown[]): string {
  const texts = parts.filter((part) => typeof part === 'string' && part !== '');
  return texts.join(': ').slice(0, LONGEST_CAUSE);
}
