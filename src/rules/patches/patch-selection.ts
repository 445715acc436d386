import { isDeepStrictEqual } from 'node:util';
import { isPlaceholder } from '../../model/annotation-maps/placeholder.ts';
import { fieldKeyPath } from '../../model/change.ts';
import { type Field, type FieldKey, readAnnotationsOrLabels } from '../../model/field.ts';
import { getFieldByPath, isRecord, type KubeObject, valueOfKey } from '../../model/object.ts';
import { includesKey, type WrittenForm } from '../../model/written-form.ts';
import { conditionHolds, conditionNamesKey, type KeyCondition } from '../../select/match.ts';
import { assembleSelection, type Selection } from '../../select/selection.ts';
import { evaluateFilter } from '../../select/where/evaluate.ts';
import { type FilterOperand, isFieldPath, type WhereFilter } from '../../select/where/syntax.ts';

/** `undefined` means that the patch alone does not decide the answer, because it depends on the patch's base. */
type BooleanOrUnknown = boolean | undefined;

/** Whether the selection would match the object that kustomize builds from this patch and its base. */
export function selectsPatchedObject(
  selection: Selection,
  patch: KubeObject,
  deletedKeys: FieldKey[],
): BooleanOrUnknown {
  function meetsCondition(condition: KeyCondition, field: Field): BooleanOrUnknown {
    const values = readAnnotationsOrLabels(patch, field);
    const holds = conditionHolds(condition, values, patch);
    const key = condition.pattern;
    const setsOrDeletesKey = valueOfKey(values, key) !== null || includesKey(deletedKeys, { field, key });
    return holds !== condition.negated || setsOrDeletesKey ? holds : undefined;
  }

  function passesFilter(filter: WhereFilter): BooleanOrUnknown {
    switch (filter.type) {
      case 'and':
        return allTrue(filter.operands.map(passesFilter));
      case 'or':
        return negate(allTrue(filter.operands.map(passesFilter).map(negate)));
      case 'not':
        return negate(passesFilter(filter.operand));
      default: {
        if (filter.type === 'regex' && filter.negated && !isIndependentOfBase(filter.path)) {
          // Even if no value in the patch matches the regular expression, a value in the base may match it.
          return evaluateFilter({ ...filter, negated: false }, patch) ? false : undefined;
        }
        if (evaluateFilter(filter, patch)) return true;
        const operands = filter.type === 'compare' ? [filter.left, filter.right] : [filter.path];
        return operands.every(isIndependentOfBase) ? false : undefined;
      }
    }
  }

  /** A scalar or a deletion in a patch replaces the base's value. A map or a list is merged with the base's. */
  function isIndependentOfBase(operand: FilterOperand): boolean {
    if (!isFieldPath(operand)) return true;
    const path = operand.flatMap((segment) => (segment.type === 'key' ? segment.key : []));
    if (path.length < operand.length) return false;
    if (deletedKeys.some((deleted) => isDeepStrictEqual(fieldKeyPath(patch.kind, deleted), path))) return true;
    const value = getFieldByPath(patch, path);
    return value !== undefined && !isRecord(value) && !Array.isArray(value);
  }

  return allTrue([
    ...selection.conditions.map((condition) => meetsCondition(condition, selection.field)),
    ...selection.labelConditions.map((condition) => meetsCondition(condition, 'labels')),
    ...selection.filters.map(passesFilter),
  ]);
}

/** Whether the selection matches if each deleted key counts as present, with a value that is not known. */
export function selectsWithDeletedKeys(selection: Selection, object: KubeObject, deletedKeys: FieldKey[]): boolean {
  const keys = deletedKeys.filter(({ field }) => field === selection.field);
  const values = readAnnotationsOrLabels(object, selection.field);
  const meetsCondition = (condition: KeyCondition) => {
    const namesDeletedKey = keys.some(({ key }) => conditionNamesKey(condition, key));
    return namesDeletedKey && condition.acceptsAnyValue
      ? !condition.negated
      : conditionHolds(condition, values, object);
  };
  return (
    deletedKeys.length > 0 &&
    selection.conditions.every(meetsCondition) &&
    matchesWithoutKeyConditions(selection, object)
  );
}

/** Whether the selection may match the base from which this patch, or these Helm values, delete `deletedKey`. */
export function maySelectBase(
  selection: Selection,
  object: KubeObject,
  { isPatch }: WrittenForm,
  deletedKey: string,
): boolean {
  // The base may match by the same keys that the patch deletes, so the deletions are left out.
  if (isPatch && !isPlaceholder(object)) return selectsPatchedObject(selection, object, []) !== false;
  return isRequiredKey(selection, deletedKey) && matchesWithoutKeyConditions(selection, object);
}

export function isRequiredKey({ conditions }: Selection, key: string): boolean {
  return conditions.some((condition) => !condition.negated && conditionNamesKey(condition, key));
}

function matchesWithoutKeyConditions(selection: Selection, object: KubeObject): boolean {
  return assembleSelection({ ...selection, spec: { ...selection.spec, mapped: [] }, conditions: [] }).matches(object);
}

function allTrue(answers: BooleanOrUnknown[]): BooleanOrUnknown {
  if (answers.includes(false)) return false;
  return answers.includes(undefined) ? undefined : true;
}

function negate(answer: BooleanOrUnknown): BooleanOrUnknown {
  return answer === undefined ? undefined : !answer;
}
