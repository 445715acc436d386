import { quoted } from '../text/wording.ts';
import { errorMessage, UsageError } from '../util/errors.ts';
import { guarded } from './regex-guard.ts';

/** Compiles a user's regular expression, refusing those that would quietly mean something else. */
export function compileRegex(source: string, flags: string, flag: string): RegExp {
  if (source === '') {
    throw new UsageError(`${flag}: the regular expression is empty`, 'Type one, or .* to match any value.');
  }
  if (/\[:(alnum|alpha|blank|cntrl|digit|graph|lower|print|punct|space|upper|word|xdigit):\]/.test(source)) {
    throw new UsageError(
      `${flag}: ECMAScript regular expressions have no POSIX classes such as [[:digit:]]`,
      String.raw`Use \d, \s, \w or a range such as [a-z].`,
    );
  }

  let regex: RegExp;
  try {
    regex = new RegExp(source, flags);
  } catch (error) {
    throw new UsageError(
      `${flag}: ${errorMessage(error)}`,
      'Use ECMAScript syntax; a backslash makes a character literal.',
    );
  }
  for (const [reference, number] of source.matchAll(/\\(?:([1-9])|[pP]\{|.)/g)) {
    // Without the u flag these would be plain characters.
    if (/^\\([AzZQ<>]|[pP]\{)/.test(reference) && !regex.unicode) {
      throw new UsageError(
        `${flag}: ${reference} means nothing special in an ECMAScript regular expression`,
        String.raw`Use ^, $, \b or a range such as [a-z].`,
      );
    }
    if (Number(number) > groupsOf(regex).count) {
      throw new UsageError(`${flag}: ${reference} refers to no group`, String.raw`Write a group as (…), not \(…\).`);
    }
  }
  return byCharacter(regex);
}

/** Whether a value matches, within the time limit. */
export function compileTest(source: string, flags: string, flag: string): (value: string) => boolean {
  const regex = compileRegex(source, flags, flag);
  return guarded(regex, `the regular expression ${quoted(source)}`, (value) => regex.test(value));
}

export function groupsOf(regex: RegExp): { count: number; names: string[] } {
  // An empty alternative always matches, and a match has one slot for each group.
  const match = new RegExp(`${regex.source}|`, regex.flags).exec('') as RegExpExecArray;
  return { count: match.length - 1, names: Object.keys(match.groups ?? {}) };
}

/**
 * Adds the u flag, without which an emoji is two characters. That flag forbids loose spellings such as `\@`, a bare
 * `{` and `[\w-.]`, so they are spelled strictly first.
 */
function byCharacter(regex: RegExp): RegExp {
  // A pattern that names surrogates is written for the halves.
  if (regex.unicode || /\\u[dD][89a-fA-F]/.test(regex.source)) return regex;
  const strict = regex.source
    .replace(/\\(.)/gsu, (sequence, char: string) => (/[a-z\d]/i.test(char) ? sequence : spelled(char)))
    .replace(/\\u\{\w+\}|\\.|\[[^\]]*\]|\{\d+(?:,\d*)?\}|[{}\]]/g, (token) => {
      if (token.startsWith('[')) return token.replace(/(?<=\\[dsw])-|(?<!^\[\^?)-(?=\\[dsw])/gi, spelled);
      return token.length === 1 ? spelled(token) : token;
    });
  try {
    return new RegExp(strict, `${regex.flags}u`);
  } catch {
    // Such as an octal escape. An edit that then splits a character fails its object.
    return regex;
  }
}

function spelled(char: string): string {
  return char > '\x7f' ? char : `\\x${char.charCodeAt(0).toString(16).padStart(2, '0')}`;
}
