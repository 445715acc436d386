import type { KubeObject } from '../../model/object.ts';
import { RunError } from '../../util/errors.ts';
import type { ListTemplate } from '../output-options.ts';
import { type Comparison, type JsonPathAction, type JsonPathStep, parseJsonPathTemplate } from './parse.ts';
import { fieldsUsedBy, useField, withOnlyUsedFields } from './used-fields.ts';
import { asText, compareBytes, type GoValue, kindOf, toValue } from './values.ts';

type StepOf<Type> = Extract<JsonPathStep, { type: Type }>;

/** Returns what prints a List as `kubectl -o jsonpath` would, oddities included. */
export function compileJsonPathTemplate(text: string): ListTemplate {
  const actions = parseJsonPathTemplate(text);
  const usedInList = fieldsUsedBy(actions);
  const usedInItem = usedInList.isWhole ? usedInList : useField(usedInList, 'items');
  // Every object has these, so a trimmed object is still a KubeObject.
  const commonFields = ['apiVersion', 'kind', 'metadata'];
  for (const name of commonFields) useField(usedInItem, name);
  return {
    readsOnlyMetadata: !usedInItem.isWhole && usedInItem.fields.size === commonFields.length,
    trim: (object) => withOnlyUsedFields(object, usedInItem) as KubeObject,
    print: (list) => print(actions, toValue(withOnlyUsedFields(list, usedInList))),
  };
}

function print(actions: JsonPathAction[], current: GoValue): string {
  const texts = actions.map(({ path, body }) => {
    if (current === null && path.length === 0 && !body) return '<no value>';
    const found = follow(path, [current]);
    return body ? found.map((value) => print(body, value)).join('') : found.map(asText).join(' ');
  });
  return texts.join('');
}

function follow(path: JsonPathStep[], from: GoValue[]): GoValue[] {
  return path.reduce((values, step) => take(step, values), from);
}

function take(step: JsonPathStep, values: GoValue[]): GoValue[] {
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
      return slice(step, values);
    case 'union':
      return step.paths.flatMap((path) => follow(path, values));
    case 'filter':
      return values.flatMap((value) => asList(value, step.at).filter((item) => passes(step, item)));
  }
}

/** To Go, a string is a list of bytes. */
function childrenOf(value: GoValue): GoValue[] {
  if (typeof value === 'string') return Array.from(Buffer.from(value), BigInt);
  return typeof value === 'object' && value !== null ? [...value.values()] : [];
}

/** Only what has children counts. */
function descendantsOf(value: GoValue): GoValue[] {
  if (typeof value === 'string') return value === '' ? [] : [value];
  const children = childrenOf(value);
  return children.length === 0 ? [] : [value, ...children.flatMap(descendantsOf)];
}

function slice({ at, start, end, stride, isIndex }: StepOf<'slice'>, values: GoValue[]): GoValue[] {
  const slices: GoValue[][] = [];
  for (const value of values) {
    if (value === null) continue;
    const list = asList(value, at);
    const place = (index: number) => (index < 0 ? index + list.length : index);
    const from = place(start);
    const to = isIndex ? from + 1 : place(end ?? list.length);
    // At an empty slice, kubectl gives up the lists that follow.
    if (from === to) break;
    if (from < 0 || from > to || to > list.length) {
      fail(at, `${isIndex ? `index ${start}` : 'the slice'} is out of range for a list of ${list.length}`);
    }
    slices.push(list.slice(from, to).filter((_, index) => index % stride === 0));
  }
  return slices.flat();
}

function passes({ at, left, comparison }: StepOf<'filter'>, item: GoValue): boolean {
  if (!comparison) return exists(left, item);
  const single = (path: JsonPathStep[]) => {
    const found = follow(path, [item]);
    return found.length > 1 ? fail(at, `a filter compares one value, and found ${found.length}`) : found[0];
  };
  const first = single(left);
  const second = first === undefined ? undefined : single(comparison.right);
  return first !== undefined && second !== undefined && compare(first, comparison, second, at);
}

/** kubectl takes a path that fails for one that exists. */
function exists(path: JsonPathStep[], item: GoValue): boolean {
  try {
    return follow(path, [item]).length > 0;
  } catch (error) {
    if (error instanceof RunError) return true;
    throw error;
  }
}

function compare(left: GoValue, { operator }: Comparison, right: GoValue, at: number): boolean {
  const isEquality = operator === '==' || operator === '!=';
  if (typeof left !== typeof right || typeof left === 'object' || (typeof left === 'boolean' && !isEquality)) {
    fail(at, `${operator} cannot compare ${kindOf(left)} with ${kindOf(right)}`);
  }
  if (isEquality) return (left === right) === (operator === '==');
  if (left === right) return operator.endsWith('=');
  const isLess =
    typeof left === 'string' ? compareBytes(left, right as string) < 0 : (left as number) < (right as number);
  return isLess === operator.startsWith('<');
}

function asList(value: GoValue, at: number): GoValue[] {
  return Array.isArray(value) ? value : fail(at, `expected a list, but found ${kindOf(value)}`);
}

function fail(at: number, cause: string): never {
  throw new RunError(`-o jsonpath, at position ${at + 1}: ${cause}`);
}
