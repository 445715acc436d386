import { closest, distance } from 'fastest-levenshtein';
import { quoteForPosix, quoteForWindows } from './shells.ts';

/** For example `1 object` or `3 objects`. */
export function countWithNoun(count: number, noun: string, plural = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : plural}`;
}

/** Joins the first items of a list and counts the rest, as in `a, b and 3 more`. */
export function listFirstFew(items: string[], maxItems: number): string {
  const shown = items.slice(0, maxItems).join(', ');
  return items.length > maxItems ? `${shown} and ${items.length - maxItems} more` : shown;
}

/** Quotes text for a message, cut short so that a huge input cannot flood the terminal. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > 120 ? `${text.slice(0, 120)}…` : text);
}

/** Quotes a word so that a suggested command can be pasted into a shell of this system. */
export function quoteForShell(word: string): string {
  return process.platform === 'win32' ? quoteForWindows(word) : quoteForPosix(word);
}

/** Finds the known word that `word` is probably a misspelling of. */
export function closestSpelling(word: string, knownWords: Iterable<string>): string | undefined {
  const lowerCaseWord = word.toLowerCase();
  const byLowerCase = new Map([...knownWords].map((knownWord) => [knownWord.toLowerCase(), knownWord]));
  if (byLowerCase.size === 0) return undefined;
  const best = closest(lowerCaseWord, [...byLowerCase.keys()]);
  return distance(lowerCaseWord, best) <= (lowerCaseWord.length < 4 ? 1 : 2) ? byLowerCase.get(best) : undefined;
}

export function didYouMean(word: string, knownWords: Iterable<string>, prefix = ''): string | undefined {
  const knownWord = closestSpelling(word, knownWords);
  return knownWord === undefined ? undefined : `Did you mean ${prefix}${knownWord}?`;
}

/** Compares strings by UTF-16 code unit, so that the order of output does not depend on the locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
