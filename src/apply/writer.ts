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

/** Puts the outcomes of the pending items back among the others. */
export async function* amongItems(items: Item<unknown>[], written: AsyncIterator<Outcome>): AsyncGenerator<Outcome> {
  for (const item of items) yield item.is === 'pending' ? (await written.next()).value : item.outcome;
  // Lets the writer come to its end, even if it had nothing to write.
  await written.next();
}
