import type { KubeObject } from '../../model/object.ts';
import { RunError } from '../../util/errors.ts';
import type { JsonPathOutputTemplate } from '../output-options.ts';
import { type Comparison, type JsonPathAction, type JsonPathStep, parseJsonPathTemplate } from './parse.ts';
import { fieldsUsedBy, useField, withOnlyUsedFields } from './used-fields.ts';
import { compareBytes, describeGoType, formatGoValue, type GoValue, toGoValue } from './values.ts';

type JsonPathStepOfType<Type> = Extract<JsonPathStep, { type: Type }>;

/** Compiles a template that prints a List exactly as `kubectl -o jsonpath` does, even where kubectl is surprising. */
export function compileJsonPathTemplate(text: string): JsonPathOutputTemplate {
  const actions = parseJsonPathTemplate(text);
  const usedInList = fieldsUsedBy(actions);
  const usedInItem = usedInList.isWhole ? usedInList : useField(usedInList, 'items');
  // These fields are always kept, so that a trimmed object is still a KubeObject.
  const commonFields = ['apiVersion', 'kind', 'metadata'];
  for (const name of commonFields) useField(usedInItem, name);
  return {
    readsOnlyMetadata: !usedInItem.isWhole && usedInItem.fields.size === commonFields.length,
    trim: (object) => withOnlyUsedFields(object, usedInItem) as KubeObject,
    print: (list) => printActions(actions, toGoValue(withOnlyUsedFields(list, usedInList))),
  };
}

function printActions(actions: JsonPathAction[], current: GoValue): string {
  const texts = actions.map(({ path, body }) => {
    if (current === null && path.length === 0 && !body) return '<no value>';
    const found = followPath(path, [current]);
    return body ? found.map((value) => printActions(body, value)).join('') : found.map(formatGoValue).join(' ');
  });
  return texts.join('');
}

function followPath(path: JsonPathStep[], startValues: GoValue[]): GoValue[] {
  return path.reduce((values, step) => followStep(step, values), startValues);
}

function followStep(step: JsonPathStep, values: GoValue[]): GoValue[] {
  switch (step.type) {
    case 'literal':
      return typeof step.value === 'string' ? [step.value] : values.map(() => step.value);
    case 'field':
      return values.flatMap((value) =>
        value instanceof Map && value.has(step.name) ? [value.get(step.name) as GoValue] : [],
      );
    case 'children':
      return values.flatMap(childrenOf);
    case 'descendants':
      return values.flatMap(descendantsOf);
    case 'slice':
      return applySlice(step, values);
    case 'union':
      return step.paths.flatMap((path) => followPath(path, values));
    case 'filter':
      return values.flatMap((value) => asList(value, step.position).filter((item) => passesFilter(step, item)));
  }
}

/** In Go a string is a list of bytes, so kubectl's `*` gives the bytes of a string. */
function childrenOf(value: GoValue): GoValue[] {
  if (typeof value === 'string') return Array.from(Buffer.from(value), BigInt);
  return typeof value === 'object' && value !== null ? [...value.values()] : [];
}

/** As in kubectl, `..` finds only values that have children: maps, lists and strings that are not empty. */
function descendantsOf(value: GoValue): GoValue[] {
  if (typeof value === 'string') return value === '' ? [] : [value];
  const children = childrenOf(value);
  return children.length === 0 ? [] : [value, ...children.flatMap(descendantsOf)];
}

function applySlice(
  { position, start, end, stride, isIndex }: JsonPathStepOfType<'slice'>,
  values: GoValue[],
): GoValue[] {
  const slices: GoValue[][] = [];
  for (const value of values) {
    if (value === null) continue;
    const list = asList(value, position);
    const resolveIndex = (index: number) => (index < 0 ? index + list.length : index);
    const from = resolveIndex(start);
    const to = isIndex ? from + 1 : resolveIndex(end ?? list.length);
    // After one list gives an empty slice, kubectl ignores all the remaining lists.
    if (from === to) break;
    if (from < 0 || from > to || to > list.length) {
      fail(position, `${isIndex ? `index ${start}` : 'the slice'} is out of range for a list of ${list.length}`);
    }
    slices.push(list.slice(from, to).filter((_, index) => index % stride === 0));
  }
  return slices.flat();
}

function passesFilter({ position, left, comparison }: JsonPathStepOfType<'filter'>, item: GoValue): boolean {
  if (!comparison) return pathExists(left, item);
  const findSingleValue = (path: JsonPathStep[]) => {
    const found = followPath(path, [item]);
    return found.length > 1 ? fail(position, `a filter compares one value, and found ${found.length}`) : found[0];
  };
  const first = findSingleValue(left);
  const second = first === undefined ? undefined : findSingleValue(comparison.right);
  return first !== undefined && second !== undefined && compare(first, comparison, second, position);
}

/** In a filter, kubectl treats a path that causes an error as a path that exists. */
function pathExists(path: JsonPathStep[], item: GoValue): boolean {
  try {
    return followPath(path, [item]).length > 0;
  } catch (error) {
    if (error instanceof RunError) return true;
    throw error;
  }
}

function compare(left: GoValue, { operator }: Comparison, right: GoValue, position: number): boolean {
  const isEquality = operator === '==' || operator === '!=';
  if (typeof left !== typeof right || typeof left === 'object' || (typeof left === 'boolean' && !isEquality)) {
    fail(position, `${operator} cannot compare ${describeGoType(left)} with ${describeGoType(right)}`);
  }
  if (isEquality) return (left === right) === (operator === '==');
  if (left === right) return operator.endsWith('=');
  const isLess =
    typeof left === 'string' ? compareBytes(left, right as string) < 0 : (left as number) < (right as number);
  return isLess === operator.startsWith('<');
}

function asList(value: GoValue, position: number): GoValue[] {
  return Array.isArray(value) ? value : fail(position, `expected a list, but found ${describeGoType(value)}`);
}

function fail(position: number, problem: string): never {
  throw new RunError(`-o jsonpath, at position ${position + 1}: ${problem}`);
}
