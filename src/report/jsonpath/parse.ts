import { isUtf8 } from 'node:buffer';
import { Scanner } from '../../select/where/scanner.ts';
import { quoted } from '../../text/wording.ts';
import type { GoValue } from './values.ts';

const NAME = '-o jsonpath';
const OPERATORS = ['==', '!=', '<', '<=', '>', '>='] as const;
const FIELD = /(?:\\.|[^ \t\r\n.,[\]$@{}\\])*/suy;
const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v', '\\': '\\' };

export type Comparison = { operator: (typeof OPERATORS)[number]; right: JsonPathStep[] };

/** `at` is where to point if the step fails. */
export type JsonPathStep =
  | { type: 'literal'; value: GoValue }
  | { type: 'field'; name: string }
  | { type: 'children' | 'descendants' }
  | { type: 'slice'; at: number; start: number; end?: number; stride: number; isIndex: boolean }
  | { type: 'union'; paths: JsonPathStep[][] }
  | { type: 'filter'; at: number; left: JsonPathStep[]; comparison?: Comparison };

/** What a path finds is printed or, in a range, handed to the body. */
export interface JsonPathAction {
  path: JsonPathStep[];
  body?: JsonPathAction[];
}

/** Reads a template by kubectl's grammar, which is looser than that of `--where` and means other things. */
export function parseJsonPathTemplate(text: string): JsonPathAction[] {
  return parseActions(new Scanner(text, NAME));
}

function parseActions(scanner: Scanner, rangeAt?: number): JsonPathAction[] {
  const actions: JsonPathAction[] = [];
  while (scanner.rest !== '') {
    const at = scanner.position;
    const text = scanner.take(/[^{]+/y)?.[0];
    if (text) actions.push({ path: [{ type: 'literal', value: text }] });
    else if (scanner.take(/\{ *end *\}/y)) {
      return rangeAt === undefined ? scanner.fail('this {end} has no {range}', 'Leave it out.', at) : actions;
    } else {
      const isRange = scanner.take(/\{ *(range\b)?/y)?.[1];
      const path = parsePath(scanner);
      if (scanner.rest === '') scanner.fail('this { is not closed', 'Add }, and put the template in quotes.', at);
      if (!scanner.take(/\}/y)) refuseNext(scanner);
      actions.push({ path, body: isRange ? parseActions(scanner, at) : undefined });
    }
  }
  return rangeAt === undefined ? actions : scanner.fail('this {range} has no {end}', 'Add {end}.', rangeAt);
}

function parsePath(scanner: Scanner, path: JsonPathStep[] = []): JsonPathStep[] {
  for (;;) {
    // To kubectl, `$` too is the current value.
    scanner.take(/[ @$]*/y);
    if (scanner.take(/\.\./y)) {
      if (path.at(-1)?.type === 'descendants') scanner.fail('.. cannot come twice in a row', 'Keep one of them.');
      path.push({ type: 'descendants' });
      if (scanner.take(/(?=[\p{L}\p{Nd}_])/uy)) path.push(parseField(scanner));
    } else if (scanner.take(/\./y)) path.push(parseField(scanner));
    else if (scanner.rest.startsWith('[?(')) path.push(parseFilter(scanner));
    else if (scanner.rest.startsWith('[')) path.push(parseBrackets(scanner));
    else {
      const value = parseLiteral(scanner);
      if (value === undefined) return path;
      path.push({ type: 'literal', value });
    }
  }
}

function parseField(scanner: Scanner): JsonPathStep {
  const name = scanner.take(FIELD)?.[0] ?? '';
  return name === '*' ? { type: 'children' } : { type: 'field', name: name.replaceAll('\\', '') };
}

function parseBrackets(scanner: Scanner): JsonPathStep {
  let start = scanner.position + 1;
  const inside = scanner.take(/\[([^\]\n]*)\]/y)?.[1] ?? scanner.fail('this [ is not closed', 'Add ].');
  const paths = inside.split(',').map((member) => {
    const at = start + member.search(/\S|$/);
    start += member.length + 1;
    return parseMember(scanner, member.trim(), at);
  });
  return { type: 'union', paths };
}

