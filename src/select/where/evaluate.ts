import { JSONPath } from 'jsonpath-plus';
import { LAST_APPLIED } from '../../model/keys.ts';
import { getFieldByPath, isRecord } from '../../model/object.ts';
import { compareText } from '../../text/wording.ts';
import { type ComparisonOperator, type FilterOperand, isFieldPath, type PathStep, type WhereFilter } from './syntax.ts';

export function evaluateFilter(filter: WhereFilter, value: unknown): boolean {
  switch (filter.type) {
    case 'and':
      return filter.operands.every((operand) => evaluateFilter(operand, value));
    case 'or':
      return filter.operands.some((operand) => evaluateFilter(operand, value));
    case 'not':
      return !evaluateFilter(filter.operand, value);
    case 'exists':
      return readPath(filter.path, value).length > 0;
    case 'regex': {
      const found = readPath(filter.path, value).filter(isScalar);
      return found.length > 0 && found.some((scalar) => filter.test(String(scalar))) !== filter.negated;
    }
    case 'compare': {
      const rightValues = readPath(filter.right, value).filter(isScalar);
      const leftValues = readPath(filter.left, value).filter(isScalar);
      return leftValues.some((left) =>
        rightValues.some((right) => operatorTests[filter.operator](compareScalars(left, right))),
      );
    }
  }
}

type Scalar = string | number | bigint | boolean;

/** Each test takes the result of `compareScalars`, where NaN means that the values differ but neither is greater. */
const operatorTests: Record<ComparisonOperator, (order: number) => boolean> = {
  '==': (order) => order === 0,
  '!=': (order) => order !== 0,
  '<': (order) => order < 0,
  '<=': (order) => order <= 0,
  '>': (order) => order > 0,
  '>=': (order) => order >= 0,
};

function compareScalars(left: Scalar, right: Scalar): number {
  if (typeof left === 'boolean' || typeof right === 'boolean') return String(left) === String(right) ? 0 : Number.NaN;
  if (typeof left === 'string' && typeof right === 'string') return compareText(left, right);
  return toNumber(left) - toNumber(right);
}

function toNumber(value: string | number | bigint): number {
  return typeof value !== 'string' || /^[-+]?\d+(\.\d+)?$/.test(value) ? Number(value) : Number.NaN;
}

function isScalar(value: unknown): value is Scalar {
  return typeof value !== 'object';
}

/** Returns every value that a path finds below `root`. For a literal, it returns the literal itself. */
export function readPath(operand: FilterOperand, root: unknown): unknown[] {
  if (!isFieldPath(operand)) return [operand];
  return operand.reduce((values, step) => values.flatMap((value) => followStep(step, value)), [root]);
}

function followStep(step: PathStep, value: unknown): unknown[] {
  switch (step.type) {
    case 'key': {
      // jsonpath-plus is not used for keys. It finds `length` on strings and arrays, and reads `~` and `,` as
      // operators.
      const direct = getFieldByPath(value, [step.key]);
      const found = direct === undefined && step.splitAtDots ? getFieldByPath(value, step.splitAtDots) : direct;
      return found === undefined ? [] : [found];
    }
    case 'items':
      return Array.isArray(value) ? queryJsonPath(`$[${step.subscript}]`, value) : [];
    case 'children':
      return childrenOf(value);
    case 'descendants':
      return [value, ...queryJsonPath('$..*', value)];
    case 'filter':
      return childrenOf(value).filter((child) => evaluateFilter(step.filter, child));
  }
}

function childrenOf(value: unknown): unknown[] {
  if (!isRecord(value)) return queryJsonPath('$[*]', value);
  // A wildcard never matches the last-applied annotation, which holds a copy of the whole object.
  const { [LAST_APPLIED]: _lastApplied, ...others } = value;
  return queryJsonPath('$[*]', others);
}

/** A user's text never runs as code here: this program builds `path`, and the library's `eval` option is off. */
function queryJsonPath(path: string, json: unknown): unknown[] {
  return typeof json === 'object' && json !== null ? (JSONPath({ path, json, eval: false }) as unknown[]) : [];
}
