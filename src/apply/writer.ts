import type { SavedState } from '../history/run-recorder.ts';
import type { Outcome } from '../model/decision.ts';
import type { Plan, PlanItem, Remains } from '../plan/plan.ts';

export const INTERRUPTED = 'not reached before the run was interrupted';

/** Stores a plan's changes in one kind of place. Its outcomes come in the plan's order, one for each item. */
export interface Writer<WriteTarget> {
  /** Where the changes would go, for the question before they do. */
  destination: (plan: Plan<WriteTarget>) => string;
  /** A dry run. */
  rehearse: (plan: Plan<WriteTarget>) => Iterable<Outcome> | AsyncIterable<Outcome>;
  write: (plan: Plan<WriteTarget>) => Iterable<Outcome> | AsyncIterable<Outcome>;
  /** What a write has to say besides its outcomes. */
  findings?: () => Remains | undefined;
  /** Completes the run's records. */
  close: (plan: Plan<WriteTarget>, outcomes: Outcome[]) => Promise<SavedState>;
}

/** An outcome for each item of the plan. `written` yields those of the pending items, in the order of `writeOrder`. */
export async function* inPlanOrder(
  items: PlanItem<unknown>[],
  writeOrder: PlanItem<unknown>[],
  written: AsyncIterator<Outcome>,
): AsyncGenerator<Outcome> {
  const received = new Map<PlanItem<unknown> | undefined, Outcome>();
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
