import { reason } from '../../model/diagnostics/diagnostic.ts';
import { hasWildcard } from '../../model/keys.ts';
import type { KubeObject } from '../../model/object.ts';
import { holdsSecretData } from '../../model/secrets.ts';
import type { EditOfPart } from '../edit.ts';
import { editItems } from './edit-items.ts';
import { editMembers } from './edit-members.ts';
import { type EditedValue, partEditsConflict } from './part-edit.ts';

/** Applies all the edits that work on parts of one key's value. */
export function editParts(object: KubeObject, key: string, value: string | null, keyEdits: EditOfPart[]): EditedValue {
  // Even "unchanged", or the type of a member, would tell something about the data.
  if (holdsSecretData(object, key, value)) return { problem: reason('part-of-secret-data', { key }) };

  const edits = keyEdits.filter((edit) => !keyEdits.some((other) => hasPriority(other, edit)));
  // `editItems` decides about an item that one template removes and another adds.
  for (const [index, edit] of edits.entries()) {
    const other = edits
      .slice(0, index)
      .find(({ part }) => !('items' in part && 'items' in edit.part) && partEditsConflict(part, edit.part));
    if (other)
      return { problem: reason('conflicting-edits', { key, edits: [other.asWritten, edit.asWritten].sort() }) };
  }
  const itemEdits = edits.flatMap(({ part }) => ('items' in part ? part : []));
  const memberEdits = edits.flatMap(({ part }) => ('path' in part ? part : []));
  return itemEdits.length > 0 ? editItems(key, value, itemEdits) : editMembers(key, value, memberEdits);
}

/** As with whole values, an edit of an exact key has priority over a pattern's edit of the same member. */
function hasPriority(edit: EditOfPart, other: EditOfPart): boolean {
  const isSameMember =
    'path' in edit.part && 'path' in other.part && JSON.stringify(edit.part.path) === JSON.stringify(other.part.path);
  return isSameMember && !hasWildcard(edit.key) && hasWildcard(other.key);
}
