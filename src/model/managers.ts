import { tryParseJson } from '../formats/json.ts';
import { type ApplierOwnedKey, fieldKeyPath } from './change.ts';
import { type FieldKey, isNestedField } from './field.ts';
import { getFieldByPath, isRecord, type KubeObject, type ManagedFields } from './object.ts';
import { specKey, specPath } from './spec.ts';

/** After ten managers have updated an object, the server merges the oldest of them under this name. */
const MERGED_MANAGERS = 'ancient-changes';

/** The entries of `managedFields` that own a key. */
export function managedFieldsEntriesOf(object: KubeObject, fieldKey: FieldKey): ManagedFields[] {
  return (object.metadata.managedFields ?? []).filter(
    (entry) => keyOwnedByManager(object, entry, fieldKey) !== undefined,
  );
}

/**
 * The key under which a manager owns a field, if it owns it. That may be the key of a map above the field, because an
 * atomic map, such as a selector, is owned as a whole.
 */
function keyOwnedByManager(object: KubeObject, { fieldsV1 }: ManagedFields, fieldKey: FieldKey): string | undefined {
  if (isNestedField(fieldKey.field)) return pathOwnedInNestedMap(object, fieldsV1, fieldKey) && fieldKey.key;
  const pathInFieldsV1 = fieldsV1Path(object, fieldKey);
  if (fieldKey.field !== 'spec') return getFieldByPath(fieldsV1, pathInFieldsV1) ? fieldKey.key : undefined;
  const path = specPath(fieldKey.key);
  for (let depth = path.length; depth > 1; depth--) {
    if (keyCount(getFieldByPath(fieldsV1, pathInFieldsV1.slice(0, depth))) !== 0) continue;
    const value = getFieldByPath(object, path.slice(0, depth));
    if (depth === path.length || isAtomicMap(object, pathInFieldsV1.slice(0, depth), value))
      return specKey(path.slice(1, depth));
  }
  return undefined;
}

/**
 * For a map whose set in `fieldsV1` is empty. That usually means an atomic map. But the manager may also have created
 * an empty map, which is still empty, or in which other managers now own fields.
 */
function isAtomicMap({ metadata }: KubeObject, pathInFieldsV1: string[], value: unknown): boolean {
  const ownsFieldsInMap = ({ fieldsV1 }: ManagedFields) => keyCount(getFieldByPath(fieldsV1, pathInFieldsV1));
  return Boolean(keyCount(value)) && !metadata.managedFields?.some(ownsFieldsInMap);
}

/** The path in `fieldsV1` through which a manager owns a key of a nested map. It may end at an atomic list or map. */
function pathOwnedInNestedMap(object: KubeObject, fieldsV1: unknown, fieldKey: FieldKey): string[] | undefined {
  const path = fieldKeyPath(object.kind, fieldKey);
  const members: string[] = [];
  let fields = fieldsV1;
  for (const [depth, segment] of path.entries()) {
    if (!isRecord(fields)) return undefined;
    const value = getFieldByPath(object, path.slice(0, depth + 1));
    const member =
      typeof segment === 'string' ? `f:${segment}` : Object.keys(fields).find((name) => namesItem(name, value));
    if (member === undefined) return undefined;
    members.push(member);
    fields = getFieldByPath(fields, [member]);
    const isAtomic = keyCount(fields) === 0 && (Array.isArray(value) || isAtomicMap(object, members, value));
    if (isAtomic) return members;
  }
  return fields ? members : undefined;
}

/** `fieldsV1` names an item of a list by the values of its keys, as in `k:{"name":"web"}`. */
function namesItem(member: string, item: unknown): boolean {
  const keys = member.startsWith('k:') && tryParseJson(member.slice('k:'.length));
  return isRecord(keys) && Object.entries(keys).every(([name, value]) => getFieldByPath(item, [name]) === value);
}

/** An atomic list or map belongs to whoever last changed any part of it, so its owner may never have written the key. */
export function isInAtomicField(object: KubeObject, fieldKey: FieldKey): boolean {
  if (!isNestedField(fieldKey.field)) return false;
  const { length } = fieldKeyPath(object.kind, fieldKey);
  return (object.metadata.managedFields ?? []).some(
    ({ fieldsV1 }) => (pathOwnedInNestedMap(object, fieldsV1, fieldKey)?.length ?? length) < length,
  );
}

function keyCount(value: unknown): number | undefined {
  return isRecord(value) ? Object.keys(value).length : undefined;
}