function parseMember(scanner: Scanner, member: string, at: number): JsonPathStep[] {
  // Quotes hold a path and not a key: ['metadata.name'].
  if (/^'[^']*'$/.test(member)) return parsePart(scanner, at + 1, member.length - 2, true);
  const [, start, end, stride] =
    /^(-?\d+|)(?::(-?\d+|)(?::(-?\d+|))?)?$/.exec(member === '*' ? ':' : member) ??
    scanner.fail(`${quoted(member)} is no index, slice or key`, "Type it as in [0], [1:3], [*] or ['name'].", at);
  if (stride && Number(stride) <= 0) scanner.fail('the step of a slice must be 1 or more', undefined, at);
  const bounds = { start: Number(start), end: end ? Number(end) : undefined, stride: Number(stride || 1) };
  return [{ type: 'slice', at, ...bounds, isIndex: end === undefined }];
}

function parseFilter(scanner: Scanner): JsonPathStep {
  const at = scanner.position;
  const inside =
    scanner.take(/\[\?\(((?:"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[^"')\n])*)\)\]/y)?.[1] ??
    scanner.fail('this filter is not closed', 'Close its quotes, and end it with )]. It takes no other parentheses.');
  const start = at + '[?('.length;
  const [, before = inside, typed, after = ''] = /^([^!<>=]+)([!<>=]+~?)(.*)$/.exec(inside) ?? [];
  const left = parsePart(scanner, start, before.length);
  if (!typed) return { type: 'filter', at, left };
  const operatorAt = start + before.length;
  const operator =
    OPERATORS.find((known) => known === typed) ??
    scanner.fail(
      `${typed} is not an operator`,
      `Use one of ${OPERATORS.join(' ')}, or select with --where.`,
      operatorAt,
    );
  if (after === '') scanner.fail(`${typed} has nothing to compare with`, 'Add a value.', operatorAt);
  const right = parsePart(scanner, operatorAt + typed.length, after.length);
  return { type: 'filter', at, left, comparison: { operator, right } };
}

/** Reads a stretch of the template as a path of its own. */
function parsePart({ text }: Scanner, start: number, length: number, beginsWithField = false): JsonPathStep[] {
  const part = new Scanner(text.slice(0, start + length), NAME);
  part.position = start;
  const path = parsePath(part, beginsWithField ? [parseField(part)] : []);
  return part.rest === '' ? path : refuseNext(part);
}

function parseLiteral(scanner: Scanner): GoValue | undefined {
  if (/^["']/.test(scanner.rest)) return parseString(scanner);
  const word = scanner.take(/(?:true|false)\b|[+-]?\d+(?:\.\d*)?/y)?.[0];
  if (word === undefined) return undefined;
  if (!/\d/.test(word)) return word === 'true';
  return word.includes('.') ? Number(word) : BigInt(word);
}

/** A string with Go's escapes, of which `\x` and the octal ones are bytes. */
function parseString(scanner: Scanner): string {
  const at = scanner.position;
  const [, quote, inside = ''] =
    scanner.take(/(["'])((?:\\.|(?!\1)[^\\\n])*)\1/y) ?? scanner.fail('this quote is not closed');
  const refuse = () => scanner.fail('this string has a bad escape', 'Type \\n, \\t, \\\\, \\" or \\u00e9.', at);
  const pieces = inside.match(/\\(?:x\p{AHex}{2}|[0-3][0-7]{2}|u\p{AHex}{4}|U\p{AHex}{8}|.)|[^\\]+/gu) ?? [];
  const bytes = Buffer.concat(
    pieces.map((piece) => {
      const [first, kind = ''] = piece;
      if (first !== '\\') return Buffer.from(piece);
      if (piece.length === 2) return Buffer.from(kind === quote ? kind : (ESCAPES[kind] ?? refuse()));
      const code = /\d/.test(kind) ? Number.parseInt(piece.slice(1), 8) : Number.parseInt(piece.slice(2), 16);
      if (piece.length === 4) return Buffer.of(code);
      return code <= 0x10ffff ? Buffer.from(String.fromCodePoint(code)) : refuse();
    }),
  );
  return isUtf8(bytes) ? bytes.toString() : refuse();
}

function refuseNext(scanner: Scanner): never {
  const [next = ''] = /^(?:&&|\|\||\w+|.)/su.exec(scanner.rest) ?? [];
  const fix = /^[&|]/.test(next)
    ? 'A filter holds one comparison. Select with --where.'
    : 'A path begins with a dot, and text goes in straight quotes.';
  return scanner.fail(`${quoted(next)} cannot come here`, fix);
}
