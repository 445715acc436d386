import { type Outcome, skipped } from '../model/verdict.ts';
import type { Item, Plan } from './plan.ts';

/**
 * Defers all but the first objects that need a change. They are chosen here, so that a write never reaches an object
 * that its preview left out, even if one of the chosen turns out not to need it.
 */
export function limitedTo<Home>(limit: number | undefined, plan: Plan<Home>): Plan<Home> {
  if (limit === undefined) return plan;
  let chosen = 0;
  const items = plan.items.map((item): Item<Home> => {
    const { is, outcome } = item;
    if (is !== 'pending' || outcome.result !== 'planned' || ++chosen <= limit) return item;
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
