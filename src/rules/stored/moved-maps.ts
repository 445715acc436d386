import { currentPathsOfMapsInArrays } from '../../model/annotation-maps/list-items.ts';
import { type Reason, reason } from '../../model/diagnostics/diagnostic.ts';
import { type Field, type FieldKey, fieldPath, isNestedField } from '../../model/field.ts';
import { getFieldByPath, isRecord, type KubeObject } from '../../model/object.ts';
import type { StoredEdit } from './stored-edit.ts';

/** The stored edit with the paths that its nested maps have now, or the reason why one of them cannot be found. */
export function withCurrentMapPaths(edit: StoredEdit, object: KubeObject): StoredEdit | Reason {
  if (!edit.changes.some(({ field }) => isNestedField(field))) return edit;
  const { mapsInLists = [], requires, handsBack } = edit.patchDetails;
  const found = currentPathsOfMapsInArrays(object, mapsInLists);
  const currentFields = new Map<Field, Field>();
  for (const [index, { field }] of mapsInLists.entries()) {
    const current = found[index];
    // The steps of a run each record the map, and they must agree.
    if (!current || (currentFields.get(field) ?? current) !== current) return reason('map-not-found', { path: field });
    currentFields.set(field, current);
  }
  const fieldNow = (field: Field) => currentFields.get(field) ?? field;

  const seen = new Set<Field>();
  for (const field of new Set(edit.changes.map((change) => change.field).filter(isNestedField))) {
    const isUnrecorded = !currentFields.has(field) && fieldPath(object.kind, field).some(Number.isInteger);
    if (isUnrecorded || seen.has(fieldNow(field)) || !hasPlaceForMap(object, fieldNow(field))) {
      return reason('map-not-found', { path: field });
    }
    seen.add(fieldNow(field));
  }

  const moved = <Key extends FieldKey>(keys: Key[]) => keys.map((key) => ({ ...key, field: fieldNow(key.field) }));
  const { writeEvidence } = edit;
  return {
    ...edit,
    changes: moved(edit.changes),
    patchDetails: {
      ...edit.patchDetails,
      requires: requires && moved(requires),
      handsBack: handsBack && moved(handsBack),
    },
    ruleResults: edit.ruleResults.map((ruleResult) => ({
      ...ruleResult,
      map: ruleResult.map && fieldNow(ruleResult.map),
      changes: moved(ruleResult.changes),
      pins: ruleResult.pins && moved(ruleResult.pins),
    })),
    writeEvidence: writeEvidence && {
      ...writeEvidence,
      unconfirmedKeys: moved(writeEvidence.unconfirmedKeys),
      possiblyCopiedKeys: moved(writeEvidence.possiblyCopiedKeys),
    },
  };
}

/**
 * The server may drop an emptied map and its `metadata`, and an undo makes them again. But if someone has removed the
 * whole template, the undo must not make a new one that has only annotations.
 */
function hasPlaceForMap(object: KubeObject, field: Field): boolean {
  const path = fieldPath(object.kind, field);
  const map = getFieldByPath(object, path);
  if (map !== undefined) return isRecord(map);
  return isRecord(getFieldByPath(object, path.slice(0, path.at(-2) === 'metadata' ? -2 : -1)));
}
