import { keyProblem } from '../../model/keys.ts';
import { parseString } from './parse-literal.ts';
import type { Scanner } from './scanner.ts';
import type { FieldPath, Filter, PathStep } from './syntax.ts';

const FIELD = /(?:\\[./-]|[\p{L}\p{N}_/:$-])+/uy;
const DOTTED_KEY = /(?:\\[./-]|[\p{L}\p{N}_/:$-]|\.(?=[\p{L}\p{N}_]))+/uy;

/** The names of maps of annotations or labels, such as `podAnnotations`, `matchLabels` and `nodeSelector`. */
const MAP_OF_KEYS = /(annotations|labels|selector)$/i;

/** Parses the steps after `@`. */
export function parsePath(scanner: Scanner, parseFilter: () => Filter): FieldPath {
  const path: FieldPath = [];
  while (scanner.take(/(?=[.[])/y)) {
    const start = scanner.position;
    const descends = scanner.take(/\.\./y);
    if (descends) path.push({ type: 'descendants' });
    else scanner.take(/\./y);

    const map = stringMapAt(path);
    const step = scanner.take(/\[/y) ? parseSubscript(scanner, parseFilter) : parseField(scanner, map !== undefined);
    if (scanner.rest.startsWith('(')) scanner.fail('a filter cannot call functions', 'Use a comparison or =~ /…/.');
    // A key that no object can have would select nothing, in silence.
    if (hasWildcardInKey(path, step)) refuseWildcard(scanner, start + 1);
    if (map && step.type === 'key' && isKey(path.at(-2), 'metadata')) {
      const problem = keyProblem(step.key, map);
      if (problem) scanner.fail(problem, undefined, start + 1);
    }
    path.push(step);
  }
  return path;
}

/** In other maps a `*` can be part of a real key, as in `.spec.hosts['*.example.com']`. */
function hasWildcardInKey(path: FieldPath, step: PathStep): boolean {
  if (step.type !== 'key' || !step.key.includes('*')) return false;
  const parent = path.findLast(({ type }) => type !== 'descendants');
  if (parent?.type === 'key' && MAP_OF_KEYS.test(parent.key)) return true;
  // Quotes may hold several steps, as in ['metadata.annotations.old*'].
  return /(^|\.)(annotations|labels)\..*\*/.test(step.key);
}

function refuseWildcard(scanner: Scanner, position?: number): never {
  return scanner.fail(
    'a key in a path cannot have a wildcard',
    "Type the whole key. To select annotations by a prefix, use --match 'PREFIX*', with --pod-template or --nested for those below spec.",
    position,
  );
}

function stringMapAt(path: FieldPath): 'annotation' | 'label' | undefined {
  if (isKey(path.at(-1), 'annotations')) return 'annotation';
  return isKey(path.at(-1), 'labels') ? 'label' : undefined;
}

function isKey(step: PathStep | undefined, key: string): boolean {
  return step?.type === 'key' && step.key === key;
}

function parseField(scanner: Scanner, takesDots: boolean): PathStep {
  if (scanner.take(/\*/y)) return { type: 'children' };
  const name = scanner.take(takesDots ? DOTTED_KEY : FIELD)?.[0] ?? scanner.unexpected('a field name');
  if (/^\.?\*/.test(scanner.rest) && takesDots) refuseWildcard(scanner);
  const unescaped = (text: string) => text.replaceAll('\\', '');
  return { type: 'key', key: unescaped(name), nested: name.split(/(?<!\\)\./).map(unescaped) };
}

function parseSubscript(scanner: Scanner, parseFilter: () => Filter): PathStep {
  const step = parseSubscriptBody(scanner, parseFilter);
  scanner.expect(/\]/y, ']');
  return step;
}

function parseSubscriptBody(scanner: Scanner, parseFilter: () => Filter): PathStep {
  if (scanner.token(/\*/y)) return { type: 'children' };
  if (scanner.token(/\?\s*\(/y)) {
    const filter = parseFilter();
    scanner.expect(/\)/y, 'an operator or )');
    return { type: 'filter', filter };
  }
  const key = parseString(scanner, true);
  if (key !== undefined) return { type: 'key', key, nested: key.split('.') };

  const items = scanner.token(/(?:-?\d+)?:(?:-?\d+)?(?::[1-9]\d*)?|-\d+|\d+(?:\s*,\s*\d+)*/y)?.[0];
  if (items === undefined) return scanner.unexpected('*, an index, a quoted key or ?(…)');
  const subscript = items.replace(/\s/g, '').replace(/\d+/g, (digits) => String(Number(digits)));
  // jsonpath-plus counts from the end only in a slice.
  const fromEnd = /^-\d+$/.test(subscript) ? `${subscript}:${Number(subscript) + 1 || ''}` : undefined;
  return { type: 'items', subscript: fromEnd ?? subscript };
}
