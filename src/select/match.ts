import { type Diagnostic, warning } from '../model/diagnostics/diagnostic.ts';
import { parseJsonTree, textOfNode } from '../model/json-member.ts';
import { checkKeyPattern, hasWildcard, patternMatchesKey, patternsOverlap } from '../model/keys.ts';
import { checkItem, itemsOfList } from '../model/list-value.ts';
import { type MemberPath, takeKeyAndPath } from '../model/member-path.ts';
import { type KubeObject, type StringMap, valueOfKey } from '../model/object.ts';
import { quoted } from '../text/wording.ts';
import { type Hint, UsageError } from '../util/errors.ts';
import { textToCompare } from './compared-text.ts';
import { compileRegexTest } from './regex.ts';

/** A condition on one annotation or label: a `--match`, or one requirement of a label selector. */
export interface KeyCondition {
  /** A key, in which each `*` stands for any run of characters. */
  pattern: string;
  /** For `PATTERN except (a,b)`: the keys and patterns that the condition does not look at. */
  exceptions?: string[];
  /** For `KEY:PATH`: the member of the JSON value that the condition tests, in place of the whole value. */
  member?: MemberPath;
  negated: boolean;
  /** Tests the value of the key, or the text of its member. `negated` is applied afterwards, by `conditionHolds`. */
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
  "Use KEY, '!KEY', KEY=V, KEY!=V, 'KEY=~RE', 'KEY!~RE', 'KEY in (a,b)', 'KEY notin (a,b)', 'KEY in @FILE', 'KEY has V', 'KEY lacks V' or '!PREFIX* except (KEY,KEY)'.";
const LIST_FILE_TEST = /^\s+(in|notin)\s*@(.*)$/s;

/** Returns the FILE of a `KEY in @FILE` condition. The caller must read that file before it calls `parseMatch`. */
export function listFileOfCondition(text: string, flag: string): string | undefined {
  const { negated, test } = splitCondition(text, flag);
  return negated ? undefined : LIST_FILE_TEST.exec(test)?.[2]?.trim();
}

/** `flag` is how messages refer to the condition, such as `--match` or `--was`. */
export function parseMatch(text: string, flag = '--match', lists: ListFileValues = new Map()): KeyCondition {
  const { negated, key, member, test } = splitCondition(text, flag);
  const comparison = /^(=~|!~|==|!=|=)(.*)$/s.exec(test);
  const list = /^\s+(in|notin)\s*\(([^()]*)\)\s*$/.exec(test);
  const listFile = LIST_FILE_TEST.exec(test);
  const item = /^\s+(has|lacks)(\s.*|)$/s.exec(test);
  const exceptions = /^\s+except\s*\(([^()]*)\)\s*$/.exec(test)?.[1];
  const valueTest = comparison ?? list ?? listFile ?? item;
  if (test !== '' && exceptions === undefined && (negated || !valueTest)) {
    throw new UsageError(
      `${flag} ${quoted(text)} is not a condition`,
      CONDITION_FORMS_HINT,
      separateConditionsHint(flag),
    );
  }

  const subject = { text, flag, pattern: checkKeyPattern(key, flag), member };
  const [, operator = '', operand = ''] = valueTest ?? [];
  if (comparison) return { ...parseComparison(subject, operator, operand), member };
  if (list) return { ...parseInlineList(subject, operator, operand), member };
  if (listFile) return { ...parseListFileCondition(subject, operator, operand, lists), member };
  if (item) return { ...parseItemCondition(subject, operator, operand), member };
  return {
    pattern: subject.pattern,
    exceptions: exceptions === undefined ? undefined : parseExceptions(subject, exceptions),
    member,
    negated,
    acceptsValue: () => true,
    acceptsAnyValue: !member,
    values: [],
  };
}

/** What a condition is about, with its text and its flag for messages. */
interface ConditionSubject extends Pick<KeyCondition, 'pattern' | 'member'> {
  text: string;
  flag: string;
}

/** `test` is all that follows the key or its path, such as `=a`. */
function splitCondition(text: string, flag: string) {
  const negated = text.startsWith('!');
  const positive = negated ? text.slice(1) : text;
  const [, key = '', test = ''] = /^([^\s=!~<>(),:]*)(.*)$/s.exec(positive) ?? [];
  const inJson = test.startsWith(':') ? takeKeyAndPath(positive, flag) : undefined;
  return { negated, key, member: inJson?.path, test: inJson?.rest ?? test };
}

/** Makes the condition `KEY in (values)`, or `KEY notin (values)` if it is negated. */
export function valueInCondition(pattern: string, values: string[], negated = false): KeyCondition {
  const accepted = new Set(values);
  return { pattern, negated, acceptsValue: (value) => accepted.has(value), values };
}

/** `owner` is the object that has the map. It decides which values are copies of a Secret. */
export function conditionHolds(condition: KeyCondition, annotationsOrLabels: StringMap, owner?: KubeObject): boolean {
  const { pattern, negated } = condition;
  const isAccepted = (key: string) =>
    conditionAcceptsValue(condition, key, valueOfKey(annotationsOrLabels, key), owner);
  if (!hasWildcard(pattern)) return isAccepted(pattern) !== negated;
  return (
    Object.keys(annotationsOrLabels).some((key) => conditionNamesKey(condition, key) && isAccepted(key)) !== negated
  );
}

export function conditionNamesKey({ pattern, exceptions }: KeyCondition, key: string): boolean {
  return patternMatchesKey(pattern, key) && !exceptions?.some((exception) => patternMatchesKey(exception, key));
}

/** Tests the whole value of one key that the condition names. It does not apply `negated`. */
export function conditionAcceptsValue(
  { member, acceptsValue }: KeyCondition,
  key: string,
  value: string | null,
  owner?: KubeObject,
): boolean {
  const text = textToCompare({ key, member }, value, owner);
  return text !== null && acceptsValue(text);
}

/** Whether a value looks like `a,env=prod`. Label selectors join conditions with commas, so users try that here too. */
export function looksLikeSeveralConditions(value: string): boolean {
  return /,\s*(![A-Za-z0-9]|[A-Za-z0-9][\w./*-]*(\s*(=|!=|!~)|\s+(in|notin)\s*\())/.test(value);
}

/** If several conditions were read as one value, almost every object would differ from it and be selected. */
function refuseSeveralConditions({ text, flag, pattern }: ConditionSubject, value: string): void {
  if (!looksLikeSeveralConditions(value) && !/(&&|\|\||;|^\S+\s)\s*[A-Za-z][\w./-]*!?=/.test(value)) return;
  const singleValueHint = (where: string) =>
    `If it is all one value, use ${where} "!(@.metadata.annotations['${pattern}'] == '…')". In a regular expression, write = as [=].`;
  throw new UsageError(`${flag} ${quoted(text)} looks like a list of conditions`, separateConditionsHint(flag), {
    commandLine: singleValueHint('--where'),
    rulesFile: singleValueHint('where'),
  });
}

function parseComparison(subject: ConditionSubject, operator: string, value: string): KeyCondition {
  const { flag, pattern } = subject;
  const negated = operator.startsWith('!');
  if (negated) refuseSeveralConditions(subject, value);
  const likelyMistake =
    negated && isSuspiciousNegation(operator, value)
      ? warning('suspicious-negation', { flag, key: pattern, value })
      : undefined;
  if (!operator.endsWith('~')) return { ...valueInCondition(pattern, [value], negated), warning: likelyMistake };
  return { pattern, negated, acceptsValue: compileRegexTest(value, '', flag), values: [], warning: likelyMistake };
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

function parseListFileCondition(
  { text, flag, pattern }: ConditionSubject,
  operator: string,
  file: string,
  lists: ListFileValues,
): KeyCondition {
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

function parseInlineList({ flag, pattern }: ConditionSubject, operator: string, list: string): KeyCondition {
  if (list.trim() === '') {
    throw new UsageError(`${flag}: the list after "${pattern} ${operator}" is empty`, 'Type values, as in (a,b).');
  }
  const values = list.split(',').map((value) => value.trim());
  if (values.some((value) => /^(['"]).*\1$/.test(value))) {
    throw new UsageError(
      `${flag}: the list after "${pattern} ${operator}" has quoted values`,
      'Write the values without quotes, as in (a,b).',
    );
  }
  return valueInCondition(pattern, values, operator === 'notin');
}

function parseItemCondition(subject: ConditionSubject, operator: string, typedItem: string): KeyCondition {
  const { text, flag, pattern, member } = subject;
  const item = checkItem(typedItem, flag);
  if (/^(['"]).*\1$/.test(item)) {
    throw new UsageError(`${flag} ${quoted(text)} has a quoted item`, 'Write the item without quotes.');
  }
  const negated = operator === 'lacks';
  if (negated) refuseSeveralConditions(subject, item);
  const itemsOf = member ? itemsOfMember : itemsOfList;
  return { pattern, negated, acceptsValue: (value) => itemsOf(value).includes(item), values: [item] };
}

/** If a JSON array were split at its commas, it would lack every item. */
function itemsOfMember(text: string): string[] {
  const node = parseJsonTree(text);
  return node?.type === 'array' ? (node.children ?? []).map((child) => textOfNode(text, child)) : itemsOfList(text);
}

function parseExceptions({ flag, pattern, member }: ConditionSubject, list: string): string[] {
  if (!hasWildcard(pattern) || member) {
    throw new UsageError(
      `${flag}: "except" needs a pattern with '*' and no JSON path before it`,
      "Type it as in '!example.com/* except (example.com/a,example.com/b)'.",
    );
  }
  return list.split(',').map((typed) => {
    const exception = checkKeyPattern(typed.trim(), flag);
    if (!patternsOverlap(pattern, exception)) {
      throw new UsageError(
        `${flag}: the exception ${quoted(exception)} matches no key of ${quoted(pattern)}`,
        'Write the whole key, with its prefix.',
      );
    }
    if (patternMatchesKey(exception, pattern)) {
      throw new UsageError(`${flag}: the exception ${quoted(exception)} matches every key of ${quoted(pattern)}`, {
        commandLine: 'Give a narrower exception. Is a shell variable unset?',
        rulesFile: 'Give a narrower exception.',
      });
    }
    return exception;
  });
}