export function keysOwnedByAppliers(object: KubeObject, fieldKeys: FieldKey[]): ApplierOwnedKey[] {
  if (!object.metadata.managedFields?.some(isApplier)) return [];
  return fieldKeys.flatMap(({ field, key }) =>
    managedFieldsEntriesOf(object, { field, key })
      .filter(isApplier)
      .map((entry) => {
        const { manager = '', apiVersion = object.apiVersion } = entry;
        return { field, key: keyOwnedByManager(object, entry, { field, key }) ?? key, manager, apiVersion };
      }),
  );
}

export function isManagedBy(managers: string[], object: KubeObject, fieldKey: FieldKey): boolean {
  return managedFieldsEntriesOf(object, fieldKey).some(({ manager = '' }) => managers.includes(manager));
}

/** Finds the first key that has field managers, but none of `managers`. The server does not record who removed a key. */
export function findKeyOfOtherManager(
  managers: string[],
  object: KubeObject,
  fieldKeys: FieldKey[],
): (FieldKey & { manager: string }) | undefined {
  for (const { field, key } of fieldKeys) {
    if (isInAtomicField(object, { field, key })) continue;
    const names = managerNamesOfKey(object, { field, key });
    // The merged managers may include this plugin.
    const mayBeOneOfManagers = names.some((name) => name === MERGED_MANAGERS || managers.includes(name));
    if (names[0] !== undefined && !mayBeOneOfManagers) return { field, key, manager: names[0] };
  }
  return undefined;
}

export function managerNamesOfKey(object: KubeObject, fieldKey: FieldKey): string[] {
  return managedFieldsEntriesOf(object, fieldKey).map(({ manager = '' }) => manager);
}

/** Whether a key has none of its `earlier` managers any more. That shows that someone has changed its value since. */
export function hasLostManagers(earlier: string[], object: KubeObject, fieldKey: FieldKey): boolean {
  const names = managerNamesOfKey(object, fieldKey);
  return earlier.length > 0 && !names.some((name) => name === MERGED_MANAGERS || earlier.includes(name));
}

/**
 * The object's `managedFields` after `currentManager` has handed the keys back to their appliers. Returns nothing if
 * `currentManager` owns none of the keys.
 */
export function managedFieldsAfterHandBack(
  object: KubeObject,
  ownedKeys: ApplierOwnedKey[],
  currentManager: string,
): ManagedFields[] | undefined {
  const entries = structuredClone(object.metadata.managedFields ?? []);
  const isCurrentManager = (entry: ManagedFields) => entry.manager === currentManager && !isApplier(entry);
  const keysToMove = ownedKeys.filter((ownedKey) => managedFieldsEntriesOf(object, ownedKey).some(isCurrentManager));
  if (keysToMove.length === 0) return undefined;

  for (const { field, key, manager, apiVersion } of keysToMove) {
    const owner = managedFieldsEntriesOf(object, { field, key }).find(isCurrentManager);
    const path = isNestedField(field)
      ? (pathOwnedInNestedMap(object, owner?.fieldsV1, { field, key }) ?? [])
      : fieldsV1Path(object, { field, key });
    for (const { fieldsV1 } of entries.filter(isCurrentManager)) removeFromFieldSet(fieldsV1, path);
    let applier = entries.find((entry) => entry.manager === manager && isApplier(entry));
    // The server drops an applier that has lost its last field.
    if (!applier) {
      applier = { manager, operation: 'Apply', apiVersion, fieldsType: 'FieldsV1' };
      entries.push(applier);
    }
    applier.fieldsV1 ??= {};
    addToFieldSet(applier.fieldsV1, path);
  }
  return entries.filter((entry) => !isCurrentManager(entry) || Object.keys(entry.fieldsV1 ?? {}).length > 0);
}

function fieldsV1Path({ kind }: KubeObject, fieldKey: FieldKey): string[] {
  return fieldKeyPath(kind, fieldKey).map((name) => `f:${name}`);
}

function isApplier({ operation, subresource }: ManagedFields): boolean {
  return operation === 'Apply' && !subresource;
}

function addToFieldSet(fields: Record<string, unknown>, [name, ...rest]: string[]): void {
  if (name === undefined) return;
  fields[name] ??= {};
  addToFieldSet(fields[name] as Record<string, unknown>, rest);
}

/** Also removes each parent that has no other key, because an empty set would mean that the manager owns the map itself. */
function removeFromFieldSet(fields: unknown, [name = '', ...rest]: string[]): void {
  if (!isRecord(fields) || getFieldByPath(fields, [name, ...rest]) === undefined) return;
  if (rest.length > 0) removeFromFieldSet(fields[name], rest);
  if (Object.keys(fields[name] as object).every((member) => member === '.')) delete fields[name];
}
