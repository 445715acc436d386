import type { Outcome } from '../model/verdict.ts';
import type { Item, Plan, Remains } from '../plan/plan.ts';
import type { Receipt } from '../records/keeper.ts';

export const INTERRUPTED = 'not reached before the run was interrupted';

/** Stores a plan's changes in one kind of place. Its outcomes come in the plan's order, one for each item. */
export interface Writer<Home> {
  /** Where the changes would go, for the question before they do. */
  destination: (plan: Plan<Home>) => string;
  /** A dry run. */
  rehearse: (plan: Plan<Home>) => Iterable<Outcome> | AsyncIterable<Outcome>;
  write: (plan: Plan<Home>) => Iterable<Outcome> | AsyncIterable<Outcome>;
  /** What a write has to say besides its outcomes. */
  findings?: () => Remains | undefined;
  /** Completes the run's records. */
  close: (plan: Plan<Home>, outcomes: Outcome[]) => Promise<Receipt>;
}

/** An outcome for each item of the plan. `written` yields those of the pending items, in the order of `writeOrder`. */
export async function* inPlanOrder(
  items: Item<unknown>[],
  writeOrder: Item<unknown>[],
  written: AsyncIterator<Outcome>,
): AsyncGenerator<Outcome> {
  const received = new Map<Item<unknown> | undefined, Outcome>();
  let count = 0;
  for (const item of items) {
    while (item.is === 'pending' && !received.has(item))
      received.set(writeOrder[count++], (await written.next()).value);
    yield received.get(item) ?? item.outcome;
    received.delete(item);
  }
  // Lets the writer come to its end, even if it had nothing to write.
  await written.next();
}
