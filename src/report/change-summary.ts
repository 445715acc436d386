import type { ObjectResult } from '../model/object-result.ts';
import { compareText } from '../text/wording.ts';
import { groupBy } from '../util/group-by.ts';
import { changesForReaders, describeKey, formatChangedValue, type ReadableChange } from './changes.ts';
import { cutToWidth } from './columns.ts';
import { differingParts } from './excerpts.ts';

/** More values than this, of one key, would fill the screen. */
const MAX_BRIEF_UNIQUE_VALUES = 16;
const MAX_UNIQUE_VALUES = 200;
const MAX_VALUE_WIDTH = 70;

interface SummaryRow {
  key: string;
  action: 'added' | 'removed' | 'replaced';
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
        action: actionOf(change),
        text: values.length > 0 ? `${key}: ${formatted.join(' → ')}` : key,
        count: 0,
      };
      rowsByChange.set(id, row);
      row.count++;
    }
  }
  if (rowsByChange.size === 0) return [];

  const maxUniqueValues = isComplete ? MAX_UNIQUE_VALUES : MAX_BRIEF_UNIQUE_VALUES;
  const groups = groupBy(rowsByChange.values(), ({ action, key }) => `${action} ${key}`);
  const rows = sortRows([...groups.values()].flatMap((group) => foldUniqueValues(group, maxUniqueValues)));
  const width = String(rows.reduce((highest, { count }) => Math.max(highest, count), 0)).length;
  return ['Changes:', ...rows.map(({ count, text }) => `  ${String(count).padStart(width)}  ${text}`)];
}

/** Renames that keep their value count as the same change, whatever each value is. */
function valuesToShow({ oldKey, from, to }: ReadableChange): (string | null)[] {
  if (oldKey !== undefined && from === to) return [];
  return from === null || to === null ? [from, to] : differingParts(from, to);
}

function actionOf({ from, to }: ReadableChange): SummaryRow['action'] {
  if (from === null) return 'added';
  return to === null ? 'removed' : 'replaced';
}

/**
 * The rare changes are the ones to review, so they are never folded. But if most objects gain or lose a value of their
 * own, as with a template, that is one common change. `rows` all have the same key and action.
 */
function foldUniqueValues(rows: SummaryRow[], maxUniqueValues: number): SummaryRow[] {
  const unique = rows.filter(({ count }) => count === 1);
  const [first] = unique;
  const isCommon = unique.length > maxUniqueValues && unique.length > totalCount(rows) / 2;
  if (!first || !isCommon || first.action === 'replaced') return rows;
  const text = `${first.key}: ${first.action}, with a different value each time`;
  return [...rows.filter(({ count }) => count > 1), { ...first, text, count: unique.length }];
}

/** Keeps the rows of a key together, with the most common first. */
function sortRows(rows: SummaryRow[]): SummaryRow[] {
  return [...groupBy(rows, ({ key }) => key)]
    .sort(([keyA, a], [keyB, b]) => totalCount(b) - totalCount(a) || compareText(keyA, keyB))
    .flatMap(([, keyRows]) => keyRows.sort((a, b) => b.count - a.count || compareText(a.text, b.text)));
}

function totalCount(rows: SummaryRow[]): number {
  return rows.reduce((sum, { count }) => sum + count, 0);
}
