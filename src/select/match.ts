import { checkPattern, isPrefixPattern, patternMatchesKey } from '../model/keys.ts';
import { type StringMap, valueOfKey } from '../model/object.ts';
import { quoted } from '../text/wording.ts';
import { type Notice, UsageError } from '../util/errors.ts';
import { compileTest } from './regex.ts';

/** One `--match`. */
export interface KeyCondition {
  pattern: string;
  negated: boolean;
  accepts: (value: string) => boolean;
  /** The literal values that it compares with. */
  values: string[];
  /** The file that holds its values instead. */
  list?: { file: string; values: ReadonlySet<string> };
  /** A reason to think that it does not say what was meant. */
  doubt?: Notice;
}

/** The values of each list file, by its path. */
export type Lists = ReadonlyMap<string, ReadonlySet<string>>;

const FORMS =
  "Use KEY, '!KEY', KEY=V, KEY!=V, 'KEY=~RE', 'KEY!~RE', 'KEY in (a,b)', 'KEY notin (a,b)' or 'KEY in @FILE'.";
const IN_FILE = /^([^\s=!~<>(),@]*)\s+(in|notin)\s*@(.*)$/s;

/** The FILE of `KEY in @FILE`, which has to be read before the condition is parsed. */
export function listFileOf(text: string): string | undefined {
  return IN_FILE.exec(text)?.[3]?.trim();
}

export function parseMatch(text: string, name = '--match', lists: Lists = new Map()): KeyCondition {
  if (IN_FILE.test(text)) return parseListed(text, name, lists);
  const [, bang = '', key = '', rest = ''] = /^(!?)([^\s=!~<>(),]*)(.*)$/s.exec(text) ?? [];
  const comparison = /^(=~|!~|==|!=|=)(.*)$/s.exec(rest);
  const list = /^\s+(in|notin)\s*\(([^()]*)\)\s*$/.exec(rest);
  if (rest !== '' && (bang || !(comparison || list))) {
    throw new UsageError(`${name} ${quoted(text)} is not a condition`, FORMS, `Give each condition its own ${name}.`);
  }

  const pattern = checkPattern(key, name);
  if (comparison) return parseComparison(name, pattern, comparison[1] as string, comparison[2] as string);
  if (list) return parseList(name, pattern, list[1] as string, list[2] as string);
  return { pattern, negated: bang === '!', accepts: () => true, values: [] };
}

export function oneOf(pattern: string, values: string[], negated = false): KeyCondition {
  const accepted = new Set(values);
  return { pattern, negated, accepts: (value) => accepted.has(value), values };
}

export function conditionHolds({ pattern, negated, accepts }: KeyCondition, strings: StringMap): boolean {
  if (isPrefixPattern(pattern)) {
    return (
      Object.entries(strings).some(([key, value]) => patternMatchesKey(pattern, key) && accepts(value)) !== negated
    );
  }
  const value = valueOfKey(strings, pattern);
  return (value !== null && accepts(value)) !== negated;
}

/** Whether a value reads like `a,env=prod`, typed out of the habit of label selectors. */
export function looksLikeConditions(value: string): boolean {
  return /,\s*(![A-Za-z0-9]|[A-Za-z0-9][\w./*-]*(\s*(=|!=|!~)|\s+(in|notin)\s*\())/.test(value);
}

function parseComparison(name: string, pattern: string, operator: string, value: string): KeyCondition {
  const negated = operator.startsWith('!');
  // Nearly every object differs from such a value, so the slip would select them all.
  if (negated && (looksLikeConditions(value) || /(&&|\|\||;|^\S+\s)\s*[A-Za-z][\w./-]*!?=/.test(value))) {
    throw new UsageError(
      `${name} ${quoted(pattern + operator + value)} looks like a list of conditions`,
      `Give each condition its own ${name}.`,
      `If it is all one value, use --where "!(@.metadata.annotations['${pattern}'] == '…')", or [=] in a regular expression.`,
    );
  }
  const doubt = negated ? doubtAbout(name, pattern, operator, value) : undefined;
  if (!operator.endsWith('~')) return { ...oneOf(pattern, [value], negated), doubt };
  return { pattern, negated, accepts: compileTest(value, '', name), values: [], doubt };
}

function doubtAbout(name: string, pattern: string, operator: string, value: string): Notice | undefined {
  const isOdd = operator === '!=' ? /^[\s~=']|\s$|^[\w@./-]+,[\w@./,-]+$/ : /^\/.+\/$/;
  if (!isOdd.test(value)) return undefined;
  return {
    message: `${name} takes ${quoted(value)} exactly as typed, and selects every object where ${pattern} differs`,
    hints: ["For several values use 'KEY notin (a,b)', and for a pattern 'KEY!~RE', with no slashes."],
  };
}

function parseListed(text: string, name: string, lists: Lists): KeyCondition {
  const [, key = '', operator, file = ''] = IN_FILE.exec(text) ?? [];
  const pattern = checkPattern(key, name);
  const values = lists.get(file);
  if (!values) throw new UsageError(`${name} ${quoted(text)}: the values of its list are missing`);
  const [only] = values;
  if (values.size === 1 && only?.toLowerCase() === pattern.split('/').at(-1)?.toLowerCase()) {
    throw new UsageError(`the list in ${file} is empty but for its header`, 'Write one value on each line.');
  }
  const accepts = (value: string) => values.has(value);
  return { pattern, negated: operator === 'notin', accepts, values: [], list: { file, values } };
}

function parseList(name: string, pattern: string, operator: string, list: string): KeyCondition {
  if (list.trim() === '') {
    throw new UsageError(`${name}: the list after "${pattern} ${operator}" is empty`, 'Type values, as in (a,b).');
  }
  const values = list.split(',').map((value) => value.trim());
  if (values.some((value) => /^(['"]).*\1$/.test(value))) {
    throw new UsageError(
      `${name}: the list after "${pattern} ${operator}" has quoted values`,
      'Type them plainly, as in (a,b).',
    );
  }
  return oneOf(pattern, values, operator === 'notin');
}
