import { getFieldByPath } from '../../model/object.ts';
import { pathStartsWith, valueAtPath } from '../../model/value-path.ts';
import { identityOf } from '../nested/map-position.ts';
import type { ListedPatch, PatchOperation } from './listed-patches.ts';
import type { PatchInBuild } from './patch-index.ts';
import { matchTarget, type ObjectIdentity } from './patch-target.ts';

/** What an edit does to one key of an object. */
export interface KeyEdit {
  object: ObjectIdentity;
  /** The path to the key. List indexes are strings, as in a JSON pointer. */
  path: string[];
  isRemoval: boolean;
  /** The maps that become empty, and are removed with the key. */
  emptiedMaps: string[][];
}

export interface AffectedOperation {
  patch: ListedPatch;
  operation: PatchOperation;
  needs: 'key' | 'value' | 'map';
  /** False if the patch may not select the object, or if another layer may supply what the operation needs. */
  isCertain: boolean;
}

/** The JSON patch operations in one build that depend on what the edit takes away. */
export function affectedOperations(edit: KeyEdit, build: PatchInBuild[]): AffectedOperation[] {
  return build.flatMap(({ patch, earlier }, position) =>
    patch.operations.flatMap((operation, index): AffectedOperation | [] => {
      const [needs, path] = neededByOperation(operation, edit) ?? [];
      if (!needs || !path || patch.operations.slice(0, index).some((other) => writesPath(other, path))) return [];
      const match = matchTarget(patch.target, edit.object, earlier);
      if (match === 'no') return [];

      const quotedKey = JSON.stringify(edit.path.at(-1));
      const commonFields = edit.path.at(-2) === 'labels' ? ['labels', 'commonLabels'] : ['commonAnnotations'];
      const mayBeSupplied =
        build.slice(0, position).some((other) => maySupplyPath(other, edit.object, path)) ||
        earlier.some(({ value }) =>
          commonFields.some((field) => JSON.stringify(getFieldByPath(value, [field]))?.includes(quotedKey)),
        );
      // A target that selects by the edited key may no longer select the object.
      const selectsByKey = ['labelSelector', 'annotationSelector'].some((field) =>
        String(getFieldByPath(patch.target, [field]) ?? '').includes(edit.path.at(-1) as string),
      );
      return { patch, operation, needs, isCertain: match === 'yes' && !mayBeSupplied && !selectsByKey };
    }),
  );
}

function neededByOperation(
  operation: PatchOperation,
  edit: KeyEdit,
): [AffectedOperation['needs'], string[]] | undefined {
  if (edit.isRemoval && needsPath(operation, edit.path)) return ['key', edit.path];
  if (operation.op === 'test' && pathStartsWith(edit.path, operation.path)) return ['value', edit.path];
  const map = edit.emptiedMaps.find((path) => needsPath(operation, path));
  return map && ['map', map];
}

/**
 * Kustomize lets `replace` and `copy` pass if the key is missing and its map is there. But `replace` then brings the
 * key back, and `copy` writes `null`, so both count as needing the key.
 */
function needsPath({ op, from, path: written }: PatchOperation, path: string[]): boolean {
  const needed = op === 'add' || from ? written.slice(0, -1) : written;
  return pathStartsWith(needed, path) || (from !== undefined && pathStartsWith(from, path));
}

/** Whether the operation writes `path` or a map around it, so that later operations do not see the base there. */
function writesPath({ op, path: written }: PatchOperation, path: string[]): boolean {
  return op !== 'test' && op !== 'remove' && pathStartsWith(path, written);
}

function maySupplyPath({ patch, earlier }: PatchInBuild, object: ObjectIdentity, path: string[]): boolean {
  const matches = (body?: unknown) => matchTarget(patch.target ?? identityOf(body), object, earlier) !== 'no';
  return (
    (patch.operations.some((operation) => operation.op !== 'replace' && writesPath(operation, path)) && matches()) ||
    patch.bodies.some((body) => (valueAtPath(body, path) ?? null) !== null && matches(body))
  );
}
