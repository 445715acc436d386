import type { BuiltObject } from '../builds/build.ts';
import type { FindChangedSource } from '../builds/proof/source-snapshot.ts';
import { displayPath } from '../builds/repository.ts';
import type { SavedPlanOrJournal } from '../history/run-recorder.ts';
import { type FileReplacement, replaceFilesIfUnchanged } from '../manifests/edit/replace-file.ts';
import { type Reason, reason } from '../model/diagnostics/diagnostic.ts';
import type { ObjectResult } from '../model/object-result.ts';
import { type Plan, pendingItems, previewsInPlan } from '../plan/plan.ts';
import { skipAllWrites } from '../plan/skip-writes.ts';
import { countWithNoun } from '../text/wording.ts';
import type { Writer } from './writer.ts';

/** Saves the edited source files of builds. They were proven together, so it saves all of them or none. */
export class SourcesWriter implements Writer<BuiltObject> {
  readonly #files: FileReplacement[];
  readonly #findChangedSource: FindChangedSource;
  readonly #signal: AbortSignal;
  #rewrittenCount = 0;

  constructor(files: FileReplacement[], findChangedSource: FindChangedSource, signal: AbortSignal) {
    this.#files = files;
    this.#findChangedSource = findChangedSource;
    this.#signal = signal;
  }

  destination(): string {
    return countWithNoun(this.#files.length, 'file');
  }

  dryRun(plan: Plan<BuiltObject>): ObjectResult[] {
    return previewsInPlan(plan);
  }

  write(plan: Plan<BuiltObject>): ObjectResult[] {
    if (pendingItems(plan.items).length === 0) return previewsInPlan(plan);
    if (this.#signal.aborted) return previewsInPlan(skipAllWrites(reason('interrupted', {}), plan));
    const failure = this.#save();
    if (!failure) this.#rewrittenCount = this.#files.length;
    return plan.items.map(({ is, preview }) =>
      is === 'pending' ? { ...preview, result: failure ? 'failed' : 'changed', reason: failure } : preview,
    );
  }

  async finish(): Promise<SavedPlanOrJournal> {
    return { is: 'files', rewritten: this.#rewrittenCount };
  }

  /** Returns the reason if the files could not be saved. */
  #save(): Reason | undefined {
    const changed = this.#findChangedSource();
    if (changed) return reason('source-changed', { file: displayPath(changed) });
    // SIGINT and SIGTERM have handlers, which wait for this synchronous step. With none, SIGHUP would end it halfway.
    const ignore = () => {};
    process.on('SIGHUP', ignore);
    const failure = replaceFilesIfUnchanged(this.#files);
    process.off('SIGHUP', ignore);
    if (!failure) return undefined;
    const file = displayPath(failure.path);
    const { details } = failure.reason;
    if (!('cause' in details)) return reason('source-changed', { file });
    return reason('source-not-written', {
      file,
      cause: String(details.cause),
      notRestored: failure.notRestored.map(displayPath),
    });
  }
}
