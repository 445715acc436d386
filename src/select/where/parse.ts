import { UsageError } from '../../util/errors.ts';
import { compileRegexTest } from '../regex.ts';
import { parseLiteral } from './parse-literal.ts';
import { parsePath } from './parse-path.ts';
import { TextScanner } from './scanner.ts';
import {
  type ComparisonOperator,
  type FieldPath,
  type FilterOperand,
  isFieldPath,
  type WhereFilter,
} from './syntax.ts';

export const MAX_FILTER_LENGTH = 16_384;
export const MAX_FILTER_DEPTH = 32;

/** Parses a filter in one of three forms: a plain condition, `?(condition)`, or a whole kubectl JSONPath template. */
export function parseWhere(text: string, flag = '--where'): WhereFilter {
  if (text.length > MAX_FILTER_LENGTH) {
    throw new UsageError(`${flag} is longer than the limit of ${MAX_FILTER_LENGTH} characters`, {
      commandLine: "For a long list of values, use --match 'KEY in (a,b)' or --map.",
      rulesFile: "For a long list of values, use match 'KEY in (a,b)' or map.",
    });
  }
  const scanner = new TextScanner(text, flag);
  // A template copied from a kubectl command may begin with `jsonpath=`, and with a heading such as {"NAME"}.
  scanner.token(/(?:jsonpath=)?(?:\{\s*(?:'[^']*'|"(?:\\.|[^"\\])*")\s*\})*/y);
  const template = scanner.token(/(\{\s*(?:range\s*)?)?(?:\$?\.items)?\[\s*\?\s*\(/y);
  if (!template && /^(\{|\$?\.items)/.test(scanner.rest)) {
    scanner.fail(
      'this template has no filter on its items',
      'Use a template that has .items[?(…)], or type only the condition.',
    );
  }
  const isWrapped = Boolean(template ?? scanner.token(/\?\s*\(/y));

  const filter = parseOr(scanner, { depth: 0, isInItemFilter: false });
  if (isWrapped) scanner.expect(/\)/y, 'an operator or )');
  if (template) skipTemplateOutput(scanner, template[1] !== undefined);
  scanner.expect(/$/y, 'an operator or the end');
  return filter;
}

/** Parses a path that starts at the root of an object and is written without `@`, such as `.spec.replicas`. */
export function parseObjectPath(scanner: TextScanner): FieldPath {
  return parsePath(scanner, () => parseOr(scanner, { depth: 1, isInItemFilter: true }));
}

/**
 * Skips the rest of a kubectl template, which only says what to print. A second filter there is refused, because
 * ignoring it would select more objects than kubectl does.
 */
function skipTemplateOutput(scanner: TextScanner, inBraces: boolean): void {
  scanner.expect(/\]/y, ']');
  const refuseSecondFilter = (position: number) =>
    scanner.fail('the template selects a second time', 'Join the conditions with && or || in one filter.', position);
  if (/^\[\s*[-\d:?]/.test(scanner.rest)) refuseSecondFilter(scanner.position);
  scanner.take(/(?:\.\.?(?:\\.|[\w/*-])+|\[(?:[\d*:,-]+|(?:'[^']*',? *)+)\])*/y);
  if (scanner.rest.startsWith('[')) refuseSecondFilter(scanner.position);
  if (!inBraces) return;

  scanner.expect(/\}/y, '}');
  const action = /[^{]+|\{(?:'[^']*'|"(?:\\.|[^"\\])*"|[^{}'"])*\}/y;
  for (let part = scanner.take(action); part; part = scanner.take(action)) {
    if ((part[0].startsWith('{') ? /\.items\s*\[/ : /&&|\|\||@\./).test(part[0])) refuseSecondFilter(part.index);
  }
}

interface Nesting {
  depth: number;
  /** Whether the parser is inside the `[?(…)]` of a path, where `@` means a list item and not the whole object. */
  isInItemFilter: boolean;
}

function parseOr(scanner: TextScanner, nesting: Nesting): WhereFilter {
  return parseJoined(scanner, 'or', /\|\|/y, () =>
    parseJoined(scanner, 'and', /&&/y, () => parseTerm(scanner, nesting)),
  );
}

function parseJoined(
  scanner: TextScanner,
  type: 'and' | 'or',
  operator: RegExp,
  parseNextOperand: () => WhereFilter,
): WhereFilter {
  const first = parseNextOperand();
  const operands = [first];
  while (scanner.token(operator)) operands.push(parseNextOperand());
  return operands.length === 1 ? first : { type, operands };
}

function parseTerm(scanner: TextScanner, nesting: Nesting): WhereFilter {
  if (nesting.depth > MAX_FILTER_DEPTH) {
    scanner.fail(`the filter is nested deeper than the limit of ${MAX_FILTER_DEPTH}`);
  }
  const inner = { ...nesting, depth: nesting.depth + 1 };
  if (scanner.token(/\(/y)) {
    const filter = parseOr(scanner, inner);
    scanner.expect(/\)/y, 'an operator or )');
    return filter;
  }

  const start = scanner.position;
  if (!scanner.take(/!/y)) return parseComparisonOrPath(scanner, nesting);
  const isGrouped = /^\s*[(!]/.test(scanner.rest);
  const operand = parseTerm(scanner, inner);
  if (!isGrouped && operand.type !== 'exists') {
    scanner.fail('it is unclear what ! applies to', 'Put the comparison in parentheses: !(… == …).', start);
  }
  return { type: 'not', operand };
}

function parseComparisonOrPath(scanner: TextScanner, nesting: Nesting): WhereFilter {
  const start = scanner.position;
  const left = parseOperand(scanner, nesting);
  const regexOperator = isFieldPath(left) && scanner.token(/[=!]~/y)?.[0];
  if (regexOperator)
    return { type: 'regex', path: left, negated: regexOperator === '!~', test: parseRegex(scanner, regexOperator) };
  if (scanner.token(/[=!]==/y)) scanner.fail('this is not an operator', 'Compare with == or !=.', scanner.position - 3);

  const operator = scanner.token(/==|!=|<=|>=|<|>/y)?.[0] as ComparisonOperator | undefined;
  const right = operator && parseOperand(scanner, nesting);
  if (operator && right !== undefined && (isFieldPath(left) || isFieldPath(right))) {
    return { type: 'compare', operator, left, right };
  }
  if (isFieldPath(left)) return { type: 'exists', path: left };
  return scanner.fail(
    'a condition needs a path, and this has only literals',
    "Write it as @.metadata.annotations.owner == 'x'.",
    start,
  );
}

function parseOperand(scanner: TextScanner, { depth, isInItemFilter }: Nesting): FilterOperand {
  if (!scanner.token(/@/y)) return parseLiteral(scanner);
  const path = parsePath(scanner, () => parseOr(scanner, { depth: depth + 1, isInItemFilter: true }));
  if (path.length === 0 && !isInItemFilter) {
    scanner.fail('@ alone is the whole object', 'Name a field, as in @.metadata.name.');
  }
  return path;
}

function parseRegex(scanner: TextScanner, operator: string): (value: string) => boolean {
  const literal = scanner.token(/\/((?:\\.|\[(?:\\.|[^\]\\])*\]|[^/\\[])*)\/([imsu]*)/y);
  if (!literal) scanner.fail('expected a regular expression between slashes', `Write it as ${operator} /^team-/.`);
  try {
    return compileRegexTest(literal[1] as string, literal[2] as string, operator);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    return scanner.fail(error.message, error.hints[0], literal.index);
  }
}
