import { isDeepStrictEqual } from 'node:util';
import { shortHash } from '../util/short-hash.ts';
import { pathOfFirstList } from './annotation-maps/path.ts';
import { type Change, type ExtraPatchField, objectAfterChanges } from './change.ts';
import type { CannotRestoreCause } from './diagnostics/codes/history.ts';
import { type Reason, reason } from './diagnostics/diagnostic.ts';
import { getFieldByPath, isRecord, type KubeObject } from './object.ts';
import { specKey, specPath } from './spec.ts';

/**
 * A field below `spec` that a patch changed without naming it. For example, the server drops each `nodePort` of a
 * Service whose type becomes ClusterIP. `null` is an absent field.
 */
export interface ServerChange {
  /** The path from the object's root. A number is a position in a list. */
  path: (string | number)[];
  from: unknown;
  to: unknown;
  /** For a field in a list: a hash of that list after the patch. If the list changes, the position may mean another item. */
  listHash?: string;
  /** True for a default in an edited field. It is a part of that field's new value, so an undo needs no record of it. */
  isInEditedField?: boolean;
}

/** Finds the fields below `spec` that differ between `before` and `after`, other than those that `changes` explain. */
export function serverChangesBetween(before: KubeObject, changes: Change[], after: KubeObject): ServerChange[] {
  const found = differences(['spec'], objectAfterChanges(before, changes).spec, after.spec);
  const editedPaths = changes.filter(({ field }) => field === 'spec').map(({ key }) => specPath(key));
  return found.map((change) => ({
    ...change,
    listHash: hashOfList(after, change),
    isInEditedField: editedPaths.some((path) => path.every((name, depth) => change.path[depth] === name)) || undefined,
  }));
}

function differences(path: ServerChange['path'], from: unknown, to: unknown): ServerChange[] {
  if (isDeepStrictEqual(from ?? null, to ?? null)) return [];
  if (Array.isArray(from) && Array.isArray(to) && from.length === to.length) {
    return from.flatMap((item, index) => differences([...path, index], item, to[index]));
  }
  const isMapOrAbsent = (value: unknown) => isRecord(value) || (value ?? null) === null;
  if (!isMapOrAbsent(from) || !isMapOrAbsent(to)) return [{ path, from: jsonCopy(from), to: jsonCopy(to) }];
  const names = new Set([from, to].flatMap((map) => Object.keys(map ?? {})));
  const nested = [...names].flatMap((name) =>
    differences([...path, name], getFieldByPath(from, [name]), getFieldByPath(to, [name])),
  );
  // A map that was added or removed counts as one change, so that an undo does not leave an empty map behind.
  return nested.length > 0 && !(from && to) ? [{ path, from: jsonCopy(from), to: jsonCopy(to) }] : nested;
}

/** For example `.spec.ports[0].nodePort`. */
export function describeServerChangePath(path: ServerChange['path']): string {
  return path.map((segment) => (typeof segment === 'number' ? `[${segment}]` : `.${specKey([segment])}`)).join('');
}

/** The path up to the first list. A merge patch can only replace a list as a whole. */
export function pathUpToFirstList({ path }: ServerChange): string[] {
  return pathOfFirstList(path) ?? (path as string[]);
}

export function valueOfServerChangedField({ path }: ServerChange, object: unknown): unknown {
  return jsonCopy(getFieldByPath(object, path));
}

export function hasRestoredValue(restore: ServerChange, object: KubeObject): boolean {
  return isDeepStrictEqual(valueOfServerChangedField(restore, object), restore.to);
}

/** Why an undo cannot safely change the field from `restore.from` to `restore.to`. Returns nothing if it can. */
export function whyCannotRestore(restore: ServerChange, object: KubeObject): Reason | undefined {
  const current = valueOfServerChangedField(restore, object);
  if (!isDeepStrictEqual(current, restore.from)) return cannotRestoreReason(restore, { why: 'field drifted', current });
  if (restore.listHash !== hashOfList(object, restore)) {
    return cannotRestoreReason(restore, {
      why: 'list drifted',
      listPath: describeServerChangePath(pathUpToFirstList(restore)),
    });
  }
  // To restore a field in a list, the patch has to send the whole list.
  const valuesToSend = [restore.to, restore.listHash && getFieldByPath(object, pathUpToFirstList(restore))];
  return hasInexactNumber(valuesToSend) ? cannotRestoreReason(restore, { why: 'number too large' }) : undefined;
}

export function cannotRestoreReason({ path, to }: ServerChange, obstacle: CannotRestoreCause): Reason {
  return reason('cannot-restore-field', { path: describeServerChangePath(path), oldValue: to, ...obstacle });
}

/** The writes that a merge patch needs for these restores. All restores in one list become one write of that list. */
export function patchFieldsToRestore(restores: ServerChange[], object: KubeObject): ExtraPatchField[] {
  const lists = new Map<string, ExtraPatchField>();
  const writes = restores.flatMap((restore): ExtraPatchField | [] => {
    const path = pathUpToFirstList(restore);
    if (path.length === restore.path.length) return { path, value: restore.to };
    const list = lists.get(describeServerChangePath(path)) ?? { path, value: jsonCopy(getFieldByPath(object, path)) };
    lists.set(describeServerChangePath(path), list);
    setAtPath(list.value, restore.path.slice(path.length), restore.to);
    return [];
  });
  return [...writes, ...lists.values()];
}

function setAtPath(root: unknown, [name = '', ...rest]: ServerChange['path'], value: unknown): void {
  const parent = root as Record<string | number, unknown>;
  if (name === '__proto__' || typeof parent !== 'object' || parent === null) return;
  if (rest.length > 0) setAtPath(parent[name], rest, value);
  else if (value === null && typeof name === 'string') delete parent[name];
  else parent[name] = value;
}

function hashOfList(object: KubeObject, change: ServerChange): string | undefined {
  const path = pathUpToFirstList(change);
  if (path.length === change.path.length) return undefined;
  return shortHash(JSON.stringify(jsonCopy(getFieldByPath(object, path))), 16);
}

/** Copies a value and turns each bigint into a number. An object that was read for printing may contain bigints. */
function jsonCopy(value: unknown): unknown {
  return JSON.parse(
    JSON.stringify(value ?? null, (_, nested) => (typeof nested === 'bigint' ? Number(nested) : nested)),
  );
}

function hasInexactNumber(value: unknown): boolean {
  if (typeof value === 'object' && value !== null) return Object.values(value).some(hasInexactNumber);
  return (typeof value === 'number' || typeof value === 'bigint') && Math.abs(Number(value)) > Number.MAX_SAFE_INTEGER;
}
