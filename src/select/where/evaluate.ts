import { JSONPath } from 'jsonpath-plus';
import { LAST_APPLIED } from '../../model/keys.ts';
import { getPath, isRecord } from '../../model/object.ts';
import { compareText } from '../../text/wording.ts';
import { type Filter, isPath, type Operand, type Operator, type PathStep } from './syntax.ts';

export function evaluateFilter(filter: Filter, value: unknown): boolean {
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
      return found.length > 0 && found.some((one) => filter.test(String(one))) !== filter.negated;
    }
    case 'compare': {
      const rights = readPath(filter.right, value).filter(isScalar);
      const lefts = readPath(filter.left, value).filter(isScalar);
      return lefts.some((left) => rights.some((right) => satisfies[filter.operator](order(left, right))));
    }
  }
}

type Scalar = string | number | bigint | boolean;

/** An order of NaN means "different, but neither is greater". */
const satisfies: Record<Operator, (order: number) => boolean> = {
  '==': (order) => order === 0,
  '!=': (order) => order !== 0,
  '<': (order) => order < 0,
  '<=': (order) => order <= 0,
  '>': (order) => order > 0,
  '>=': (order) => order >= 0,
};

function order(left: Scalar, right: Scalar): number {
  if (typeof left === 'boolean' || typeof right === 'boolean') return String(left) === String(right) ? 0 : Number.NaN;
  if (typeof left === 'string' && typeof right === 'string') return compareText(left, right);
  return spelledNumber(left) - spelledNumber(right);
}

function spelledNumber(value: string | number | bigint): number {
  return typeof value !== 'string' || /^[-+]?\d+(\.\d+)?$/.test(value) ? Number(value) : Number.NaN;
}

function isScalar(value: unknown): value is Scalar {
  return typeof value !== 'object';
}

export function readPath(operand: Operand, root: unknown): unknown[] {
  if (!isPath(operand)) return [operand];
  return operand.reduce((values, step) => values.flatMap((value) => follow(step, value)), [root]);
}

function follow(step: PathStep, value: unknown): unknown[] {
  switch (step.type) {
    case 'key': {
      // Not through jsonpath-plus, which would read `length` off strings and arrays, and `~` or `,` as operators.
      const direct = getPath(value, [step.key]);
      const found = direct === undefined && step.nested ? getPath(value, step.nested) : direct;
      return found === undefined ? [] : [found];
    }
    case 'items':
      return Array.isArray(value) ? query(`$[${step.subscript}]`, value) : [];
    case 'children':
      return children(value);
    case 'descendants':
      return [value, ...query('$..*', value)];
    case 'filter':
      return children(value).filter((child) => evaluateFilter(step.filter, child));
  }
}

function children(value: unknown): unknown[] {
  if (!isRecord(value)) return query('$[*]', value);
  const { [LAST_APPLIED]: _neverCoveredByAWildcard, ...others } = value;
  return query('$[*]', others);
}

/** The paths given here are built by this program, and evaluation is off. */
function query(path: string, json: unknown): unknown[] {
  return typeof json === 'object' && json !== null ? (JSONPath({ path, json, eval: false }) as unknown[]) : [];
}
