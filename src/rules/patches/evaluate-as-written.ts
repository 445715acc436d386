import { computeWrites } from '../../edit/compute-writes.ts';
import { isRemoval, isRewrite } from '../../edit/edit.ts';
import { type Change, fieldKeyPath } from '../../model/change.ts';
import { type Decision, failed, skipped } from '../../model/decision.ts';
import { type Reason, reason } from '../../model/diagnostics/diagnostic.ts';
import { readAnnotationsOrLabels } from '../../model/field.ts';
import { enclosingObject, getFieldByPath, type KubeObject } from '../../model/object.ts';
import { includesKey, type WrittenForm } from '../../model/written-form.ts';
import { conditionHolds } from '../../select/match.ts';
import { applyRule, type EvaluationOptions } from '../apply-rule.ts';
import type { CompiledRule } from '../compiled-rule.ts';
import { changesToDeletions } from './deletions.ts';
import { isRequiredKey, maySelectBase, selectsPatchedObject, selectsWithDeletedKeys } from './patch-selection.ts';

export interface DecisionWithWarnings {
  /** Absent if the rule does not select the object. */
  decision?: Decision;
  warnings: Reason[];
}

/** Decides what one rule does to an object or an annotation map in a file, which may be a patch and may delete keys. */
export function evaluateAsWritten(
  rule: CompiledRule,
  object: KubeObject,
  writtenForm: WrittenForm,
  options: EvaluationOptions,
): DecisionWithWarnings {
  const decision = decide(rule, object, writtenForm, options);
  const rowsReadLabels = rule.inputs?.pins?.some(({ field }) => field === 'labels');
  const warnings = rowsReadLabels && enclosingObject(object) === null ? [reason('map-has-no-labels', {})] : [];
  if (!writtenForm.isPatch) return { decision, warnings };
  if (decision?.result === 'planned') warnings.push(...warningsForEdit(rule, writtenForm, decision.changes));
  if (!decision) warnings.push(...warningsForLeftOutPatch(rule, object, writtenForm));
  else if (decision.result !== 'failed' && rule.edits.some(({ action }) => action === 'fail')) {
    // The patch was selected by a key that it deletes. A value that is computed from that key can come only from the base.
    warnings.push(reason('patch-not-selected', { hasKey: true }));
  }
  return { decision, warnings };
}

function decide(
  rule: CompiledRule,
  object: KubeObject,
  writtenForm: WrittenForm,
  options: EvaluationOptions,
): Decision | undefined {
  const { selection, nested } = rule;
  const { isPatch, deletedKeys } = writtenForm;
  // A nested rule evaluates each map by itself. An ordinary rule evaluates the object that is built from the patch.
  const selectsValues =
    isPatch && !nested ? selectsPatchedObject(selection, object, deletedKeys) : selection.matches(object);
  const ofValues = selectsValues ? applyRule(rule, object, options) : undefined;
  if (ofValues?.result === 'failed') return ofValues;

  const valueChanges = [...(ofValues?.changes ?? []), ...quotingChanges(rule, object, writtenForm, ofValues)];
  const deletionChanges = changesToDeletions(rule, object, deletedKeys).filter(
    (change) => !includesKey(valueChanges, change),
  );
  if (!ofValues && !selectsWithDeletedKeys(selection, object, deletedKeys)) {
    // Whether the base is edited depends on what it contains, so only the user knows if the new key must be deleted.
    const { source: key, key: newKey = '' } = deletionChanges.find(({ source }) => source) ?? {};
    if (key === undefined || !maySelectBase(selection, object, writtenForm, key)) return undefined;
    return failed(reason('patch-deletes-key', { key, newKey }));
  }

  const changes = [...valueChanges, ...deletionChanges];
  if (changes.length === 0) {
    // A nested rule finds every place where a key is written. To an ordinary rule, a deleted key is absent.
    return ofValues ?? (nested ? { result: rule.edits.length > 0 ? 'unchanged' : 'matched', changes } : undefined);
  }
  return (isPatch && whyPatchIsNotEdited(rule, object, writtenForm, changes)) || { result: 'planned', changes };
}

