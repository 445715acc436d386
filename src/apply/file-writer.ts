import { setImmediate as nextTurn } from 'node:timers/promises';
import type { SavedState } from '../history/run-recorder.ts';
import { replaceFile } from '../manifests/edit/replace-file.ts';
import type { ParsedFile } from '../manifests/read/reader.ts';
import { type Outcome, skipped } from '../model/decision.ts';
import type { KubeObject } from '../model/object.ts';
import { outcomesOf, type Plan, type PlanItem, pendingItems } from '../plan/plan.ts';
import type { ManifestTarget } from '../sources/manifests/manifest-source.ts';
import { countWithNoun } from '../text/wording.ts';
import { groupBy } from '../util/group-by.ts';
import { draftMaps, draftObjects } from './render-edits.ts';
import { WriteScheduler } from './write-scheduler.ts';
import { INTERRUPTED, inPlanOrder, type Writer } from './writer.ts';

/** A file, and what it would be after the edit. */
export interface EditedFile {
  path: string;
  text: string;
  edited: string;
  /** Every object as edited, matched or not, if they were asked for. */
  objects: KubeObject[];
}

export interface FileWriterOptions {
  inPlace: boolean;
  /** Where the text is not kept it is not edited, so its anchors are no obstacle. */
  keepsText: boolean;
  keepsObjects: boolean;
}

/** Edits manifests in memory, so that a preview knows what cannot be done, and with `inPlace` replaces their files. */
export class FileWriter implements Writer<EditedFile> {
  readonly drafts: EditedFile[] = [];
  readonly #filing: FileWriterOptions;
  readonly #schedule = new WriteScheduler({ concurrency: 1 });
  #rewritten = 0;

  constructor(filing: FileWriterOptions, signal: AbortSignal) {
    this.#filing = filing;
    this.#schedule.stopOn(signal, INTERRUPTED);
  }

  /** Begins a file's draft, which the next call of `draft` completes. */
  open({ path, text, documents }: ParsedFile): EditedFile {
    const kept = this.#filing.keepsObjects ? documents.flatMap(({ manifests }) => manifests) : [];
    const draft = { path, text, edited: text, objects: kept.map(({ object }) => object) };
    this.drafts.push(draft);
    return draft;
  }

  /** The items are those of one file. */
  draft(
    items: PlanItem<ManifestTarget>[],
    writeTargetOf: (item: PlanItem<ManifestTarget>) => ManifestTarget,
  ): PlanItem<EditedFile>[] {
    if (!items[0]) return [];
    const { file, map } = writeTargetOf(items[0]);
    const last = this.drafts.at(-1);
    // A file with no object is printed only if it is edited.
    const draft = last?.path === file.path ? last : pendingItems(items).length > 0 ? this.open(file) : undefined;
    const redraft = map
      ? draftMaps(file, items, writeTargetOf, this.#filing)
      : draftObjects(file, items, writeTargetOf, this.#filing);
    if (draft) Object.assign(draft, { edited: redraft.text, objects: redraft.objects });
    return redraft.outcomes.map((outcome, index): PlanItem<EditedFile> => {
      const item = items[index] as PlanItem<ManifestTarget>;
      return item.is === 'pending' && outcome.result === 'planned'
        ? { ...item, outcome, writeTarget: draft as EditedFile }
        : { is: 'settled', outcome };
    });
  }

  destination({ items }: Plan<EditedFile>): string {
    return countWithNoun(new Set(pendingItems(items).map(({ writeTarget }) => writeTarget)).size, 'file');
  }

  rehearse(plan: Plan<EditedFile>): Outcome[] {
    return outcomesOf(plan);
  }

  write({ items }: Plan<EditedFile>): AsyncIterable<Outcome> {
    return inPlanOrder(items, pendingItems(items), this.#writeFiles(items));
  }

  async close(): Promise<SavedState> {
    return { is: 'files', rewritten: this.#rewritten };
  }

  async *#writeFiles(items: PlanItem<EditedFile>[]): AsyncGenerator<Outcome> {
    const files = [...groupBy(pendingItems(items), ({ writeTarget }) => writeTarget)];
    const written = this.#schedule.run(files, {
      write: async ([draft, pending]) => {
        const reason = this.#filing.inPlace ? await this.#replace(draft) : undefined;
        return pending.map(({ outcome }): Outcome => ({ ...outcome, result: reason ? 'failed' : 'changed', reason }));
      },
      skip: ([, pending], why) => pending.map(({ outcome }) => ({ ...outcome, ...skipped(why) })),
    });
    for await (const outcomes of written) yield* outcomes;
  }

  async #replace({ path, text, edited }: EditedFile): Promise<string | undefined> {
    const reason = replaceFile(path, text, edited);
    if (!reason) this.#rewritten++;
    // Lets a signal get a word in.
    await nextTurn();
    return reason;
  }
}
