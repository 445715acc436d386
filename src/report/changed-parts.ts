import { jsonDifferences } from '../model/json-differences.ts';
import { isJsonObjectOrArray } from '../model/json-member.ts';
import { itemsOfList, withItemsAdded, withItemsRemoved } from '../model/list-value.ts';
import type { MemberPath } from '../model/member-path.ts';

/** One item of a list or one member of a JSON value, before and after. A member's values are JSON. */
export interface ChangedPart {
  part: 'item' | MemberPath;
  from: string | null;
  to: string | null;
}

/**
 * The items or members in which two values differ. Returns nothing if the values are better shown whole. It uses only the
 * two values, so a saved plan and an undo look like the edit that they came from.
 */
export function changedParts(from: string, to: string): ChangedPart[] | undefined {
  const parts = /^\s*[[{]/.test(from) || /^\s*[[{]/.test(to) ? changedMembers(from, to) : changedItems(from, to);
  return parts.length > 0 ? parts : undefined;
}

function changedMembers(from: string, to: string): ChangedPart[] {
  const differences = (isJsonObjectOrArray(from) && jsonDifferences(from, to)) || [];
  if (differences.some(({ path }) => path.length === 0)) return [];
  // A line break in JSON is never inside a string.
  const onOneLine = (json: string | null) =>
    json
      ?.split('\n')
      .map((line) => line.trim())
      .join(' ') ?? null;
  return differences.map(({ path, from, to }) => ({ part: path, from: onOneLine(from), to: onOneLine(to) }));
}

function changedItems(from: string, to: string): ChangedPart[] {
  if (!from.includes(',') && !to.includes(',')) return [];
  const [oldItems, newItems] = [new Set(itemsOfList(from)), new Set(itemsOfList(to))];
  const removed = [...oldItems].filter((item) => !newItems.has(item));
  const added = [...newItems].filter((item) => !oldItems.has(item));
  if (removed.length === oldItems.size || [...oldItems, ...newItems].some((item) => item.includes('\n'))) return [];
  // Any other change, such as a new order, must not be hidden. An undo is an item edit in reverse.
  const isItemEdit =
    withItemsRemoved(withItemsAdded(from, added), removed) === to ||
    withItemsRemoved(withItemsAdded(to, removed), added) === from;
  if (!isItemEdit) return [];
  if (removed.length === 1 && added.length === 1) return [{ part: 'item', from: removed.join(), to: added.join() }];
  return [
    ...removed.map((item): ChangedPart => ({ part: 'item', from: item, to: null })),
    ...added.map((item): ChangedPart => ({ part: 'item', from: null, to: item })),
  ];
}
