import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { SavedPlanOrJournal } from '../history/run-recorder.ts';
import { replaceFileIfUnchanged } from '../manifests/edit/replace-file.ts';
import type { ParsedFile } from '../manifests/read/reader.ts';
import { skipped } from '../model/decision.ts';
import { type Reason, reason } from '../model/diagnostics/diagnostic.ts';
import type { KubeObject } from '../model/object.ts';
import type { ObjectResult } from '../model/object-result.ts';
import { type Plan, type PlanItem, pendingItems, previewsInPlan } from '../plan/plan.ts';
import type { ManifestTarget } from '../sources/manifests/manifest-target.ts';
import { countWithNoun } from '../text/wording.ts';
import { groupBy } from '../util/group-by.ts';
import { type RenderOptions, renderEdits } from './render-edits.ts';
import { WriteScheduler } from './write-scheduler.ts';
import { inPlanOrder, type Writer } from './writer.ts';

/** A file's text before and after the edits. */
export interface EditedFile {
  path: string;
  originalText: string;
  editedText: string;
  /** With `needsObjects`: every object of the file after the edits, whether it matched or not. */
  objects: KubeObject[];
}

export interface FileWriterOptions extends RenderOptions {
  inPlace: boolean;
}

/** Edits manifests in memory first, so that a preview shows the edits that would fail. With `inPlace`, it saves them. */
export class FileWriter implements Writer<EditedFile> {
  /** The files that `--local` prints, in order. This includes files in which nothing changes. */
  readonly files: EditedFile[] = [];
  readonly #options: FileWriterOptions;
  readonly #scheduler = new WriteScheduler({ concurrency: 1 });
  #rewrittenCount = 0;

  constructor(options: FileWriterOptions, signal: AbortSignal) {
    this.#options = options;
    this.#scheduler.stopOn(signal, reason('interrupted', {}));
  }

  /** Adds a file without edits. If the file has matches, the next call of `prepareItems` edits it. */
  addFile({ path, text, documents }: ParsedFile): EditedFile {
    const manifests = this.#options.needsObjects ? documents.flatMap(({ manifests }) => manifests) : [];
    const file = { path, originalText: text, editedText: text, objects: manifests.map(({ object }) => object) };
    this.files.push(file);
    return file;
  }

  /** Edits one file in memory. `items` are all the matches in that file. Those whose edit is impossible become failures. */
  prepareItems(
    items: PlanItem<ManifestTarget>[],
    writeTargetOf: (item: PlanItem<ManifestTarget>) => ManifestTarget,
  ): PlanItem<EditedFile>[] {
    const matches = items.map((item) => ({ target: writeTargetOf(item), preview: item.preview }));
    const parsedFile = matches[0]?.target.file;
    if (!parsedFile) return [];
    const lastAdded = this.files.at(-1);
    let file = lastAdded?.path === parsedFile.path ? lastAdded : undefined;
    // A file with no object, such as Helm values, was not added yet. It is printed only if it is edited.
    if (!file && pendingItems(items).length > 0) file = this.addFile(parsedFile);

    const { text, objects, previews } = renderEdits(parsedFile, matches, this.#options);
    if (file) Object.assign(file, { editedText: text, objects });
    return previews.map((preview, index): PlanItem<EditedFile> => {
      const item = items[index];
      return file && item?.is === 'pending' && preview.result === 'planned'
        ? { ...item, preview, writeTarget: file }
        : { is: 'final', preview };
    });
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
  async #save({ path, originalText, editedText }: EditedFile): Promise<Reason | undefined> {
    const failure = replaceFileIfUnchanged(path, originalText, editedText);
    if (!failure) this.#rewrittenCount++;
    // Files are written synchronously, so pause to let a signal handler stop the run.
    await yieldToEventLoop();
    return failure;
  }
}
