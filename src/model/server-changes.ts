import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { type Change, type ExtraWrite, withChanges } from './change.ts';
import { getPath, isRecord, type KubeObject } from './object.ts';
import { specKey } from './spec.ts';

/**
 * A field below `spec` that a patch changed without naming it. For example, the server drops each `nodePort` of a
 * Service whose type becomes ClusterIP. `null` is an absent field.
 */
export interface ServerChange {
  /** From the object's root. A number is a position in a list. */
  path: (string | number)[];
  from: unknown;
  to: unknown;
  /** For a field in a list: a hash of that list after the patch, since a position means nothing in another list. */
  listHash?: string;
}

/** How `after` differs below `spec` from what the changes alone would have made of `before`. */
export function serverChangesBetween(before: KubeObject, changes: Change[], after: KubeObject): ServerChange[] {
  const found = differences(['spec'], withChanges(before, changes).spec, after.spec);
  return found.map((change) => ({ ...change, listHash: hashOfList(after, change) }));
}

function differences(path: ServerChange['path'], from: unknown, to: unknown): ServerChange[] {
  if (isDeepStrictEqual(from ?? null, to ?? null)) return [];
  if (Array.isArray(from) && Array.isArray(to) && from.length === to.length) {
    return from.flatMap((item, index) => differences([...path, index], item, to[index]));
  }
  const isMapOrAbsent = (value: unknown) => isRecord(value) || (value ?? null) === null;
  if (!isMapOrAbsent(from) || !isMapOrAbsent(to)) return [{ path, from: plainJson(from), to: plainJson(to) }];
  const names = new Set([from, to].flatMap((map) => Object.keys(map ?? {})));
  const inner = [...names].flatMap((name) => differences([...path, name], getPath(from, [name]), getPath(to, [name])));
  // A map that appeared or went is one change, so that an undo does not leave it behind empty.
  return inner.length > 0 && !(from && to) ? [{ path, from: plainJson(from), to: plainJson(to) }] : inner;
}

/** `.spec.ports[0].nodePort` */
export function describePath(path: ServerChange['path']): string {
  return path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${specKey([step])}`)).join('');
}

/** The path up to the first list. A merge patch can only replace a list as a whole. */
export function patchablePath({ path }: ServerChange): string[] {
  const firstIndex = path.findIndex((step) => typeof step === 'number');
  return (firstIndex < 0 ? path : path.slice(0, firstIndex)) as string[];
}

export function valueAtPathOf({ path }: ServerChange, object: unknown): unknown {
  const step = (value: unknown, name: string | number) =>
    typeof name === 'number' ? (Array.isArray(value) ? value[name] : undefined) : getPath(value, [name]);
  return plainJson(path.reduce(step, object));
}

export function isRestored(restore: ServerChange, object: KubeObject): boolean {
  return isDeepStrictEqual(valueAtPathOf(restore, object), restore.to);
}

/** Why a field cannot safely go from `restore.from` to `restore.to`, if it cannot. */
export function restoreProblem(restore: ServerChange, object: KubeObject): string | undefined {
  const cannot = `cannot restore ${describePath(restore.path)} to ${JSON.stringify(restore.to)}, which the server changed during the run`;
  const current = valueAtPathOf(restore, object);
  if (!isDeepStrictEqual(current, restore.from))
    return `${cannot}: it has drifted, and is ${JSON.stringify(current)} now`;
  if (restore.listHash !== hashOfList(object, restore)) {
    return `${cannot}: the list ${describePath(patchablePath(restore))} has drifted`;
  }
  const written = [restore.to, restore.listHash && getPath(object, patchablePath(restore))];
  return hasInexactNumber(written) ? `${cannot}: that would round a very large number` : undefined;
}

/** What a merge patch has to write to make these changes. */
export function writesToRestore(restores: ServerChange[], object: KubeObject): ExtraWrite[] {
  const lists = new Map<string, ExtraWrite>();
  const writes = restores.flatMap((restore): ExtraWrite | [] => {
    const path = patchablePath(restore);
    if (path.length === restore.path.length) return { path, value: restore.to };
    const list = lists.get(describePath(path)) ?? { path, value: plainJson(getPath(object, path)) };
    lists.set(describePath(path), list);
    setInCopy(list.value, restore.path.slice(path.length), restore.to);
    return [];
  });
  return [...writes, ...lists.values()];
}

function setInCopy(root: unknown, [name = '', ...rest]: ServerChange['path'], value: unknown): void {
  const parent = root as Record<string | number, unknown>;
  if (name === '__proto__' || typeof parent !== 'object' || parent === null) return;
  if (rest.length > 0) setInCopy(parent[name], rest, value);
  else if (value === null && typeof name === 'string') delete parent[name];
  else parent[name] = value;
}

function hashOfList(object: KubeObject, change: ServerChange): string | undefined {
  const path = patchablePath(change);
  if (path.length === change.path.length) return undefined;
  return createHash('sha256')
    .update(JSON.stringify(plainJson(getPath(object, path))))
    .digest('hex')
    .slice(0, 16);
}

/** A copy that `JSON.stringify` takes. An object that was read for printing may hold a bigint. */
function plainJson(value: unknown): unknown {
  return JSON.parse(JSON.stringify(value ?? null, (_, inner) => (typeof inner === 'bigint' ? Number(inner) : inner)));
}

function hasInexactNumber(value: unknown): boolean {
  if (typeof value === 'object' && value !== null) return Object.values(value).some(hasInexactNumber);
  return (typeof value === 'number' || typeof value === 'bigint') && Math.abs(Number(value)) > Number.MAX_SAFE_INTEGER;
}
