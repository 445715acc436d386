import { includesChange } from '../model/change.ts';
import type { ObjectEdit } from '../model/object-edit.ts';

/**
 * Maps each item to the item of the owner that controls it, if the run makes one of the same changes to both. That
 * owner has to be written first, or its controller would copy the old values back to the object.
 */
export function findOwners<Item extends { edit: ObjectEdit }>(items: Item[]): Map<Item, Item> {
  const owners = new Map<Item, Item>();
  const controlled = items.filter(({ edit }) => edit.controlledBy !== undefined);
  if (controlled.length === 0) return owners;

  const byUid = new Map(items.map((item) => [`${item.edit.ref.uid} ${item.edit.ref.context}`, item]));
  for (const item of controlled) {
    const { controlledBy, ref, changes } = item.edit;
    const owner = byUid.get(`${controlledBy} ${ref.context}`);
    if (owner && changes.some((change) => includesChange(owner.edit.changes, change))) owners.set(item, owner);
  }
  return owners;
}

/** Keeps the order of the items, except that an owner is moved before the objects that it controls. */
export function ownersFirst<Item extends { edit: ObjectEdit }>(items: Item[], owners = findOwners(items)): Item[] {
  const ordered: Item[] = [];
  const seen = new Set<Item>();
  function add(item: Item | undefined): void {
    if (!item || seen.has(item)) return;
    seen.add(item);
    add(owners.get(item));
    ordered.push(item);
  }
  items.forEach(add);
  return ordered;
}
