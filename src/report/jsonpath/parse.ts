import { isUtf8 } from 'node:buffer';
import { TextScanner } from '../../select/where/scanner.ts';
import { quoted } from '../../text/wording.ts';
import type { GoValue } from './values.ts';

const FLAG = '-o jsonpath';
const OPERATORS = ['==', '!=', '<', '<=', '>', '>='] as const;
const FIELD_NAME = /(?:\\.|[^ \t\r\n.,[\]$@{}\\])*/suy;
const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v', '\\': '\\' };

export type Comparison = { operator: (typeof OPERATORS)[number]; right: JsonPathStep[] };

/** One step of a path. `position` is its offset in the template, for the error message if the step fails. */
export type JsonPathStep =
  | { type: 'literal'; value: GoValue }
  | { type: 'field'; name: string }
  | { type: 'children' | 'descendants' }
  | { type: 'slice'; position: number; start: number; end?: number; stride: number; isIndex: boolean }
  | { type: 'union'; paths: JsonPathStep[][] }
  | { type: 'filter'; position: number; left: JsonPathStep[]; comparison?: Comparison };

/** One `{…}` of a template. The values that `path` finds are printed. In a `{range}`, `body` runs for each of them. */
export interface JsonPathAction {
  path: JsonPathStep[];
  body?: JsonPathAction[];
}

/** Parses a template by kubectl's grammar. The `--where` parser is stricter, and gives some syntax another meaning. */
export function parseJsonPathTemplate(text: string): JsonPathAction[] {
  return parseActions(new TextScanner(text, FLAG));
}

