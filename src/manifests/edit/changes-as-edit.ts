import { type Change, fieldKeyPath } from '../../model/change.ts';
import { readAnnotationsOrLabels } from '../../model/field.ts';
import { fromKeyValue, type KeyValue, textOfValue } from '../../model/typed-value.ts';
import { groupBy } from '../../util/group-by.ts';
import type { AnnotationMap } from '../nested/annotation-maps.ts';
import type { Manifest } from '../read/manifest.ts';
import type { KeyEdit, MapEdit, NewKeyValue } from './file-edit.ts';

/** The edits of the maps that the changes of an object are in. */
export function mapEditsForObject({ object, path }: Manifest, changes: Change[]): MapEdit[] {
  const mapPathOf = (change: Change) => fieldKeyPath(object.kind, change).slice(0, -1);
  const groups = groupBy(changes, (change) => (change.field === 'spec' ? change : change.field));
  return [...groups.values()].map((group): MapEdit => {
    const first = group[0] as Change;
    const nestedPath = [[...path, ...mapPathOf(first)]];
    if (first.field === 'spec') {
      const key = fieldKeyPath(object.kind, first).at(-1) as string;
      return { nestedPath, keys: [first.to === null ? { action: 'remove', key } : setField(key, first.to)] };
    }
    const keys = keyEditsFor(group, readAnnotationsOrLabels(object, first.field), true);
    const whenEmpty = group.some(({ keepsMap }) => keepsMap) ? undefined : 'remove with parents';
    return { nestedPath, keys, whenEmpty, holdsOnlyStrings: true };
  });
}

/** Sets a field below `spec`. `key` is its name in its map. */
export function setField(key: string, value: KeyValue): KeyEdit {
  return { action: 'set', key, value: fromKeyValue(value) as NewKeyValue, mayChangeType: true };
}

/** For a map that is not an object's own. A renamed value keeps its type, as a chart may render `9090` and `"9090"` differently. */
export function mapEditForAnnotations(map: AnnotationMap, changes: Change[]): MapEdit {
  const { nestedPath, jsonPatchField, entries, deletedKeys } = map;
  const values = { ...entries, ...Object.fromEntries(deletedKeys.map((key) => [key, null])) };
  // Outside `metadata`, the parent could become null, and in Helm values a null deletes the chart's defaults.
  const isRemovedIfEmpty = nestedPath.at(-1)?.at(-2) === 'metadata' && !changes.some(({ keepsMap }) => keepsMap);
  const keys = keyEditsFor(changes, values, false);
  return { nestedPath, keys, jsonPatchField, whenEmpty: isRemovedIfEmpty ? 'remove' : undefined };
}

/** `values` are those of the map before the changes, as text. A key that the map deletes has the value `null`. */
function keyEditsFor(changes: Change[], values: Record<string, string | null>, writesStrings: boolean): KeyEdit[] {
  const changedKeys = new Set(changes.map(({ key }) => key));
  function rename(source: string, key: string, value: string | null): KeyEdit {
    return { action: 'rename', key, source, value: !writesStrings && value === values[source] ? undefined : value };
  }
  return changes.flatMap((change): KeyEdit | KeyEdit[] => {
    const { key, source, renamed, renamedTo, deletion } = change;
    const [from, to] = [textOfValue(change.from), textOfValue(change.to)];
    if (to !== null || deletion === 'added') {
      return renamed && source !== undefined ? rename(source, key, to) : { action: 'set', key, value: to, source };
    }
    // After a `--copy`, the new key already has the value. So the only change of a rename is the removal of the old key.
    const finishesCopy = renamedTo !== undefined && !changedKeys.has(renamedTo) && values[renamedTo] === from;
    return [{ action: 'remove', key }, ...(finishesCopy ? [rename(key, renamedTo, from)] : [])];
  });
}
