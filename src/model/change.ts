import { pathOfFirstList } from './annotation-maps/path.ts';
import { type FieldKey, fieldPath, isLabels, isNestedField, readAnnotationsOrLabels } from './field.ts';
import { getFieldByPath, isRecord, type KubeObject, valueOfKey } from './object.ts';
import { holdsSecretData, REDACTED } from './secrets.ts';
import { specKey, specPath, specValue } from './spec.ts';
import { fromKeyValue, jsonTypeOf, type KeyValue, textOfValue, toKeyValue } from './typed-value.ts';
import type { ValuePath } from './value-path.ts';

/** A key that a field manager owns through server-side apply. The manager loses it when anyone else changes the key. */
export interface ApplierOwnedKey extends FieldKey {
  manager: string;
  apiVersion: string;
}

/** The old and the new value of one key. `null` means that the key is absent. Only a field below `spec` has typed values. */
export interface Change extends FieldKey {
  from: KeyValue;
  to: KeyValue;
  /** The annotation that the value was copied or renamed from. */
  source?: string;
  /** True if `source` was renamed to this key, and not only copied. */
  renamed?: boolean;
  /** For the removal that is one half of a rename: the new key. It has no change if it has the value already. */
  renamedTo?: string;
  /** In a manifest: the line of the key. If the key is absent, the line of its nearest parent map. */
  line?: number;
  /** In a build: the file of `line`. Each key of an object may come from another one. */
  file?: string;
  /** For a field below `spec`: how many parent maps had to be created for it. An undo removes those maps again. */
  newMaps?: number;
  /**
   * In a patch or in Helm values, `key: null` deletes the key of the base. This says that the change adds or removes
   * such an entry. The entry has no value, so `to` is then `null`. So is `from`, unless a deletion replaces a value.
   */
  deletion?: 'added' | 'removed';
  /** For a removal in a manifest: if the map becomes empty, it stays as `{}`, because a JSON patch adds a key to it. */
  keepsMap?: boolean;
}

/** The value that a key had when a table row was chosen for the object. `null` means that the key was absent. */
export interface RecordedKeyValue extends FieldKey {
  value: string | null;
}

/** A string that identifies the key, for use in a Map or a Set. */
export function fieldKeyId({ field, key }: FieldKey): string {
  return `${field} ${key}`;
}

export function describeFieldKey({ field, key }: FieldKey): string {
  if (field === 'spec') return `field .spec.${key}`;
  if (isNestedField(field)) return `annotation ${key} in ${field}`;
  return `${isLabels(field) ? 'label' : 'annotation'} ${key}`;
}

export function fieldKeyPath(kind: string, { field, key }: FieldKey): ValuePath {
  return field === 'spec' ? specPath(key) : [...fieldPath(kind, field), key];
}

export function reverseChanges(changes: Change[]): Change[] {
  return changes.map(({ field, key, from, to, newMaps }) => ({ field, key, from: to, to: from, newMaps }));
}

/** Divides the change of a map below `spec` into the changes of the values in it. Any other change stays as it is. */
export function changesOfMembers(change: Change): Change[] {
  const sides = [change.from, change.to].map(fromKeyValue);
  const names = new Set(sides.filter(isRecord).flatMap(Object.keys));
  if (names.size === 0 || !sides.every((side) => side === null || isRecord(side))) return [change];
  return [...names].flatMap((name) => {
    const [from = null, to = null] = sides.map((side) => toKeyValue(getFieldByPath(side, [name])));
    return from === to ? [] : changesOfMembers({ field: 'spec', key: `${change.key}.${specKey([name])}`, from, to });
  });
}

export function currentValue(object: KubeObject, { field, key }: FieldKey): KeyValue {
  if (isNestedField(field)) {
    const value = getFieldByPath(object, fieldKeyPath(object.kind, { field, key }));
    // The number 1 must not be mistaken for the string "1", nor `null` for an absent key.
    return value === undefined || typeof value === 'string' ? (value ?? null) : `<a ${jsonTypeOf(value)}>`;
  }
  return field === 'spec' ? specValue(object, key) : valueOfKey(readAnnotationsOrLabels(object, field), key);
}

/** If the key holds a Secret's data, this records only that the key is present. */
export function recordKeyValue(object: KubeObject, { field, key }: FieldKey): RecordedKeyValue {
  const value = textOfValue(currentValue(object, { field, key }));
  return { field, key, value: value !== null && holdsSecretData(object, key) ? REDACTED : value };
}

/** Whether the object has all the old values (`from`) or all the new values (`to`) of the changes. */
export function objectHasChangeValues(side: 'from' | 'to', object: KubeObject, changes: Change[]): boolean {
  return changes.every((change) => currentValue(object, change) === change[side]);
}

/** A copy of the object as it was before the changes. */
export function objectBeforeChanges(object: KubeObject, changes: Change[]): KubeObject {
  return changes.length > 0 ? objectAfterChanges(object, reverseChanges(changes)) : object;
}

/** Whether one of the changes gives the same key the same new value. */
export function includesChange(changes: Change[], { field, key, to }: Change): boolean {
  return changes.some((change) => change.field === field && change.key === key && change.to === to);
}

/**
 * If the change is one half of a rename, finds the other half: the removal of the old key. A stored plan may not say
 * which changes are renames. Then a removal of the same value counts, preferably one with the same name after the `/`.
 */
export function findRemovalOfRenamedKey<Removal extends Change>(
  { field, key, to, source, renamed }: Change,
  removals: Removal[],
): Removal | undefined {
  if (renamed === false) return undefined;
  const inSameField = removals.filter((removal) => removal.field === field);
  if (source !== undefined) return inSameField.find((removal) => removal.key === source);
  const withSameValue = inSameField.filter((removal) => removal.from === to);
  const nameWithoutPrefix = key.split('/').at(-1);
  return withSameValue.find((removal) => removal.key.split('/').at(-1) === nameWithoutPrefix) ?? withSameValue[0];
}

