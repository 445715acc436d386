import { type Field, readAnnotationsOrLabels } from '../../model/field.ts';
import { isPrefixPattern } from '../../model/keys.ts';
import { getFieldByPath, isRecord, type KubeObject } from '../../model/object.ts';
import { conditionHolds, type KeyCondition } from '../../select/match.ts';
import type { Selection } from '../../select/selection.ts';
import { evaluateFilter } from '../../select/where/evaluate.ts';
import { type FilterOperand, isFieldPath, type WhereFilter } from '../../select/where/syntax.ts';

/** `undefined` means that the patch alone does not decide the answer, because it depends on the patch's base. */
type BooleanOrUnknown = boolean | undefined;

/** Whether the selection would match the object that kustomize builds from this patch and its base. */
export function selectsPatchedObject(
  selection: Selection,
  patch: KubeObject,
  patchWithoutDeletions: KubeObject,
): BooleanOrUnknown {
  function meetsCondition(condition: KeyCondition, field: Field): BooleanOrUnknown {
    const holds = conditionHolds(condition, readAnnotationsOrLabels(patchWithoutDeletions, field));
    const hasMatchingKey = holds !== condition.negated;
    const setsOrDeletesKey =
      !isPrefixPattern(condition.pattern) && Object.hasOwn(readAnnotationsOrLabels(patch, field), condition.pattern);
    return hasMatchingKey || setsOrDeletesKey ? holds : undefined;
  }
  return allTrue([
    ...selection.conditions.map((condition) => meetsCondition(condition, selection.field)),
    ...selection.labelConditions.map((condition) => meetsCondition(condition, 'labels')),
    ...selection.filters.map((filter) => passesFilter(filter, patch, patchWithoutDeletions)),
  ]);
}

function passesFilter(filter: WhereFilter, patch: KubeObject, patchWithoutDeletions: KubeObject): BooleanOrUnknown {
  const passesOperand = (operand: WhereFilter) => passesFilter(operand, patch, patchWithoutDeletions);
  switch (filter.type) {
    case 'and':
      return allTrue(filter.operands.map(passesOperand));
    case 'or':
      return negate(allTrue(filter.operands.map(passesOperand).map(negate)));
    case 'not':
      return negate(passesOperand(filter.operand));
    default: {
      if (filter.type === 'regex' && filter.negated && !isIndependentOfBase(filter.path, patch)) {
        // Even if no value in the patch matches the regular expression, a value in the base may match it.
        return evaluateFilter({ ...filter, negated: false }, patchWithoutDeletions) ? false : undefined;
      }
      if (evaluateFilter(filter, patchWithoutDeletions)) return true;
      const operands = filter.type === 'compare' ? [filter.left, filter.right] : [filter.path];
      return operands.every((operand) => isIndependentOfBase(operand, patch)) ? false : undefined;
    }
  }
}

/** A scalar in a patch replaces the base's value. A map or a list is merged with the base's, so it depends on the base. */
function isIndependentOfBase(operand: FilterOperand, patch: KubeObject): boolean {
  if (!isFieldPath(operand)) return true;
  const value = operand.reduce(
    (parent: unknown, segment) => (segment.type === 'key' ? getFieldByPath(parent, [segment.key]) : undefined),
    patch,
  );
  return value !== undefined && !isRecord(value) && !Array.isArray(value);
}

function allTrue(answers: BooleanOrUnknown[]): BooleanOrUnknown {
  if (answers.includes(false)) return false;
  return answers.includes(undefined) ? undefined : true;
}

function negate(answer: BooleanOrUnknown): BooleanOrUnknown {
  return answer === undefined ? undefined : !answer;
}
