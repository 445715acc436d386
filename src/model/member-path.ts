import { tryParseJson } from '../formats/json.ts';
import { quoted } from '../text/wording.ts';
import { UsageError } from '../util/errors.ts';

/** The way to one member of a JSON value: a name for each object, and an index for each array. */
export type MemberPath = (string | number)[];

const NAME = /[\p{L}\p{N}_$@/-]+/u.source;
const PLAIN_NAME = new RegExp(`^${NAME}$`, 'u');
const STEP = new RegExp(String.raw`^(?:\.(${NAME})|\.?\[(?:(0|[1-9]\d{0,8})|'([^']*)'|("(?:[^"\\]|\\.)*"))\])`, 'u');
/** What may follow a path: an operator, or nothing. */
const END_OF_PATH = /^(?:$|:=|!?[=~]|\s)/;

/**
 * Reads `KEY:PATH` from the start of the text, and returns what follows it as `rest`. The key is not checked. Returns
 * nothing if no `:` follows the key. No key has a `:`, so one in a value, as in `url=http://a`, is never taken for a path.
 */
export function takeKeyAndPath(
  text: string,
  inputName: string,
): { key: string; path: MemberPath; rest: string } | undefined {
  const key = /^[^:=~\s]*(?=:(?!=))/.exec(text)?.[0];
  if (key === undefined) return undefined;
  const path: MemberPath = [];
  let rest = text.slice(key.length + 1);
  for (let match = STEP.exec(rest); match; match = STEP.exec(rest)) {
    const [step, name, index, inSingleQuotes, inDoubleQuotes = ''] = match;
    const parsed = index === undefined ? (name ?? inSingleQuotes ?? tryParseJson(inDoubleQuotes)) : Number(index);
    if (parsed === undefined) break;
    path.push(parsed as string | number);
    rest = rest.slice(step.length);
  }
  if (path.length > 0 && END_OF_PATH.test(rest)) return { key, path, rest };
  throw invalidPath(text, rest, inputName);
}

/** Parses a text that is `KEY` or `KEY:PATH` and nothing else. The key is not checked. */
export function parseKeyAndPath(text: string, inputName: string): { key: string; path?: MemberPath } {
  const member = takeKeyAndPath(text, inputName);
  if (member?.rest) throw invalidPath(text, member.rest, inputName);
  return member ? { key: member.key, path: member.path } : { key: text };
}

function invalidPath(text: string, rest: string, inputName: string): UsageError {
  return new UsageError(
    `${inputName} ${quoted(text)}: the JSON path after ':' ${rest === '' ? 'is empty' : `is not valid at ${quoted(rest)}`}`,
    `A path names one member, with no wildcard or filter, as in config:.retry.timeout, logs:[0].service or config:["a.b"].`,
  );
}

/** Writes a path so that `takeKeyAndPath` reads it back. */
export function formatMemberPath(path: MemberPath): string {
  return path
    .map((step) => (typeof step === 'string' && PLAIN_NAME.test(step) ? `.${step}` : `[${JSON.stringify(step)}]`))
    .join('');
}

/** Whether `inner` is the member `outer` or lies inside it. The empty path is the whole value. */
export function pathContains(outer: MemberPath, inner: MemberPath): boolean {
  return outer.every((step, depth) => step === inner[depth]);
}

/** `KEY:PATH`, or only the key if the path is empty. */
export function formatKeyAndPath(key: string, path: MemberPath): string {
  return path.length > 0 ? `${key}:${formatMemberPath(path)}` : key;
}
