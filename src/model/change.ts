import { type Field, fieldPath, readField } from './field.ts';
import { isRecord, type KubeObject, valueAt } from './object.ts';

/** Where a value stands in an object. */
export interface Slot {
  field: Field;
  key: string;
}

/** A server-side applier's claim to a key, which any change of that key takes away. */
export interface Claim extends Slot {
  manager: string;
  apiVersion: string;
}

/** One key going from one value to another; `null` is an absent key. */
export interface Change extends Slot {
  from: string | null;
  to: string | null;
  /** The annotation that the value was copied or renamed from. */
  source?: string;
  renamed?: boolean;
}

export function idOf({ field, key }: Slot): string {
  return `${field} ${key}`;
}

export function describeSlot({ field, key }: Slot): string {
  return `${field === 'labels' ? 'label' : 'annotation'} ${key}`;
}

export function reversed(changes: Change[]): Change[] {
  return changes.map(({ field, key, from, to }) => ({ field, key, from: to, to: from }));
}

export function currentValue(object: KubeObject, { field, key }: Slot): string | null {
  return valueAt(readField(object, field), key);
}

/** Whether every changed key has its value from before, or from after, the changes. */
export function isAt(side: 'from' | 'to', object: KubeObject, changes: Change[]): boolean {
  return changes.every((change) => currentValue(object, change) === change[side]);
}

/** The changes as a JSON merge patch, in which `null` removes a key. */
export function mergePatch(kind: string, changes: Change[]): { metadata?: object } {
  const patch: Record<string, unknown> = {};
  for (const { field, key, to } of changes) {
    let parent = patch;
    for (const step of fieldPath(kind, field)) {
      parent[step] ??= {};
      parent = parent[step] as Record<string, unknown>;
    }
    parent[key] = to;
  }
  return patch;
}

/** A copy of the object with the changes made. A map that they leave empty is dropped, as the API server does. */
export function withChanges(object: KubeObject, changes: Change[]): KubeObject {
  return merged(object, mergePatch(object.kind, changes)) as KubeObject;
}

function merged(target: unknown, patch: object): object {
  const result: Record<string, unknown> = isRecord(target) ? { ...target } : {};
  for (const [key, change] of Object.entries(patch)) {
    const value = isRecord(change) ? merged(result[key], change) : change;
    if (value === null || (isRecord(value) && Object.keys(value).length === 0)) delete result[key];
    else result[key] = value;
  }
  return result;
}
