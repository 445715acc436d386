import { type FieldKey, fieldKeyPath, type OwnedKey } from './change.ts';
import { getPath, isRecord, type KubeObject, type ManagedFields } from './object.ts';
import { specKey, specPath } from './spec.ts';

/** After ten managers have updated an object, the server merges the oldest of them under this name. */
const MERGED_MANAGERS = 'ancient-changes';

/** The field managers that the server credits with a key. */
export function managersOf(object: KubeObject, slot: FieldKey): ManagedFields[] {
  return (object.metadata.managedFields ?? []).filter((entry) => ownedKey(object, entry, slot) !== undefined);
}

/** The key by which a manager owns a slot. A map below `spec` may be atomic, as a selector is, and is then owned whole. */
function ownedKey(object: KubeObject, { fieldsV1 }: ManagedFields, slot: FieldKey): string | undefined {
  const managed = managedPath(object, slot);
  if (slot.field !== 'spec') return getPath(fieldsV1, managed) ? slot.key : undefined;
  const path = specPath(slot.key);
  for (let depth = path.length; depth > 1; depth--) {
    if (sizeOf(getPath(fieldsV1, managed.slice(0, depth))) !== 0) continue;
    // An empty set is also how a manager owns a map that it left empty.
    if (depth === path.length || sizeOf(getPath(object, path.slice(0, depth)))) return specKey(path.slice(1, depth));
  }
  return undefined;
}

function sizeOf(value: unknown): number | undefined {
  return isRecord(value) ? Object.keys(value).length : undefined;
}

export function keysOwnedByAppliers(object: KubeObject, slots: FieldKey[]): OwnedKey[] {
  if (!object.metadata.managedFields?.some(isApplier)) return [];
  return slots.flatMap(({ field, key }) =>
    managersOf(object, { field, key })
      .filter(isApplier)
      .map((entry) => {
        const { manager = '', apiVersion = object.apiVersion } = entry;
        return { field, key: ownedKey(object, entry, { field, key }) ?? key, manager, apiVersion };
      }),
  );
}

export function isManagedBy(managers: string[], object: KubeObject, slot: FieldKey): boolean {
  return managersOf(object, slot).some(({ manager = '' }) => managers.includes(manager));
}

/** The first key that the server credits to other field managers only. A removed key leaves no trace. */
export function writtenByOthers(
  managers: string[],
  object: KubeObject,
  slots: FieldKey[],
): (FieldKey & { manager: string }) | undefined {
  for (const { field, key } of slots) {
    const names = managerNames(object, { field, key });
    // The merged managers may include this plugin.
    const mayBeOurs = names.some((name) => name === MERGED_MANAGERS || managers.includes(name));
    if (names[0] !== undefined && !mayBeOurs) return { field, key, manager: names[0] };
  }
  return undefined;
}

export function managerNames(object: KubeObject, slot: FieldKey): string[] {
  return managersOf(object, slot).map(({ manager = '' }) => manager);
}

/** Whether a key has been written since it had these managers. A write takes the key from all who had it. */
export function hasLostManagers(earlier: string[], object: KubeObject, slot: FieldKey): boolean {
  const names = managerNames(object, slot);
  return earlier.length > 0 && !names.some((name) => name === MERGED_MANAGERS || earlier.includes(name));
}

/** The object's `managedFields` with the claimed keys that `holder` has given back, if it has any. */
export function managedFieldsAfterHandBack(
  object: KubeObject,
  claims: OwnedKey[],
  holder: string,
): ManagedFields[] | undefined {
  const entries = structuredClone(object.metadata.managedFields ?? []);
  const isHolders = (entry: ManagedFields) => entry.manager === holder && !isApplier(entry);
  const held = claims.filter((claim) => managersOf(object, claim).some(isHolders));
  if (held.length === 0) return undefined;

  for (const { field, key, manager, apiVersion } of held) {
    const path = managedPath(object, { field, key });
    for (const { fieldsV1 } of entries.filter(isHolders)) release(fieldsV1, path);
    let applier = entries.find((entry) => entry.manager === manager && isApplier(entry));
    // The server drops an applier that has lost its last field.
    if (!applier) {
      applier = { manager, operation: 'Apply', apiVersion, fieldsType: 'FieldsV1' };
      entries.push(applier);
    }
    applier.fieldsV1 ??= {};
    take(applier.fieldsV1, path);
  }
  return entries.filter((entry) => !isHolders(entry) || Object.keys(entry.fieldsV1 ?? {}).length > 0);
}

function managedPath({ kind }: KubeObject, slot: FieldKey): string[] {
  return fieldKeyPath(kind, slot).map((name) => `f:${name}`);
}

function isApplier({ operation, subresource }: ManagedFields): boolean {
  return operation === 'Apply' && !subresource;
}

function take(fields: Record<string, unknown>, [name, ...rest]: string[]): void {
  if (name === undefined) return;
  fields[name] ??= {};
  take(fields[name] as Record<string, unknown>, rest);
}

/** An empty set would claim the map itself, as `.` does, so a parent goes with its last key. */
function release(fields: unknown, [name = '', ...rest]: string[]): void {
  if (!isRecord(fields) || getPath(fields, [name, ...rest]) === undefined) return;
  if (rest.length > 0) release(fields[name], rest);
  if (Object.keys(fields[name] as object).every((member) => member === '.')) delete fields[name];
}