/** An unquoted `true` is matched as the string "true", but an edit that sets it to "true" still has to add the quotes. */
function quotingChanges(
  { edits, selection }: CompiledRule,
  object: KubeObject,
  { unquotedKeys }: WrittenForm,
  decision: Decision | undefined,
): Change[] {
  if (!decision || unquotedKeys.length === 0) return [];
  return computeWrites(object, edits, selection.field).writes.flatMap(({ change, edit }) =>
    change.from === change.to && !isRewrite(edit) && !isRemoval(edit) && includesKey(unquotedKeys, change)
      ? change
      : [],
  );
}

function whyPatchIsNotEdited(
  rule: CompiledRule,
  patch: KubeObject,
  writtenForm: WrittenForm,
  changes: Change[],
): Decision | undefined {
  const { conditions, filters, labelConditions } = rule.selection;
  const selectsEverything = conditions.length + filters.length + labelConditions.length === 0;
  if (selectsEverything && changes.every((change) => mayOverrideBase(rule, writtenForm, change))) {
    return skipped(reason('patch-needs-overwrite', {}));
  }
  const hidingChange = changes.find((change) => createsKeyFromParts(rule, writtenForm, change));
  if (hidingChange) return failed(reason('patch-lacks-value', { key: hidingChange.key }), changes);
  // With `annotations: null`, for example, the patch deletes a whole map above the changed key.
  const deletedMap = changes
    .map((change) => fieldKeyPath(patch.kind, change).slice(0, -1))
    .flatMap((path) => path.filter((_, depth) => getFieldByPath(patch, path.slice(0, depth + 1)) === null))[0];
  return deletedMap ? failed(reason('patch-deletes-map', { name: String(deletedMap) }), changes) : undefined;
}

/** A new list or JSON value in a patch replaces the base's whole value, so the base's items or members would be lost. */
function createsKeyFromParts({ edits }: CompiledRule, { deletedKeys }: WrittenForm, change: Change): boolean {
  const isNewKey = change.from === null && !includesKey(deletedKeys, change);
  return (
    isNewKey &&
    edits.some(({ action, field, key }) => action === 'edit-part' && field === change.field && key === change.key)
  );
}

/** Whether the change sets a key that the patch does not mention, and the user has not said that this is wanted. */
function mayOverrideBase(
  { overwrite, namesAnnotationMap }: CompiledRule,
  { deletedKeys }: WrittenForm,
  change: Change,
) {
  const isNewKey = change.from === null && !includesKey(deletedKeys, change);
  return isNewKey && !change.source && !overwrite && !namesAnnotationMap;
}

/** Warns if the effect of a rule's changes to a patch depends on what the patch's base contains. */
function warningsForEdit(rule: CompiledRule, writtenForm: WrittenForm, changes: Change[]): Reason[] {
  const sourceKeys = new Set(changes.map(({ source }) => source));
  const valueDependsOnBase = changes.some((change) =>
    change.to === null && !change.source
      ? !change.renamedTo && !sourceKeys.has(change.key)
      : mayOverrideBase(rule, writtenForm, change),
  );
  return valueDependsOnBase ? [reason('patch-depends-on-base', {})] : [];
}

/** A patch rarely repeats the labels, fields or values that select its base, so the base may be edited without it. */
function warningsForLeftOutPatch(
  { selection, edits, nested }: CompiledRule,
  patch: KubeObject,
  { deletedKeys }: WrittenForm,
): Reason[] {
  if (!nested) {
    const dependsOnBase = selectsPatchedObject(selection, patch, deletedKeys) === undefined;
    const isLeftOut = dependsOnBase && selection.labelConditions.length === 0 && selection.matches(patch);
    return isLeftOut ? [reason('patch-not-selected', { hasKey: false })] : [];
  }
  const annotations = readAnnotationsOrLabels(patch, 'annotations');
  const meetsKeyConditions = selection.conditions.every((condition) => conditionHolds(condition, annotations));
  const changes = computeWrites(patch, edits, 'annotations').writes.map(({ change }) => change);
  const wouldChange =
    changes.some(({ renamed, source = '' }) => meetsKeyConditions || (renamed && isRequiredKey(selection, source))) ||
    changesToDeletions({ selection, edits, nested }, patch, deletedKeys).some(({ key }) =>
      isRequiredKey(selection, key),
    );
  return wouldChange ? [reason('patch-not-selected', { hasKey: true })] : [];
}
