import { type Field, fieldPath, isLabels, readField } from './field.ts';
import { getPath, isRecord, type KubeObject, valueOfKey } from './object.ts';
import { holdsSecretData, REDACTED } from './secrets.ts';
import { specPath, specValue } from './spec.ts';

/** Where a value stands in an object. */
export interface FieldKey {
  field: Field;
  key: string;
}

/** A server-side applier's claim to a key, which any change of that key takes away. */
export interface OwnedKey extends FieldKey {
  manager: string;
  apiVersion: string;
}

/** One key going from one value to another; `null` is an absent key. */
export interface Change extends FieldKey {
  from: string | null;
  to: string | null;
  /** The annotation that the value was copied or renamed from. */
  source?: string;
  renamed?: boolean;
  /** For a field below `spec`: how many of the maps above it are absent when it is. */
  newMaps?: number;
}

/** A key with the value that a choice was made by; `null` is an absent key. */
export interface RecordedValue extends FieldKey {
  value: string | null;
}

export function fieldKeyId({ field, key }: FieldKey): string {
  return `${field} ${key}`;
}

export function describeFieldKey({ field, key }: FieldKey): string {
  if (field === 'spec') return `field .spec.${key}`;
  return `${isLabels(field) ? 'label' : 'annotation'} ${key}`;
}

export function fieldKeyPath(kind: string, { field, key }: FieldKey): string[] {
  return field === 'spec' ? specPath(key) : [...fieldPath(kind, field), key];
}

export function reverseChanges(changes: Change[]): Change[] {
  return changes.map(({ field, key, from, to, newMaps }) => ({ field, key, from: to, to: from, newMaps }));
}

export function currentValue(object: KubeObject, { field, key }: FieldKey): string | null {
  return field === 'spec' ? specValue(object, key) : valueOfKey(readField(object, field), key);
}

/** Of a key that holds a Secret's data, only its presence is pinned. */
export function recordValue(object: KubeObject, { field, key }: FieldKey): RecordedValue {
  const value = currentValue(object, { field, key });
  return { field, key, value: value !== null && holdsSecretData(object, key) ? REDACTED : value };
}

/** Whether every changed key has its value from before, or from after, the changes. */
export function hasValues(side: 'from' | 'to', object: KubeObject, changes: Change[]): boolean {
  return changes.every((change) => currentValue(object, change) === change[side]);
}

/** A copy of the object as it was before the changes. */
export function withoutChanges(object: KubeObject, changes: Change[]): KubeObject {
  return changes.length > 0 ? withChanges(object, reverseChanges(changes)) : object;
}

/** Whether one of the changes gives the same key the same new value. */
export function includesChange(changes: Change[], { field, key, to }: Change): boolean {
  return changes.some((change) => change.field === field && change.key === key && change.to === to);
}

/**
 * The removal of the key that a change was renamed from, if it is a rename. A stored plan does not say which changes
 * are renames, so for those the values are compared, and then the names.
 */
export function renameSource({ field, key, to, source, renamed }: Change, removals: Change[]): Change | undefined {
  if (renamed === false) return undefined;
  const inSameField = removals.filter((removal) => removal.field === field);
  if (source !== undefined) return inSameField.find((removal) => removal.key === source);
  const withSameValue = inSameField.filter((removal) => removal.from === to);
  return withSameValue.find((removal) => removal.key.split('/').at(-1) === key.split('/').at(-1)) ?? withSameValue[0];
}

/** A value that a patch writes besides its changes. `null` removes what is at the path. */
export interface ExtraWrite {
  path: string[];
  value: unknown;
}

/** The changes as a JSON merge patch, in which `null` removes a key. */
export function mergePatch(kind: string, changes: Change[], extraWrites: ExtraWrite[] = []): { metadata?: object } {
  const patch = {};
  for (const change of changes) put(patch, fieldKeyPath(kind, change), change.to);
  for (const { path, value } of extraWrites) put(patch, path, value);
  return patch;
}

function put(patch: Record<string, unknown>, path: string[], value: unknown): void {
  let parent = patch;
  for (const step of path.slice(0, -1)) {
    if (!Object.hasOwn(parent, step) || !isRecord(parent[step])) parent[step] = {};
    parent = parent[step] as Record<string, unknown>;
  }
  parent[path.at(-1) as string] = value;
}

/** The maps that were made for fields which the changes take out again, and that hold nothing else. Inner ones first. */
export function emptiedMaps(object: KubeObject, changes: Change[]): ExtraWrite[] {
  const made = changes.flatMap(({ key, to, newMaps = 0 }) => {
    const path = to === null && newMaps > 0 ? specPath(key) : [];
    return path.slice(1, newMaps + 1).map((_, index) => path.slice(0, -1 - index));
  });
  const emptied: ExtraWrite[] = [];
  for (const path of made.sort((a, b) => b.length - a.length)) {
    const left = getPath(merged(object, mergePatch(object.kind, changes, emptied), true), path);
    if (isRecord(left) && Object.keys(left).length === 0) emptied.push({ path, value: null });
  }
  return emptied;
}

/**
 * A copy of the object with the changes made. Annotations and labels that they leave empty are dropped, as the API
 * server does. Below `spec`, an empty map may have a meaning.
 */
export function withChanges(object: KubeObject, changes: Change[]): KubeObject {
  const { kind } = object;
  const inSpec = changes.filter(({ field }) => field === 'spec');
  if (inSpec.length === 0) return merged(object, mergePatch(kind, changes), false) as KubeObject;
  const others = withChanges(
    object,
    changes.filter(({ field }) => field !== 'spec'),
  );
  return merged(others, mergePatch(kind, inSpec, emptiedMaps(others, inSpec)), true) as KubeObject;
}

function merged(target: unknown, patch: object, keepsEmpty: boolean): object {
  const result: Record<string, unknown> = isRecord(target) ? { ...target } : {};
  for (const [key, change] of Object.entries(patch)) {
    const value = isRecord(change) ? merged(result[key], change, keepsEmpty) : change;
    if (value === null || (!keepsEmpty && isRecord(value) && Object.keys(value).length === 0)) delete result[key];
    else result[key] = value;
  }
  return result;
}
