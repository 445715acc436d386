import { computeWrites } from '../../edit/compute-writes.ts';
import { type Change, objectAfterChanges } from '../../model/change.ts';
import type { FieldKey } from '../../model/field.ts';
import type { KubeObject } from '../../model/object.ts';
import { includesKey } from '../../model/written-form.ts';
import type { CompiledRule } from '../compiled-rule.ts';

/**
 * A deletion such as `key: null` has no value to edit, but it must follow a rename or a copy of its key. Otherwise the
 * base would supply the value under the new key.
 */
export function changesToDeletions(
  { selection, edits, nested }: Pick<CompiledRule, 'selection' | 'edits' | 'nested'>,
  object: KubeObject,
  deletedKeys: FieldKey[],
): Change[] {
  if (deletedKeys.length === 0) return [];
  const withDeletedKeys = objectAfterChanges(
    object,
    deletedKeys.map(({ field, key }) => ({ field, key, from: null, to: '' })),
  );
  // A template that reads a deleted key fails. That is about the values, and must not hide the other edits.
  // The same holds for an edit of items or members.
  const possibleEdits = edits.filter(({ action }) => action !== 'fail' && action !== 'edit-part');
  return computeWrites(withDeletedKeys, possibleEdits, selection.field).writes.flatMap(({ change, edit }): Change[] => {
    if (change.to === null) {
      // To an ordinary rule the key is absent already, so there is nothing to remove.
      const isRemoved = includesKey(deletedKeys, change) && (nested || edit.action !== 'remove');
      return isRemoved ? [{ ...change, from: null, deletion: 'removed' }] : [];
    }
    const { source } = change;
    const copiesDeletedKey = source !== undefined && includesKey(deletedKeys, { field: selection.field, key: source });
    return copiesDeletedKey && change.from === null ? [{ ...change, to: null, deletion: 'added' }] : [];
  });
}
