import { includesChange } from '../model/change.ts';
import type { PendingItem } from './plan.ts';

/**
 * For each object, the owner that controls it, if the run makes one of the same changes to both. That owner has to be
 * written first, or its controller would copy the old values back to the object.
 */
export function ownersAmong<WriteTarget>(
  items: PendingItem<WriteTarget>[],
): Map<PendingItem<WriteTarget>, PendingItem<WriteTarget>> {
  const owners = new Map<PendingItem<WriteTarget>, PendingItem<WriteTarget>>();
  const controlled = items.filter(({ outcome }) => outcome.controlledBy !== undefined);
  if (controlled.length === 0) return owners;
  const byUid = new Map(items.map((item) => [`${item.outcome.ref.uid} ${item.outcome.ref.context}`, item]));
  for (const item of controlled) {
    const { controlledBy, ref, changes } = item.outcome;
    const owner = byUid.get(`${controlledBy} ${ref.context}`);
    if (owner && changes.some((change) => includesChange(owner.outcome.changes, change))) owners.set(item, owner);
  }
  return owners;
}

/** The items in their own order, except that an owner is moved before the objects that it controls. */
export function ownersFirst<WriteTarget>(
  items: PendingItem<WriteTarget>[],
  owners = ownersAmong(items),
): PendingItem<WriteTarget>[] {
  const ordered: PendingItem<WriteTarget>[] = [];
  const seen = new Set<PendingItem<WriteTarget>>();
  function add(item: PendingItem<WriteTarget> | undefined): void {
    if (!item || seen.has(item)) return;
    seen.add(item);
    add(owners.get(item));
    ordered.push(item);
  }
  items.forEach(add);
  return ordered;
}
