import { messageOf, UsageError } from '../errors.ts';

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
      `${flag}: ${messageOf(error)}`,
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
  return regex;
}

export function groupsOf(regex: RegExp): { count: number; names: string[] } {
  // An empty alternative always matches, and a match has one slot for each group.
  const match = new RegExp(`${regex.source}|`, regex.flags).exec('') as RegExpExecArray;
  return { count: match.length - 1, names: Object.keys(match.groups ?? {}) };
}
