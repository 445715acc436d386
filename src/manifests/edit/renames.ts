import { type Change, fieldKeyId } from '../../model/change.ts';
import { fieldPath } from '../../model/field.ts';
import type { Manifest } from '../read/manifest.ts';

/** A rename that replaces only the text of the key, so that the entry keeps its position and its comment. */
export interface InPlaceRename {
  /** The path of the map that has the key. */
  mapPath: string[];
  oldKey: string;
  newKey: string;
  /** The value of the renamed key. Absent if the value can stay exactly as it is written. */
  newValue?: string;
}

/** Finds the entries whose key can be renamed where it stands. An entry whose old key is set again is not one of them. */
export function findInPlaceRenames(
  { object, nonStringEntries: unquoted }: Manifest,
  changes: Change[],
): InPlaceRename[] {
  const removals = changes.filter(({ to }) => to === null);
  const removedValues = new Map(removals.map((removal) => [fieldKeyId(removal), removal.from]));
  const unquotedIds = new Set(unquoted.map(fieldKeyId));
  return changes.flatMap(({ field, key: newKey, from, to, renamed, source: oldKey = '' }) => {
    const oldId = fieldKeyId({ field, key: oldKey });
    if (!renamed || from !== null || !removedValues.has(oldId)) return [];
    const newValue = removedValues.get(oldId) === to && !unquotedIds.has(oldId) ? undefined : (to ?? undefined);
    return { mapPath: fieldPath(object.kind, field) as string[], oldKey, newKey, newValue };
  });
}
