import { type Field, readField } from '../../model/field.ts';
import { isPrefixPattern } from '../../model/keys.ts';
import { getPath, isRecord, type KubeObject } from '../../model/object.ts';
import { conditionHolds, type KeyCondition } from '../../select/match.ts';
import type { Selection } from '../../select/selection.ts';
import { evaluateFilter } from '../../select/where/evaluate.ts';
import { type Filter, isPath, type Operand } from '../../select/where/syntax.ts';

/** `undefined` where it depends on the base. */
type Answer = boolean | undefined;

/** Whether the object that a patch builds is selected. `patch` has its deletions, and `kept` is without them. */
export function selectsPatched(selection: Selection, patch: KubeObject, kept: KubeObject): Answer {
  const meets = (field: Field) => (condition: KeyCondition) => {
    const answer = conditionHolds(condition, readField(kept, field));
    const isFound = answer !== condition.negated;
    const isStated = !isPrefixPattern(condition.pattern) && Object.hasOwn(readField(patch, field), condition.pattern);
    return isFound || isStated ? answer : undefined;
  };
  return all([
    ...selection.conditions.map(meets(selection.field)),
    ...selection.labelConditions.map(meets('labels')),
    ...selection.filters.map((filter) => passes(filter, patch, kept)),
  ]);
}

function passes(filter: Filter, patch: KubeObject, kept: KubeObject): Answer {
  const inner = (operand: Filter) => passes(operand, patch, kept);
  switch (filter.type) {
    case 'and':
      return all(filter.operands.map(inner));
    case 'or':
      return not(all(filter.operands.map(inner).map(not)));
    case 'not':
      return not(inner(filter.operand));
    default: {
      if (filter.type === 'regex' && filter.negated && !isSettled(filter.path, patch)) {
        // The base may add a value that matches.
        return evaluateFilter({ ...filter, negated: false }, kept) ? false : undefined;
      }
      if (evaluateFilter(filter, kept)) return true;
      const operands = filter.type === 'compare' ? [filter.left, filter.right] : [filter.path];
      return operands.every((operand) => isSettled(operand, patch)) ? false : undefined;
    }
  }
}

/** The base may add to a map or a list, but not to a scalar. */
function isSettled(operand: Operand, patch: KubeObject): boolean {
  if (!isPath(operand)) return true;
  const value = operand.reduce(
    (parent: unknown, step) => (step.type === 'key' ? getPath(parent, [step.key]) : undefined),
    patch,
  );
  return value !== undefined && !isRecord(value) && !Array.isArray(value);
}

function all(answers: Answer[]): Answer {
  if (answers.includes(false)) return false;
  return answers.includes(undefined) ? undefined : true;
}

function not(answer: Answer): Answer {
  return answer === undefined ? undefined : !answer;
}
