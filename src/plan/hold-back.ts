import { type Outcome, skipped } from '../model/verdict.ts';
import { type Item, type Plan, pendingIn } from './plan.ts';
import { ownersFirst } from './write-order.ts';

/**
 * Defers all but the first objects that need a change. They are chosen here, so that a write never reaches an object
 * that its preview left out, even if one of the chosen turns out not to need it.
 */
export function limitedTo<Home>(limit: number | undefined, plan: Plan<Home>): Plan<Home> {
  if (limit === undefined) return plan;
  const needed = pendingIn(plan.items).filter(({ outcome }) => outcome.result === 'planned');
  const deferred = new Set<Item<Home>>(ownersFirst(needed).slice(limit));
  const items = plan.items.map((item): Item<Home> => {
    const { outcome } = item;
    if (!deferred.has(item)) return item;
    return {
      is: 'deferred',
      outcome: { ...skip(outcome, `beyond --limit ${limit}`), isDeferred: true },
      planned: outcome,
    };
  });
  return { ...plan, items };
}

export function isIncomplete({ problems, items }: Plan<unknown>): boolean {
  return problems.length > 0 || items.some(({ is }) => is === 'unread');
}

/** Leaves nothing to write, and nothing to journal. */
export function calledOff<Home>(reason: string, plan: Plan<Home>): Plan<Home> {
  const items = plan.items.map(
    ({ is, outcome }): Item<Home> => ({ is: 'settled', outcome: is === 'pending' ? skip(outcome, reason) : outcome }),
  );
  return { ...plan, items };
}

function skip(outcome: Outcome, reason: string): Outcome {
  return { ...outcome, ...skipped(reason) };
}
