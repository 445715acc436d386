import type { Outcome } from '../model/decision.ts';
import { compareText, countWithNoun } from '../text/wording.ts';
import { groupBy } from '../util/group-by.ts';
import { cut } from './columns.ts';
import { excerpts } from './excerpts.ts';
import { describeKey, type Pair, pairsOf } from './pairs.ts';
import { formatValue } from './values.ts';

/** With the counts and the warnings, this fits a screen. */
const SCREEN_ROWS = 16;
const MOST_ROWS = 200;
const WIDEST_VALUE = 70;

interface Group {
  key: string;
  text: string;
  count: number;
}

/** The changes of all objects, with those that are alike on one line: `27  owner: billing → money`. */
export function digestOf(outcomes: Outcome[], isBrief: boolean): string[] {
  const groups = new Map<string, Group>();
  for (const outcome of outcomes.filter(({ result }) => result === 'planned' || result === 'changed')) {
    for (const pair of pairsOf(outcome)) {
      const key = describeKey(pair);
      const values = valuesOf(pair);
      const id = JSON.stringify([key, values]);
      const text =
        values.length > 0 ? `${key}: ${values.map((value) => cut(formatValue(value), WIDEST_VALUE)).join(' → ')}` : key;
      const group = groups.get(id) ?? { key, text, count: 0 };
      groups.set(id, group);
      group.count++;
    }
  }
  if (groups.size === 0) return [];

  const rows = folded([...groups.values()], isBrief ? SCREEN_ROWS : MOST_ROWS);
  const width = String(Math.max(...rows.map(({ count }) => count))).length;
  return ['Changes:', ...rows.map(({ count, text }) => `  ${String(count).padStart(width)}  ${text}`)];
}

/** A rename that keeps its value is the same change whatever that is. */
function valuesOf({ old, from, to }: Pair): (string | null)[] {
  if (old !== undefined && from === to) return [];
  return from === null || to === null ? [from, to] : excerpts(from, to);
}

/** Too many are folded by key, so that a key with few changes is not lost behind one with many. */
function folded(groups: Group[], mostRows: number): Group[] {
  const byKey = [...groupBy(groups, ({ key }) => key).values()].map((own) =>
    own.sort((a, b) => b.count - a.count || compareText(a.text, b.text)),
  );
  byKey.sort((a, b) => total(b) - total(a) || compareText(a[0]?.key ?? '', b[0]?.key ?? ''));
  const rowsAt = (share: number) => byKey.reduce((rows, own) => rows + Math.min(own.length, share), 0);
  let share = 1;
  while (share < mostRows && rowsAt(share + 1) <= mostRows) share++;

  const rows = byKey.flatMap((own) => {
    if (own.length <= share) return own;
    const rest = own.slice(share - 1);
    const key = rest[0]?.key ?? '';
    return [
      ...own.slice(0, share - 1),
      { key, count: total(rest), text: `${key}: ${rest.length} ${share > 1 ? 'other' : 'different'} changes` },
    ];
  });
  if (rows.length <= mostRows) return rows;
  const rest = rows.slice(mostRows - 1);
  return [
    ...rows.slice(0, mostRows - 1),
    { key: '', count: total(rest), text: `in ${countWithNoun(rest.length, 'other key')}` },
  ];
}

function total(groups: Group[]): number {
  return groups.reduce((sum, { count }) => sum + count, 0);
}
