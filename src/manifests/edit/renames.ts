import { type Change, fieldKeyId } from '../../model/change.ts';
import { fieldPath } from '../../model/field.ts';
import type { Manifest } from '../read/manifest.ts';

/** A rename that replaces only the text of the key, so that the entry keeps its position and its comment. */
export interface InPlaceRename {
  /** The path of the map that has the key. */
  mapPath: string[];
  oldKey: string;
  newKey: string;
  /** Absent if the value can stay exactly as it is written. */
  newValue?: string;
}

/** If the edit also sets the old key again, the old entry stays, and the new key is added as a separate entry. */
export function findInPlaceRenames(
  { object, nonStringEntries: unquoted }: Manifest,
  changes: Change[],
): InPlaceRename[] {
  const removals = changes.filter(({ to }) => to === null);
  const removedValues = new Map(removals.map((removal) => [fieldKeyId(removal), removal.from]));
  const unquotedIds = new Set(unquoted.map(fieldKeyId));
  return changes.flatMap(({ field, key: newKey, from, to, renamed, source: oldKey = '' }) => {
    const oldId = fieldKeyId({ field, key: oldKey });
    if (!renamed || from !== null || to === null || !removedValues.has(oldId)) return [];
    const newValue = removedValues.get(oldId) === to && !unquotedIds.has(oldId) ? undefined : to;
    return { mapPath: fieldPath(object.kind, field), oldKey, newKey, newValue };
  });
}
