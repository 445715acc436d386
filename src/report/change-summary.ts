import type { ObjectResult } from '../model/object-result.ts';
import { compareText, countWithNoun } from '../text/wording.ts';
import { groupBy } from '../util/group-by.ts';
import { changesForReaders, describeKey, formatChangedValue, type ReadableChange } from './changes.ts';
import { cutToWidth } from './columns.ts';
import { differingParts } from './excerpts.ts';

/** This many rows fit on one screen, together with the counts and the warnings. */
const MAX_BRIEF_ROWS = 16;
const MAX_ROWS = 200;
const MAX_VALUE_WIDTH = 70;

interface SummaryRow {
  key: string;
  text: string;
  count: number;
}

/** The changes of all objects, with equal changes on one line, as in `27  owner: billing → money`. */
export function summarizeChanges(objects: ObjectResult[], isComplete: boolean): string[] {
  const rowsByChange = new Map<string, SummaryRow>();
  for (const object of objects.filter(({ result }) => result === 'planned' || result === 'changed')) {
    for (const change of changesForReaders(object)) {
      const key = describeKey(change);
      const values = valuesToShow(change);
      const id = JSON.stringify([key, values]);
      const formatted = values.map((value) => cutToWidth(formatChangedValue(change, value), MAX_VALUE_WIDTH));
      const row = rowsByChange.get(id) ?? {
        key,
        text: values.length > 0 ? `${key}: ${formatted.join(' → ')}` : key,
        count: 0,
      };
      rowsByChange.set(id, row);
      row.count++;
    }
  }
  if (rowsByChange.size === 0) return [];

  const rows = fitRows([...rowsByChange.values()], isComplete ? MAX_ROWS : MAX_BRIEF_ROWS);
  const width = String(Math.max(...rows.map(({ count }) => count))).length;
  return ['Changes:', ...rows.map(({ count, text }) => `  ${String(count).padStart(width)}  ${text}`)];
}

/** Renames that keep their value count as the same change, whatever each value is. */
function valuesToShow({ oldKey, from, to }: ReadableChange): (string | null)[] {
  if (oldKey !== undefined && from === to) return [];
  return from === null || to === null ? [from, to] : differingParts(from, to);
}

/** Merges rows until they fit. Each key gets the same share of rows, so a key with many changes cannot hide the others. */
function fitRows(allRows: SummaryRow[], maxRows: number): SummaryRow[] {
  const byKey = [...groupBy(allRows, ({ key }) => key).values()].map((keyRows) =>
    keyRows.sort((a, b) => b.count - a.count || compareText(a.text, b.text)),
  );
  byKey.sort((a, b) => totalCount(b) - totalCount(a) || compareText(a[0]?.key ?? '', b[0]?.key ?? ''));

  const rowsNeeded = (share: number) => byKey.reduce((sum, keyRows) => sum + Math.min(keyRows.length, share), 0);
  let share = 1;
  while (share < maxRows && rowsNeeded(share + 1) <= maxRows) share++;

  const rows = byKey.flatMap((keyRows) => {
    if (keyRows.length <= share) return keyRows;
    const merged = keyRows.slice(share - 1);
    const key = merged[0]?.key ?? '';
    const text = `${key}: ${merged.length} ${share > 1 ? 'other' : 'different'} changes`;
    return [...keyRows.slice(0, share - 1), { key, count: totalCount(merged), text }];
  });
  if (rows.length <= maxRows) return rows;
  const rest = rows.slice(maxRows - 1);
  return [
    ...rows.slice(0, maxRows - 1),
    { key: '', count: totalCount(rest), text: `in ${countWithNoun(rest.length, 'other key')}` },
  ];
}

function totalCount(rows: SummaryRow[]): number {
  return rows.reduce((sum, { count }) => sum + count, 0);
}
