import { readStoredPathAgain } from '../../edit/template.ts';
import { mapAsObject } from '../../model/annotation-maps/object-maps.ts';
import { type Change, currentValue, objectAfterChanges, recordKeyValue } from '../../model/change.ts';
import type { PatchDetails } from '../../model/decision.ts';
import { type Reason, reason } from '../../model/diagnostics/diagnostic.ts';
import { isNestedField } from '../../model/field.ts';
import type { KubeObject } from '../../model/object.ts';
import { holdsSecretData, REDACTED } from '../../model/secrets.ts';
import { fieldHoldsSecretData } from '../../model/spec.ts';
import type { KeyValue } from '../../model/typed-value.ts';
import type { StoredEdit } from './stored-edit.ts';

/** Finds the first key that no longer has the value which the stored edit expects. */
export function findValueDrift(
  object: KubeObject,
  changes: Change[],
  requires: PatchDetails['requires'] = [],
): Reason | undefined {
  const expectedValues = [...changes.map(({ field, key, from }) => ({ field, key, value: from })), ...requires];
  const drifted = expectedValues.find((expected) => currentValue(object, expected) !== expected.value);
  if (!drifted) return undefined;
  const { field, key, value } = drifted;
  const isSecret =
    field === 'spec'
      ? fieldHoldsSecretData(object, key)
      : holdsSecretData(isNestedField(field) ? mapAsObject(object, field) : object, key);
  const redact = (text: KeyValue) => (isSecret && text !== null ? REDACTED : text);
  const current = redact(currentValue(object, drifted));
  return reason('value-drifted', { field, key, current, recorded: redact(value), isSecret });
}

/** Finds the first path that a template read and that has another value now. */
export function findTemplateInputDrift(edit: StoredEdit, original: KubeObject): Reason | undefined {
  for (const { ruleResult, object } of objectBeforeEachRule(edit, original)) {
    for (const read of ruleResult.reads ?? []) {
      const readAgain = readStoredPathAgain(read, object);
      if (readAgain?.value === read.value && readAgain.valueCount === read.valueCount) continue;
      const current = readAgain && readAgain.valueCount !== 0 ? readAgain.value : null;
      return reason('template-input-drifted', { path: read.path, current, recorded: read.value });
    }
  }
  return undefined;
}

/** Whether each rule that changed the object still selects it, and would use the same table row. */
export function isStillSelected(edit: StoredEdit, original: KubeObject): boolean {
  for (const { ruleResult, selection, object } of objectBeforeEachRule(edit, original)) {
    const { changes, pins = [], map = 'annotations' } = ruleResult;
    if (changes.length === 0) continue;
    if (!selection?.matches(mapAsObject(object, map))) return false;
    if (pins.some((recorded) => recordKeyValue(object, recorded).value !== recorded.value)) return false;
  }
  return true;
}

/** Each rule saw the object with the changes of the rules before it. */
function* objectBeforeEachRule({ ruleResults, selections }: StoredEdit, original: KubeObject) {
  let object = original;
  for (const [index, ruleResult] of ruleResults.entries()) {
    yield { ruleResult, selection: selections[index], object };
    // A nested rule has one result for each map, and it saw the same object for all of them.
    const { rule } = ruleResult;
    if ((ruleResults[index + 1]?.rule ?? rule) === rule) continue;
    object = objectAfterChanges(
      object,
      ruleResults.flatMap((other) => (other.rule === rule ? other.changes : [])),
    );
  }
}
