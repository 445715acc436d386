import { type Change, currentValue } from '../../model/change.ts';
import type { RuleResult } from '../../model/decision.ts';
import type { Diagnostic } from '../../model/diagnostics/diagnostic.ts';
import { type Field, type FieldKey, labelsFieldFor, mapFields, readAnnotationsOrLabels } from '../../model/field.ts';
import type { KubeObject, ObjectRef } from '../../model/object.ts';
import type { ObjectResult } from '../../model/object-result.ts';
import { type Selection, selectedAnnotations } from '../../select/selection.ts';
import { displayPath } from '../repository.ts';
import type { ObjectTrace } from './layer.ts';

/** The selection of each rule, by the rule's position. */
type Selections = Selection[];

/** The keys whose lines `resultWithLines` asks for. */
export function keysOfResult(result: ObjectResult, object: KubeObject, selections: Selections): FieldKey[] {
  const ofRules = result.ruleResults.flatMap((rule) => mainKeyOfRule(rule, object, selections) ?? []);
  return [...result.changes, ...ofRules];
}

/** The object, each change and each rule get their own place, because each key may be written in another file. */
export function resultWithLines(
  result: ObjectResult,
  object: KubeObject,
  trace: ObjectTrace,
  selections: Selections,
): ObjectResult {
  const keys = result.ruleResults.map((rule) => mainKeyOfRule(rule, object, selections));
  return {
    ...result,
    ref: { ...result.ref, ...locationOf(trace, mainChange(result.changes) ?? keys.find((key) => key)) },
    changes: result.changes.map((change) => ({ ...change, ...locationOf(trace, change) })),
    ruleResults: result.ruleResults.map((rule, index) => ({ ...rule, location: locationOf(trace, keys[index]) })),
  };
}

/** The key that a diagnostic is about. Most do not say which field it is in, so this takes the first field that has it. */
export function keyOfDiagnostic({ details }: Diagnostic, ref: ObjectRef, object: KubeObject): FieldKey | undefined {
  const { key, field } = details as { key?: unknown; field?: unknown };
  if (typeof key !== 'string') return undefined;
  const hasKey = (field: Field) => currentValue(object, { field, key }) !== null;
  const named = mapFields.find((name) => name === field) ?? (ref.path as Field | undefined);
  return { field: named ?? mapFields.find(hasKey) ?? 'annotations', key };
}

export function locationOf(trace: ObjectTrace, key: FieldKey | undefined): { file: string; line: number } | undefined {
  const found = trace.lineOf(key);
  return found && { file: displayPath(found.file), line: found.line };
}

/** A key that exists is preferred, because it has a line. */
function mainChange(changes: Change[]): Change | undefined {
  return changes.find(({ from }) => from !== null) ?? changes[0];
}

/** The key that a rule changes, or else one that selected the object. If the object has none of them, one that it lacks. */
function mainKeyOfRule(
  { rule, map, changes, selectedAnnotations: selectedInMap }: RuleResult,
  object: KubeObject,
  selections: Selections,
): FieldKey | undefined {
  const selection = selections[rule];
  if (changes.length > 0 || !selection) return mainChange(changes);
  const field = map ?? selection.field;
  const labelsField = labelsFieldFor(selection.field);
  const labels = readAnnotationsOrLabels(object, labelsField);
  const keysIn = (field: Field, keys: string[]) => keys.map((key) => ({ field, key }));
  return [
    ...keysIn(field, Object.keys(selectedInMap ?? selectedAnnotations(selection, object))),
    ...keysIn(field, selection.selectedKeys),
    ...keysIn(
      labelsField,
      selection.labelConditions.map(({ pattern }) => pattern).filter((key) => Object.hasOwn(labels, key)),
    ),
  ][0];
}