function parseActions(scanner: TextScanner, rangePosition?: number): JsonPathAction[] {
  const actions: JsonPathAction[] = [];
  while (scanner.rest !== '') {
    const position = scanner.position;
    const text = scanner.take(/[^{]+/y)?.[0];
    if (text) actions.push({ path: [{ type: 'literal', value: text }] });
    else if (scanner.take(/\{ *end *\}/y)) {
      return rangePosition === undefined
        ? scanner.fail('this {end} has no {range}', 'Remove the {end}, or add a {range} before it.', position)
        : actions;
    } else {
      const isRange = scanner.take(/\{ *(range\b)?/y)?.[1];
      const path = parsePath(scanner);
      if (scanner.rest === '') scanner.fail('this { is not closed', 'Add }, and put the template in quotes.', position);
      if (!scanner.take(/\}/y)) refuseNextToken(scanner);
      actions.push({ path, body: isRange ? parseActions(scanner, position) : undefined });
    }
  }
  return rangePosition === undefined ? actions : scanner.fail('this {range} has no {end}', 'Add {end}.', rangePosition);
}

function parsePath(scanner: TextScanner, path: JsonPathStep[] = []): JsonPathStep[] {
  for (;;) {
    // In kubectl, both `@` and `$` mean the current value.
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

function parseField(scanner: TextScanner): JsonPathStep {
  const name = scanner.take(FIELD_NAME)?.[0] ?? '';
  return name === '*' ? { type: 'children' } : { type: 'field', name: name.replaceAll('\\', '') };
}

function parseBrackets(scanner: TextScanner): JsonPathStep {
  let start = scanner.position + 1;
  const inside = scanner.take(/\[([^\]\n]*)\]/y)?.[1] ?? scanner.fail('this [ is not closed', 'Add ].');
  const paths = inside.split(',').map((member) => {
    const position = start + member.search(/\S|$/);
    start += member.length + 1;
    return parseUnionMember(scanner, member.trim(), position);
  });
  return { type: 'union', paths };
}

function parseUnionMember(scanner: TextScanner, member: string, position: number): JsonPathStep[] {
  // In kubectl, quoted text in brackets is a path and not one key, as in ['metadata.name'].
  if (/^'[^']*'$/.test(member)) return parseSubstring(scanner, position + 1, member.length - 2, true);
  const [, start, end, stride] =
    /^(-?\d+|)(?::(-?\d+|)(?::(-?\d+|))?)?$/.exec(member === '*' ? ':' : member) ??
    scanner.fail(
      `${quoted(member)} is not an index, a slice or a key`,
      "Type it as in [0], [1:3], [*] or ['name'].",
      position,
    );
  if (stride && Number(stride) <= 0) scanner.fail('the step of a slice must be 1 or more', undefined, position);
  const bounds = { start: Number(start), end: end ? Number(end) : undefined, stride: Number(stride || 1) };
  return [{ type: 'slice', position, ...bounds, isIndex: end === undefined }];
}

function parseFilter(scanner: TextScanner): JsonPathStep {
  const position = scanner.position;
  const inside =
    scanner.take(/\[\?\(((?:"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[^"')\n])*)\)\]/y)?.[1] ??
    scanner.fail(
      'this filter is not closed',
      'Close its quotes, and end it with )]. A filter cannot contain other parentheses.',
    );
  const start = position + '[?('.length;
  const [, before = inside, typedOperator, after = ''] = /^([^!<>=]+)([!<>=]+~?)(.*)$/.exec(inside) ?? [];
  const left = parseSubstring(scanner, start, before.length);
  if (!typedOperator) return { type: 'filter', position, left };
  const operatorPosition = start + before.length;
  const operator =
    OPERATORS.find((known) => known === typedOperator) ??
    scanner.fail(
      `${typedOperator} is not an operator`,
      `Use one of ${OPERATORS.join(' ')}, or select with --where.`,
      operatorPosition,
    );
  if (after === '') scanner.fail(`${typedOperator} has nothing to compare with`, 'Add a value.', operatorPosition);
  const right = parseSubstring(scanner, operatorPosition + typedOperator.length, after.length);
  return { type: 'filter', position, left, comparison: { operator, right } };
}

/** Parses a part of the template as a separate path. Positions in errors still count from the start of the template. */
function parseSubstring({ text }: TextScanner, start: number, length: number, beginsWithField = false): JsonPathStep[] {
  const part = new TextScanner(text.slice(0, start + length), FLAG);
  part.position = start;
  const path = parsePath(part, beginsWithField ? [parseField(part)] : []);
  return part.rest === '' ? path : refuseNextToken(part);
}

function parseLiteral(scanner: TextScanner): GoValue | undefined {
  if (/^["']/.test(scanner.rest)) return parseString(scanner);
  const word = scanner.take(/(?:true|false)\b|[+-]?\d+(?:\.\d*)?/y)?.[0];
  if (word === undefined) return undefined;
  if (!/\d/.test(word)) return word === 'true';
  return word.includes('.') ? Number(word) : BigInt(word);
}

/** Parses a quoted string with Go's escapes. As in Go, `\x41` and `\101` stand for bytes and not for characters. */
function parseString(scanner: TextScanner): string {
  const position = scanner.position;
  const [, quote, inside = ''] =
    scanner.take(/(["'])((?:\\.|(?!\1)[^\\\n])*)\1/y) ?? scanner.fail('this quote is not closed');
  const refuseEscape = () =>
    scanner.fail('this string has a bad escape', 'Type \\n, \\t, \\\\, \\" or \\u00e9.', position);
  const pieces = inside.match(/\\(?:x\p{AHex}{2}|[0-3][0-7]{2}|u\p{AHex}{4}|U\p{AHex}{8}|.)|[^\\]+/gu) ?? [];
  const bytes = Buffer.concat(
    pieces.map((piece) => {
      const [first, kind = ''] = piece;
      if (first !== '\\') return Buffer.from(piece);
      if (piece.length === 2) return Buffer.from(kind === quote ? kind : (ESCAPES[kind] ?? refuseEscape()));
      const code = /\d/.test(kind) ? Number.parseInt(piece.slice(1), 8) : Number.parseInt(piece.slice(2), 16);
      if (piece.length === 4) return Buffer.of(code);
      return code <= 0x10ffff ? Buffer.from(String.fromCodePoint(code)) : refuseEscape();
    }),
  );
  return isUtf8(bytes) ? bytes.toString() : refuseEscape();
}

function refuseNextToken(scanner: TextScanner): never {
  const [next = ''] = /^(?:&&|\|\||\w+|.)/su.exec(scanner.rest) ?? [];
  const hint = /^[&|]/.test(next)
    ? 'A filter holds one comparison. Select with --where.'
    : 'A path begins with a dot, and text goes in straight quotes.';
  return scanner.fail(`${quoted(next)} cannot come here`, hint);
}