/** A value that a patch writes besides its changes. `null` removes what is at the path. */
export interface ExtraPatchField {
  path: ValuePath;
  value: unknown;
}

/** The changes as a JSON merge patch, in which `null` removes a key. A change in a list must be among the extra fields. */
export function toMergePatch(
  kind: string,
  changes: Change[],
  extraPatchFields: ExtraPatchField[] = [],
): { metadata?: object } {
  const patch = {};
  for (const change of changes) {
    const path = fieldKeyPath(kind, change);
    if (!pathOfFirstList(path))
      setPath(patch, path, patchToReplace(fromKeyValue(change.from), fromKeyValue(change.to)));
  }
  for (const { path, value } of extraPatchFields) setPath(patch, path, value);
  return patch;
}

/** A merge patch adds to a map. To replace the map, it must also remove each old key that the new map lacks. */
function patchToReplace(from: unknown, to: unknown): unknown {
  if (!isRecord(from) || !isRecord(to)) return to;
  return Object.fromEntries(
    Object.keys({ ...from, ...to }).map((name) => [
      name,
      patchToReplace(getFieldByPath(from, [name]), getFieldByPath(to, [name]) ?? null),
    ]),
  );
}

function setPath(patch: Record<string, unknown>, path: ValuePath, value: unknown): void {
  let parent = patch;
  for (const name of path.slice(0, -1)) {
    if (!Object.hasOwn(parent, name) || !isRecord(parent[name])) parent[name] = {};
    parent = parent[name] as Record<string, unknown>;
  }
  parent[path.at(-1) as string] = value;
}

/** The server fills an absent `serviceAccountName` from the deprecated `serviceAccount`, so both must be removed. */
export function removalsOfAliases(changes: Change[]): ExtraPatchField[] {
  return changes
    .filter(({ field, key, to }) => field === 'spec' && to === null && /template\.spec\.serviceAccountName$/.test(key))
    .map(({ key }) => ({ path: specPath(key).with(-1, 'serviceAccount'), value: null }));
}

/**
 * When the changes remove a field, its parent maps may become empty. This returns the removals of those empty maps that
 * were created for the field, with inner maps first.
 */
export function removalsOfEmptiedMaps(object: KubeObject, changes: Change[]): ExtraPatchField[] {
  const createdMapPaths = changes.flatMap(({ key, to, newMaps = 0 }) => {
    const path = to === null && newMaps > 0 ? specPath(key) : [];
    return path.slice(1, newMaps + 1).map((_, index) => path.slice(0, -1 - index));
  });
  const removals: ExtraPatchField[] = [];
  for (const path of createdMapPaths.sort((a, b) => b.length - a.length)) {
    const patched = applyMergePatch(object, toMergePatch(object.kind, changes, removals), 'keep');
    const map = getFieldByPath(patched, path);
    if (isEmptyMap(map)) removals.push({ path, value: null });
  }
  return removals;
}

/**
 * A copy of the object with the changes made. Like the API server, this drops a map of annotations or labels that
 * becomes empty. An empty map below `spec` is kept, because it may have a meaning.
 */
export function objectAfterChanges(object: KubeObject, changes: Change[]): KubeObject {
  const { kind } = object;
  if (changes.some(({ field }) => isNestedField(field))) {
    const otherChanges = changes.filter(({ field }) => !isNestedField(field));
    return changes
      .filter(({ field }) => isNestedField(field))
      .reduce(
        (edited, change) => withValueAt(edited, fieldKeyPath(kind, change), change.to) as KubeObject,
        objectAfterChanges(object, otherChanges),
      );
  }
  const specChanges = changes.filter(({ field }) => field === 'spec');
  if (specChanges.length === 0) return applyMergePatch(object, toMergePatch(kind, changes), 'drop') as KubeObject;
  const metadataChanges = changes.filter(({ field }) => field !== 'spec');
  const withNewMetadata = objectAfterChanges(object, metadataChanges);
  const specPatch = toMergePatch(kind, specChanges, removalsOfEmptiedMaps(withNewMetadata, specChanges));
  return applyMergePatch(withNewMetadata, specPatch, 'keep') as KubeObject;
}

export function objectAfterPatchFields(object: KubeObject, fields: ExtraPatchField[]): KubeObject {
  return applyMergePatch(object, toMergePatch(object.kind, [], fields), 'keep') as KubeObject;
}

/** Copies the maps and lists on the path. `null` removes the last key, and leaves its map even if that is empty. */
function withValueAt(parent: unknown, [name, ...rest]: ValuePath, value: KeyValue): unknown {
  if (name === undefined) return value;
  const child = withValueAt(getFieldByPath(parent, [name]), rest, value);
  if (typeof name === 'number')
    return Array.isArray(parent) && name < parent.length ? parent.with(name, child) : parent;
  const map: Record<string, unknown> = { ...(isRecord(parent) ? parent : {}), [name]: child };
  if (child === null) delete map[name];
  return map;
}

function applyMergePatch(target: unknown, patch: object, emptyMaps: 'keep' | 'drop'): object {
  const result: Record<string, unknown> = isRecord(target) ? { ...target } : {};
  for (const [key, patchValue] of Object.entries(patch)) {
    const value = isRecord(patchValue) ? applyMergePatch(result[key], patchValue, emptyMaps) : patchValue;
    if (value === null || (emptyMaps === 'drop' && isEmptyMap(value))) delete result[key];
    else result[key] = value;
  }
  return result;
}

function isEmptyMap(value: unknown): boolean {
  return isRecord(value) && Object.keys(value).length === 0;
}
