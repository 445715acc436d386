import { reason } from '../../model/diagnostics/diagnostic.ts';
import { itemsOfList, withItemsAdded, withItemsRemoved } from '../../model/list-value.ts';
import type { EditedValue, ItemEdit } from './part-edit.ts';

/**
 * Items are added before others are removed. So the only item of a list can be replaced, and a new item takes its
 * separator from the list as it was. An item that one template removes and another adds stays where it is.
 */
export function editItems(key: string, value: string | null, edits: ItemEdit[]): EditedValue {
  const added = edits.flatMap(({ type, items }) => (type === 'add-item' ? items : []));
  const removed = edits.flatMap(({ items }) => items.filter((item) => !added.includes(item)));
  const edited = withItemsRemoved(withItemsAdded(value ?? '', added), removed);
  if (edited === (value ?? '')) return { value };
  if (itemsOfList(edited).length > 0) return { value: edited };
  return edits.every(({ allowsEmpty }) => allowsEmpty) ? { value: null } : { problem: reason('last-item', { key }) };
}
