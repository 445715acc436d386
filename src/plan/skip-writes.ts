import { type Outcome, skipped } from '../model/decision.ts';
import { type Plan, type PlanItem, pendingItems } from './plan.ts';
import { ownersFirst } from './write-order.ts';

/**
 * Defers all but the first objects that need a change. They are chosen here, so that a write never reaches an object
 * that its preview left out, even if one of the chosen turns out not to need it.
 */
export function applyLimit<WriteTarget>(limit: number | undefined, plan: Plan<WriteTarget>): Plan<WriteTarget> {
  if (limit === undefined) return plan;
  const needed = pendingItems(plan.items).filter(({ outcome }) => outcome.result === 'planned');
  const deferred = new Set<PlanItem<WriteTarget>>(ownersFirst(needed).slice(limit));
  const items = plan.items.map((item): PlanItem<WriteTarget> => {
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
export function skipAllWrites<WriteTarget>(reason: string, plan: Plan<WriteTarget>): Plan<WriteTarget> {
  const items = plan.items.map(
    ({ is, outcome }): PlanItem<WriteTarget> => ({
      is: 'settled',
      outcome: is === 'pending' ? skip(outcome, reason) : outcome,
    }),
  );
  return { ...plan, items };
}

function skip(outcome: Outcome, reason: string): Outcome {
  return { ...outcome, ...skipped(reason) };
}
