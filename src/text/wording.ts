import { closest, distance } from 'fastest-levenshtein';

export function countWithNoun(count: number, noun: string, plural = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : plural}`;
}

/** The first few of a list, and how many are left out. */
export function listFirstFew(items: string[], most: number): string {
  const shown = items.slice(0, most).join(', ');
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

/** Quotes text for a message, cut short so that a huge input cannot flood the terminal. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > 120 ? `${text.slice(0, 120)}…` : text);
}

/** Quotes a word so that a suggested command can be pasted into a shell. */
export function quoteForShell(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** The candidate that `word` is probably a misspelling of. */
export function closestSpelling(word: string, candidates: Iterable<string>): string | undefined {
  const typed = word.toLowerCase();
  const byLowerCase = new Map([...candidates].map((candidate) => [candidate.toLowerCase(), candidate]));
  if (byLowerCase.size === 0) return undefined;
  const best = closest(typed, [...byLowerCase.keys()]);
  return distance(typed, best) <= (typed.length < 4 ? 1 : 2) ? byLowerCase.get(best) : undefined;
}

export function didYouMean(word: string, candidates: Iterable<string>, prefix = ''): string | undefined {
  const candidate = closestSpelling(word, candidates);
  return candidate === undefined ? undefined : `Did you mean ${prefix}${candidate}?`;
}

/** Orders by code unit, so that output does not depend on the locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
