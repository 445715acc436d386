import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { SavedPlanOrJournal } from '../history/run-recorder.ts';
import { replaceFilesIfUnchanged } from '../manifests/edit/replace-file.ts';
import { skipped } from '../model/decision.ts';
import { type Reason, reason } from '../model/diagnostics/diagnostic.ts';
import type { ObjectResult } from '../model/object-result.ts';
import { type Plan, type PlanItem, pendingItems, previewsInPlan } from '../plan/plan.ts';
import { countWithNoun } from '../text/wording.ts';
import { groupBy } from '../util/group-by.ts';
import type { EditedFile } from './prepare-file.ts';
import { WriteScheduler } from './write-scheduler.ts';
import { inPlanOrder, type Writer } from './writer.ts';

/** With `inPlace`, saves the edited files. Without it, the printed documents are the write, so it only gives the results. */
export class FileWriter implements Writer<EditedFile> {
  readonly #options: { inPlace: boolean };
  readonly #scheduler = new WriteScheduler({ concurrency: 1 });
  #rewrittenCount = 0;

  constructor(options: { inPlace: boolean }, signal: AbortSignal) {
    this.#options = options;
    this.#scheduler.stopOn(signal, reason('interrupted', {}));
  }

  destination({ items }: Plan<EditedFile>): string {
    return countWithNoun(new Set(pendingItems(items).map(({ writeTarget }) => writeTarget)).size, 'file');
  }

  dryRun(plan: Plan<EditedFile>): ObjectResult[] {
    return previewsInPlan(plan);
  }

  write({ items }: Plan<EditedFile>): AsyncIterable<ObjectResult> {
    return inPlanOrder(items, pendingItems(items), this.#writeFiles(items));
  }

  async finish(): Promise<SavedPlanOrJournal> {
    return { is: 'files', rewritten: this.#rewrittenCount };
  }

  async *#writeFiles(items: PlanItem<EditedFile>[]): AsyncGenerator<ObjectResult> {
    const itemsByFile = [...groupBy(pendingItems(items), ({ writeTarget }) => writeTarget)];
    const resultsByFile = this.#scheduler.run(itemsByFile, {
      write: async ([file, fileItems]) => {
        const failure = this.#options.inPlace ? await this.#save(file) : undefined;
        const result = failure ? 'failed' : 'changed';
        return fileItems.map(({ preview }): ObjectResult => ({ ...preview, result, reason: failure }));
      },
      skip: ([, fileItems], why) => fileItems.map(({ preview }) => ({ ...preview, ...skipped(why) })),
    });
    for await (const results of resultsByFile) yield* results;
  }

  /** Returns the reason if the file could not be saved. */
  async #save(file: EditedFile): Promise<Reason | undefined> {
    const failure = replaceFilesIfUnchanged([file])?.reason;
    if (!failure) this.#rewrittenCount++;
    // Files are written synchronously, so pause to let a signal handler stop the run.
    await yieldToEventLoop();
    return failure;
  }
}
