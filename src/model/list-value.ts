import { quoted } from '../text/wording.ts';
import { UsageError } from '../util/errors.ts';

/** The items of a comma-separated list, without the spaces around them. An empty item does not count. */
export function itemsOfList(value: string): string[] {
  return value.split(',').flatMap((item) => item.trim() || []);
}

/** Returns the item without the spaces around it, or throws a usage error. `inputName` is the flag that it came from. */
export function checkItem(item: string, inputName: string): string {
  if (item.trim() === '') {
    throw new UsageError(`${inputName}: the item is empty`, {
      commandLine: 'Give an item. Is a shell variable unset?',
      rulesFile: 'Give an item.',
    });
  }
  if (item.includes(',')) {
    throw new UsageError(`${inputName}: the item ${quoted(item)} has a comma`, `Use ${inputName} once for each item.`);
  }
  return item.trim();
}

/** Adds the items that the list lacks after its last item, with the separator that comes before that item. */
export function withItemsAdded(value: string, items: string[]): string {
  const present = new Set(itemsOfList(value));
  const added = [...new Set(items)].filter((item) => !present.has(item));
  if (added.length === 0) return value;
  const spans = spansOfItems(value);
  const [last, beforeLast] = [spans.at(-1), spans.at(-2)];
  if (!last) return added.join(',');
  const gap = beforeLast ? value.slice(beforeLast.end, last.start) : '';
  const separator = /^\s*,\s*$/.test(gap) ? gap : ',';
  return value.slice(0, last.end) + added.map((item) => separator + item).join('') + value.slice(last.end);
}

/** Removes every occurrence of the items, each with one separator. */
export function withItemsRemoved(value: string, items: string[]): string {
  const removed = new Set(items);
  const spans = spansOfItems(value);
  const kept = spans.flatMap(({ start, end }, index) =>
    removed.has(value.slice(start, end)) ? [] : { start, end, nextStart: spans[index + 1]?.start },
  );
  if (kept.length === spans.length) return value;
  const keptText = kept.map(({ start, end, nextStart }, index) =>
    value.slice(start, index === kept.length - 1 ? end : nextStart),
  );
  return value.slice(0, spans[0]?.start) + keptText.join('') + value.slice(spans.at(-1)?.end);
}

function spansOfItems(value: string): { start: number; end: number }[] {
  return [...value.matchAll(/[^,\s][^,]*/g)].map(({ 0: text, index }) => ({
    start: index,
    end: index + text.trimEnd().length,
  }));
}
