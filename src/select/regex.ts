import { quoted } from '../text/wording.ts';
import { errorMessage, UsageError } from '../util/errors.ts';
import { withRegexTimeLimit } from './regex-time-limit.ts';

/**
 * Compiles a user's regular expression. It refuses syntax from other dialects that means something else in JavaScript.
 */
export function compileRegex(source: string, flags: string, flag: string): RegExp {
  if (source === '') {
    throw new UsageError(
      `${flag}: the regular expression is empty`,
      'Give a regular expression. To match any value, use .*',
    );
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
  for (const [escapeSequence, groupNumber] of source.matchAll(/\\(?:([1-9])|[pP]\{|.)/g)) {
    // Without the u flag, JavaScript reads escapes such as \A and \p{L} as plain letters, and reports no error.
    if (/^\\([AzZQ<>]|[pP]\{)/.test(escapeSequence) && !regex.unicode) {
      throw new UsageError(
        `${flag}: ${escapeSequence} means nothing special in an ECMAScript regular expression`,
        String.raw`Use ^, $, \b or a range such as [a-z].`,
      );
    }
    if (Number(groupNumber) > captureGroupsOf(regex).count) {
      throw new UsageError(`${flag}: ${escapeSequence} refers to no group`, 'Write a group as (…), not \\(…\\).');
    }
  }
  return withUnicodeFlag(regex);
}

/** Compiles a user's regular expression to a function that tests a value, with a time limit. */
export function compileRegexTest(source: string, flags: string, flag: string): (value: string) => boolean {
  const regex = compileRegex(source, flags, flag);
  return withRegexTimeLimit(regex, `the regular expression ${quoted(source)}`, (value) => regex.test(value));
}

/** The number and the names of the capture groups. */
export function captureGroupsOf(regex: RegExp): { count: number; names: string[] } {
  // With an empty alternative added, the pattern always matches, and the result has one element for each group.
  const match = new RegExp(`${regex.source}|`, regex.flags).exec('') as RegExpExecArray;
  return { count: match.length - 1, names: Object.keys(match.groups ?? {}) };
}

/**
 * Adds the u flag, so that an emoji counts as one character and not as two. The u flag forbids some common syntax, such
 * as `\@`, an unescaped `{` and `[\w-.]`, so those characters are first rewritten as hexadecimal escapes.
 */
function withUnicodeFlag(regex: RegExp): RegExp {
  // A pattern with a surrogate escape such as \ud83d expects UTF-16 code units, and the u flag would break it.
  if (regex.unicode || /\\u[dD][89a-fA-F]/.test(regex.source)) return regex;
  const strictSource = regex.source
    .replace(/\\(.)/gsu, (sequence, char: string) => (/[a-z\d]/i.test(char) ? sequence : hexEscape(char)))
    .replace(/\\u\{\w+\}|\\.|\[[^\]]*\]|\{\d+(?:,\d*)?\}|[{}\]]/g, (token) => {
      if (token.startsWith('[')) return token.replace(/(?<=\\[dsw])-|(?<!^\[\^?)-(?=\\[dsw])/gi, hexEscape);
      return token.length === 1 ? hexEscape(token) : token;
    });
  try {
    return new RegExp(strictSource, `${regex.flags}u`);
  } catch {
    // Some syntax, such as an octal escape, is not valid with the u flag, so the pattern is used without the flag. If
    // an edit then cuts a character in half, the edit of that object fails.
    return regex;
  }
}

function hexEscape(char: string): string {
  return char > '\x7f' ? char : `\\x${char.charCodeAt(0).toString(16).padStart(2, '0')}`;
}
