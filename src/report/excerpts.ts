import { diffLines, diffWordsWithSpace } from 'diff';

/** A value up to this length is shown whole. */
const SHORT_VALUE_LENGTH = 60;
/** How many unchanged characters are shown on each side of a difference. */
const CONTEXT_LENGTH = 20;
/** Two values with more differences than this are shown as two unrelated values. */
const MAX_DIFFERENCES = 100;

export interface ChangedLines {
  /** The number of the first line in the old value. */
  line: number;
  removed: string[];
  added: string[];
}

/** Shortens two long values to the parts in which they differ, with a little of the text around those. */
export function differingParts(from: string, to: string): [string, string] {
  const shorterLength = Math.min(from.length, to.length);
  if (shorterLength <= SHORT_VALUE_LENGTH) return [from, to];
  let prefix = 0;
  let suffix = 0;
  while (prefix < shorterLength && from[prefix] === to[prefix]) prefix++;
  while (prefix + suffix < shorterLength && from.at(-1 - suffix) === to.at(-1 - suffix)) suffix++;

  const oldMiddle = from.slice(prefix, from.length - suffix);
  const newMiddle = to.slice(prefix, to.length - suffix);
  const parts = diffWordsWithSpace(oldMiddle, newMiddle, { maxEditLength: MAX_DIFFERENCES });
  const shortenMiddle = (leftOut: 'added' | 'removed') =>
    parts
      ?.filter((part) => !part[leftOut])
      .map(({ added, removed, value }) => (added || removed ? value : shortenUnchanged(value)))
      .join('');
  const before = prefix > CONTEXT_LENGTH ? `…${from.slice(prefix - CONTEXT_LENGTH, prefix)}` : from.slice(0, prefix);
  const after = from.slice(from.length - suffix).slice(0, CONTEXT_LENGTH) + (suffix > CONTEXT_LENGTH ? '…' : '');
  // A cut may have split a character that takes two UTF-16 units.
  const withContext = (middle: string) => (before + middle + after).replace(/\p{Surrogate}/gu, '');
  return [withContext(shortenMiddle('added') ?? oldMiddle), withContext(shortenMiddle('removed') ?? newMiddle)];
}

/** Compares two values of several lines. Returns nothing if they have no line in common. */
export function changedLines(from: string, to: string): ChangedLines[] | undefined {
  if (!from.includes('\n') || !to.includes('\n')) return undefined;
  const parts = diffLines(from, to, { maxEditLength: MAX_DIFFERENCES });
  if (!parts?.some(({ added, removed }) => !added && !removed)) return undefined;

  const hunks: ChangedLines[] = [];
  let line = 1;
  for (const [index, { added, removed, value, count }] of parts.entries()) {
    if (added || removed) {
      if (!parts[index - 1]?.removed) hunks.push({ line, removed: [], added: [] });
      hunks.at(-1)?.[added ? 'added' : 'removed'].push(...value.replace(/\n$/, '').split('\n'));
    }
    if (!added) line += count;
  }
  // If only the final line break differs, the two lines would look the same.
  return hunks.some(({ removed, added }) => removed.join('\n') === added.join('\n')) ? undefined : hunks;
}

function shortenUnchanged(text: string): string {
  return text.length > 3 * CONTEXT_LENGTH ? `${text.slice(0, CONTEXT_LENGTH)}…${text.slice(-CONTEXT_LENGTH)}` : text;
}
