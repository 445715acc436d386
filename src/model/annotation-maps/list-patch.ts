import {
  type Change,
  type ExtraPatchField,
  fieldKeyPath,
  objectAfterChanges,
  objectAfterPatchFields,
} from '../change.ts';
import { type Reason, reason } from '../diagnostics/diagnostic.ts';
import { getFieldByPath, isRecord, type KubeObject } from '../object.ts';
import { describeValuePath, pathOfFirstList } from './path.ts';

/**
 * A merge patch cannot reach into a list. This returns each list that the changes edit, as a whole. `otherWrites` are
 * the rest of the patch, which may write to the same lists.
 */
export function editedLists(
  object: KubeObject,
  changes: Change[],
  otherWrites: ExtraPatchField[] = [],
): ExtraPatchField[] {
  const paths = pathsOfEditedLists(object, changes);
  if (paths.length === 0) return [];
  const edited = objectAfterChanges(objectAfterPatchFields(object, otherWrites), changes);
  return paths.map((path) => ({ path, value: getFieldByPath(edited, path) }));
}

/** The server removes each field that is `null` from a list in a merge patch. In Helm values, that would lose a deletion. */
export function findListWithNull(object: KubeObject, changes: Change[]): Reason | undefined {
  const path = pathsOfEditedLists(object, changes).find((list) => hasNullField(getFieldByPath(object, list)));
  return path && reason('list-has-null', { path: describeValuePath(path) });
}

function pathsOfEditedLists({ kind }: KubeObject, changes: Change[]): string[][] {
  const paths = changes
    .map((change) => pathOfFirstList(fieldKeyPath(kind, change)))
    .filter((path) => path !== undefined);
  return [...new Map(paths.map((path) => [describeValuePath(path), path])).values()];
}

function hasNullField(value: unknown): boolean {
  if (Array.isArray(value)) return value.some(hasNullField);
  return isRecord(value) && Object.values(value).some((member) => member === null || hasNullField(member));
}
