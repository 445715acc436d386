import { type Diagnostic, warning } from '../model/diagnostics/diagnostic.ts';
import { checkKeyPattern, hasWildcard, patternMatchesKey } from '../model/keys.ts';
import { type StringMap, valueOfKey } from '../model/object.ts';
import { quoted } from '../text/wording.ts';
import { type Hint, UsageError } from '../util/errors.ts';
import { compileRegexTest } from './regex.ts';

/** A condition on one annotation or label: a `--match`, or one requirement of a label selector. */
export interface KeyCondition {
  /** A key, or a prefix that ends with `*`. */
  pattern: string;
  negated: boolean;
  /** Tests the value of the key. `negated` is applied afterwards, by `conditionHolds`. */
  acceptsValue: (value: string) => boolean;
  /** True for `KEY` and `!KEY`, which do not look at the value. */
  acceptsAnyValue?: boolean;
  /** The values that are written in the condition, such as `a` and `b` in `KEY in (a,b)`. */
  values: string[];
  /** For `KEY in @FILE`: the file, and the values that were read from it. */
  listFile?: { file: string; values: ReadonlySet<string> };
  /** A warning for a condition that is valid, but is probably a typing mistake. */
  warning?: Diagnostic;
}

/** The values in the files of `KEY in @FILE` conditions, by the path of each file. */
export type ListFileValues = ReadonlyMap<string, ReadonlySet<string>>;

const CONDITION_FORMS_HINT =
  "Use KEY, '!KEY', KEY=V, KEY!=V, 'KEY=~RE', 'KEY!~RE', 'KEY in (a,b)', 'KEY notin (a,b)' or 'KEY in @FILE'.";
const LIST_FILE_CONDITION = /^([^\s=!~<>(),@]*)\s+(in|notin)\s*@(.*)$/s;

/** Returns the FILE of a `KEY in @FILE` condition. The caller must read that file before it calls `parseMatch`. */
export function listFileOfCondition(text: string): string | undefined {
  return LIST_FILE_CONDITION.exec(text)?.[3]?.trim();
}

/** `flag` is how messages refer to the condition, such as `--match` or `--was`. */
export function parseMatch(text: string, flag = '--match', lists: ListFileValues = new Map()): KeyCondition {
  if (LIST_FILE_CONDITION.test(text)) return parseListFileCondition(text, flag, lists);
  const [, negation = '', key = '', rest = ''] = /^(!?)([^\s=!~<>(),]*)(.*)$/s.exec(text) ?? [];
  const comparison = /^(=~|!~|==|!=|=)(.*)$/s.exec(rest);
  const list = /^\s+(in|notin)\s*\(([^()]*)\)\s*$/.exec(rest);
  if (rest !== '' && (negation || !(comparison || list))) {
    throw new UsageError(
      `${flag} ${quoted(text)} is not a condition`,
      CONDITION_FORMS_HINT,
      separateConditionsHint(flag),
    );
  }

  const pattern = checkKeyPattern(key, flag);
  if (comparison) return parseComparison(flag, pattern, comparison[1] as string, comparison[2] as string);
  if (list) return parseInlineList(flag, pattern, list[1] as string, list[2] as string);
  return { pattern, negated: negation === '!', acceptsValue: () => true, acceptsAnyValue: true, values: [] };
}

/** Makes the condition `KEY in (values)`, or `KEY notin (values)` if it is negated. */
export function valueInCondition(pattern: string, values: string[], negated = false): KeyCondition {
  const accepted = new Set(values);
  return { pattern, negated, acceptsValue: (value) => accepted.has(value), values };
}

export function conditionHolds(
  { pattern, negated, acceptsValue: accepts }: KeyCondition,
  annotationsOrLabels: StringMap,
): boolean {
  if (hasWildcard(pattern)) {
    return (
      Object.entries(annotationsOrLabels).some(([key, value]) => patternMatchesKey(pattern, key) && accepts(value)) !==
      negated
    );
  }
  const value = valueOfKey(annotationsOrLabels, pattern);
  return (value !== null && accepts(value)) !== negated;
}

/** Whether a value looks like `a,env=prod`. Label selectors join conditions with commas, so users try that here too. */
export function looksLikeSeveralConditions(value: string): boolean {
  return /,\s*(![A-Za-z0-9]|[A-Za-z0-9][\w./*-]*(\s*(=|!=|!~)|\s+(in|notin)\s*\())/.test(value);
}

function parseComparison(flag: string, pattern: string, operator: string, value: string): KeyCondition {
  const negated = operator.startsWith('!');
  // If several conditions were read as one value, almost every object would differ from it and be selected.
  if (negated && (looksLikeSeveralConditions(value) || /(&&|\|\||;|^\S+\s)\s*[A-Za-z][\w./-]*!?=/.test(value))) {
    const singleValueHint = (where: string) =>
      `If it is all one value, use ${where} "!(@.metadata.annotations['${pattern}'] == '…')". In a regular expression, write = as [=].`;
    throw new UsageError(
      `${flag} ${quoted(pattern + operator + value)} looks like a list of conditions`,
      separateConditionsHint(flag),
      { commandLine: singleValueHint('--where'), rulesFile: singleValueHint('where') },
    );
  }
  const doubt =
    negated && isSuspiciousNegation(operator, value)
      ? warning('suspicious-negation', { flag, key: pattern, value })
      : undefined;
  if (!operator.endsWith('~')) return { ...valueInCondition(pattern, [value], negated), warning: doubt };
  return { pattern, negated, acceptsValue: compileRegexTest(value, '', flag), values: [], warning: doubt };
}

function isSuspiciousNegation(operator: string, value: string): boolean {
  const isBetweenSlashes = /^\/.+\/$/.test(value);
  if (operator === '!~') return isBetweenSlashes;
  const hasStrayCharacter = /^[\s~=']|\s$/.test(value);
  const isCommaSeparatedList = /^[\w@./-]+,[\w@./,-]+$/.test(value);
  return hasStrayCharacter || isCommaSeparatedList;
}

function separateConditionsHint(flag: string): Hint {
  return {
    commandLine: `Give each condition its own ${flag}.`,
    rulesFile: 'Give each condition its own item in a list.',
  };
}

function parseListFileCondition(text: string, flag: string, lists: ListFileValues): KeyCondition {
  const [, key = '', operator, file = ''] = LIST_FILE_CONDITION.exec(text) ?? [];
  const pattern = checkKeyPattern(key, flag);
  const values = lists.get(file);
  if (!values)
    throw new UsageError(
      `${flag} ${quoted(text)}: the values of its list are missing, because ${file} was not read or stored`,
    );
  const [firstValue] = values;
  if (values.size === 1 && firstValue?.toLowerCase() === pattern.split('/').at(-1)?.toLowerCase()) {
    throw new UsageError(`the list in ${file} is empty: its only line is a header`, 'Write one value on each line.');
  }
  const accepts = (value: string) => values.has(value);
  return { pattern, negated: operator === 'notin', acceptsValue: accepts, values: [], listFile: { file, values } };
}

function parseInlineList(flag: string, pattern: string, operator: string, list: string): KeyCondition {
  if (list.trim() === '') {
    throw new UsageError(`${flag}: the list after "${pattern} ${operator}" is empty`, 'Type values, as in (a,b).');
  }
  const values = list.split(',').map((value) => value.trim());
  if (values.some((value) => /^(['"]).*\1$/.test(value))) {
    throw new UsageError(
      `${flag}: the list after "${pattern} ${operator}" has quoted values`,
      'Type the values without quotes, as in (a,b).',
    );
  }
  return valueInCondition(pattern, values, operator === 'notin');
}
