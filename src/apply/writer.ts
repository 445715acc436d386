import type { SavedPlanOrJournal } from '../history/run-recorder.ts';
import type { Diagnostic } from '../model/diagnostics/diagnostic.ts';
import type { ObjectResult } from '../model/object-result.ts';
import type { Plan, PlanItem } from '../plan/plan.ts';

export type ObjectResults = Iterable<ObjectResult> | AsyncIterable<ObjectResult>;

/** Stores the changes of a plan, in clusters or in files. It gives one result for each item, in the plan's order. */
export interface Writer<WriteTarget> {
  /** Where the changes would go, for the question that `--interactive` asks. */
  destination: (plan: Plan<WriteTarget>) => string;
  dryRun: (plan: Plan<WriteTarget>) => ObjectResults;
  write: (plan: Plan<WriteTarget>) => ObjectResults;
  /** The warnings and errors of the write or the dry run, once that has ended. */
  diagnostics?: () => Diagnostic[];
  /** Saves the plan or closes the journal, and says what the run has stored. */
  finish: (plan: Plan<WriteTarget>) => Promise<SavedPlanOrJournal>;
}

/** Yields a result for each item of the plan. `written` yields those of the pending items, in the order of `writeOrder`. */
export async function* inPlanOrder(
  items: PlanItem<unknown>[],
  writeOrder: PlanItem<unknown>[],
  written: AsyncIterator<ObjectResult>,
): AsyncGenerator<ObjectResult> {
  const received = new Map<PlanItem<unknown> | undefined, ObjectResult>();
  let count = 0;
  for (const item of items) {
    while (item.is === 'pending' && !received.has(item))
      received.set(writeOrder[count++], (await written.next()).value);
    yield received.get(item) ?? item.preview;
    received.delete(item);
  }
  // The writer has to run to its end, even if it had nothing to write.
  await written.next();
}
