import { tryParseJson } from '../../formats/json.ts';
import type { ValuePath } from '../value-path.ts';

const PLAIN_NAME = /^[\w-]+$/;
const SEGMENT = /\.([\w-]+)|\[(\d+|"(?:[^"\\]|\\.)*")\]/gy;

/** For example `.spec.templates[0]["a.b"].annotations`. Records, sheets, plans and journals name a map in this way. */
export function describeValuePath(path: ValuePath): string {
  return path
    .map((name) => (typeof name === 'string' && PLAIN_NAME.test(name) ? `.${name}` : `[${JSON.stringify(name)}]`))
    .join('');
}

/** The reverse of `describeValuePath`. It stops at the first character that is not part of a path. */
export function parseValuePath(text: string): ValuePath {
  return [...text.matchAll(SEGMENT)].map(
    ([, name, inBrackets = '']) => name ?? ((tryParseJson(inBrackets) ?? '') as string | number),
  );
}

/** The start of the path, up to its first list. A merge patch can only replace a list as a whole. */
export function pathOfFirstList(path: ValuePath): string[] | undefined {
  const firstIndex = path.findIndex((segment) => typeof segment === 'number');
  return firstIndex < 0 ? undefined : (path.slice(0, firstIndex) as string[]);
}
