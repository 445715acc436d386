import { computeWrites } from '../../edit/compute-writes.ts';
import { type Change, objectAfterChanges } from '../../model/change.ts';
import { type Decision, failed } from '../../model/decision.ts';
import { type Reason, reason } from '../../model/diagnostics/diagnostic.ts';
import { readAnnotationsOrLabels } from '../../model/field.ts';
import { patternMatchesKey } from '../../model/keys.ts';
import { enclosingObject, type KubeObject } from '../../model/object.ts';
import type { CompiledRule } from '../../rules/compiled-rule.ts';
import { conditionHolds } from '../../select/match.ts';
import { assembleSelection, type Selection } from '../../select/selection.ts';
import { DELETION_MARKER } from '../edit/scalars.ts';
import { warningsForPatchEdit } from '../patches/evaluate-patch.ts';

/**
 * Evaluates a rule on one nested annotation map, which is passed as the annotations of `mapAsObject`.
 * A key that the map deletes with `null` has no value to edit, but a rename or a removal of that key still applies.
 */
export function evaluateNestedMap(
  { selection, edits, inputs }: CompiledRule,
  mapAsObject: KubeObject,
  applyIfSelected: (object: KubeObject) => Decision | undefined,
  warn: (warning: Reason) => void,
): Decision | undefined {
  // A nested map is selected only by a key that is present. The rule for one table row may not ask for any such key.
  if (!requiresAnyKey(selection)) return undefined;
  const rowsReadLabels = inputs?.pins?.some(({ field }) => field === 'labels');
  if (rowsReadLabels && enclosingObject(mapAsObject) === null) warn(reason('map-has-no-labels', {}));
  const entries = Object.entries(readAnnotationsOrLabels(mapAsObject, 'annotations'));
  const deletedKeys = entries.flatMap(([key, value]) => (value === DELETION_MARKER ? key : []));
  if (deletedKeys.length === 0) return applyIfSelected(mapAsObject);

  const removals = deletedKeys.map((key): Change => ({ field: 'annotations', key, from: DELETION_MARKER, to: null }));
  const decision = applyIfSelected(objectAfterChanges(mapAsObject, removals));
  if (decision?.result === 'failed') return decision;
  const changedKeys = new Set(decision?.changes.map(({ key }) => key));
  const isDeleted = (key: string | undefined) => key !== undefined && deletedKeys.includes(key);
  const changesToDeletedKeys = computeWrites(mapAsObject, edits, 'annotations')
    .writes.map(({ change }) => change)
    .filter(({ key }) => !changedKeys.has(key))
    .filter(({ key, source, from, to }) => (to === null ? isDeleted(key) : isDeleted(source) && from === null));

  if (!decision && !selection.matches(mapAsObject)) {
    return failIfDeletedKeyMayMove(selection, mapAsObject, changesToDeletedKeys);
  }
  if (changesToDeletedKeys.length > 0) {
    return { result: 'planned', changes: [...(decision?.changes ?? []), ...changesToDeletedKeys] };
  }
  return decision ?? { result: edits.length > 0 ? 'unchanged' : 'matched', changes: [] };
}

/**
 * Suppose that a rule renames a key only if the key has a certain value, and this map deletes that key. The value is in
 * another file, so only the user can know whether the deletion should be renamed too.
 */
function failIfDeletedKeyMayMove(
  selection: Selection,
  mapAsObject: KubeObject,
  changesToDeletedKeys: Change[],
): Decision | undefined {
  const move = changesToDeletedKeys.find(({ source = '' }) => isRequiredKey(selection, source));
  if (!move) return undefined;
  const spec = { ...selection.spec, mapped: [] };
  const withoutKeyConditions = assembleSelection({ ...selection, spec, conditions: [] });
  if (!withoutKeyConditions.matches(mapAsObject)) return undefined;
  return failed(reason('patch-deletes-key', { key: move.source as string, newKey: move.key, isNested: true }));
}

/**
 * Evaluates a rule on an annotation map that is inside a patch. A patch rarely repeats the labels, fields or values that
 * select its base, so this warns if the base may be edited while the patch is not.
 */
export function evaluateNestedMapInPatch(
  rule: CompiledRule,
  mapAsObject: KubeObject,
  applyIfSelected: (object: KubeObject) => Decision | undefined,
  warn: (warning: Reason) => void,
): Decision | undefined {
  const { selection, edits } = rule;
  const decision = evaluateNestedMap(rule, mapAsObject, applyIfSelected, warn);
  if (decision?.result === 'planned') {
    for (const warning of warningsForPatchEdit(rule, mapAsObject, decision.changes)) warn(warning);
  }
  if (decision || !requiresAnyKey(selection)) return decision;

  const annotations = readAnnotationsOrLabels(mapAsObject, 'annotations');
  const meetsKeyConditions = selection.conditions.every((condition) => conditionHolds(condition, annotations));
  const wouldChangeIfSelected = computeWrites(mapAsObject, edits, 'annotations').writes.some(
    ({ change: { renamed, source = '' } }) => meetsKeyConditions || (renamed && isRequiredKey(selection, source)),
  );
  if (wouldChangeIfSelected) warn(reason('patch-not-selected', { hasKey: true }));
  return undefined;
}

function requiresAnyKey({ conditions }: Selection): boolean {
  return conditions.some(({ negated }) => !negated);
}

function isRequiredKey({ conditions }: Selection, key: string): boolean {
  return conditions.some(({ negated, pattern }) => !negated && patternMatchesKey(pattern, key));
}
