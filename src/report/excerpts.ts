import { diffLines, diffWordsWithSpace } from 'diff';

/** Up to this length, a value on one line is shown whole. */
const SHORT = 60;
const CONTEXT = 20;
/** With more differences than this, a value is not an edit of the other. */
const MOST_EDITS = 100;

/** The parts in which two long values differ, with a little of what they share. */
export function excerpts(from: string, to: string): [string, string] {
  if (Math.min(from.length, to.length) <= SHORT) return [from, to];
  let [head, tail] = [0, 0];
  const most = Math.min(from.length, to.length);
  while (head < most && from[head] === to[head]) head++;
  while (head + tail < most && from.at(-1 - tail) === to.at(-1 - tail)) tail++;
  const [old, added] = [from.slice(head, from.length - tail), to.slice(head, to.length - tail)];

  const parts = diffWordsWithSpace(old, added, { maxEditLength: MOST_EDITS });
  const middle = (whole: string, other: 'added' | 'removed') =>
    parts?.map((part) => (part[other] ? '' : part.added || part.removed ? part.value : elided(part.value))).join('') ??
    whole;
  const before = head > CONTEXT ? `…${from.slice(head - CONTEXT, head)}` : from.slice(0, head);
  const after = from.slice(from.length - tail).slice(0, CONTEXT) + (tail > CONTEXT ? '…' : '');
  const whole = (text: string) => text.replace(/\p{Surrogate}/gu, '');
  return [whole(before + middle(old, 'added') + after), whole(before + middle(added, 'removed') + after)];
}

/** The lines that differ between two values of several, if they share any, with their numbers. */
export function changedLines(
  from: string,
  to: string,
): { line: number; removed: string[]; added: string[] }[] | undefined {
  if (!from.includes('\n') || !to.includes('\n')) return undefined;
  const parts = diffLines(from, to, { maxEditLength: MOST_EDITS });
  if (!parts?.some(({ added, removed }) => !added && !removed)) return undefined;
  const hunks: { line: number; removed: string[]; added: string[] }[] = [];
  let line = 1;
  for (const [index, { added, removed, value, count }] of parts.entries()) {
    if (added || removed) {
      if (!parts[index - 1]?.removed) hunks.push({ line, removed: [], added: [] });
      hunks.at(-1)?.[added ? 'added' : 'removed'].push(...value.replace(/\n$/, '').split('\n'));
    }
    if (!added) line += count;
  }
  // A change of the last line break alone would show as no change.
  return hunks.some(({ removed, added }) => removed.join('\n') === added.join('\n')) ? undefined : hunks;
}

function elided(shared: string): string {
  return shared.length > 3 * CONTEXT ? `${shared.slice(0, CONTEXT)}…${shared.slice(-CONTEXT)}` : shared;
}
