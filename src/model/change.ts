import { type Field, fieldPath, readField } from './field.ts';
import { dig, isRecord, type KubeObject, type ManagedFields, type ObjectRef, type Strings, valueAt } from './object.ts';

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

export const results = ['matched', 'planned', 'changed', 'unchanged', 'skipped', 'failed'] as const;
export type Result = (typeof results)[number];

/** What is to happen, or has happened, to one object. */
export interface Verdict {
  result: Result;
  /** The annotations that were asked about, as found and safe to print. */
  annotations: Strings;
  changes: Change[];
  /** Keys that must still be as they are: where a rename's value already stood at its destination. */
  requires?: { field: Field; key: string; value: string }[];
  /** The claims to restore once the object has its values. */
  handsBack?: Claim[];
  reason?: string;
}

/** Decides about an object as it is now. `inScope` says whether the label and field selectors hold for it. */
export type Rule = (object: KubeObject, inScope: boolean) => Verdict;

export interface Outcome extends Verdict {
  ref: ObjectRef;
  /** The claims that the changes take away. */
  takes?: Claim[];
  /** For a failure that may have changed the object all the same, or is known to have changed a part. */
  effect?: 'unknown' | 'partial';
  /** Kept only for the outputs that print them. */
  object?: KubeObject;
  row?: { columns: string[]; cells: unknown[] };
}

export function notReached(outcome: Outcome): Outcome {
  return { ...outcome, result: 'skipped', changes: [], reason: 'not reached before the run was interrupted' };
}

export function reversed(changes: Change[]): Change[] {
  return changes.map(({ field, key, from, to }) => ({ field, key, from: to, to: from }));
}

export function currentValue(object: KubeObject, { field, key }: Slot): string | null {
  return valueAt(readField(object, field), key);
}

/** The field managers that the server credits with a change's key. */
export function managersOf(object: KubeObject, { field, key }: Slot): ManagedFields[] {
  const path = [...fieldPath(object.kind, field), key].map((name) => `f:${name}`);
  return (object.metadata.managedFields ?? []).filter(({ fieldsV1 }) => dig(fieldsV1, path));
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
