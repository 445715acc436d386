import { setImmediate as nextTurn } from 'node:timers/promises';
import { groupBy } from '../group-by.ts';
import { editFile } from '../manifests/edit-file.ts';
import type { ParsedFile } from '../manifests/reader.ts';
import { replaceFile } from '../manifests/replace-file.ts';
import { withChanges } from '../model/change.ts';
import type { KubeObject } from '../model/object.ts';
import { type Outcome, skipped } from '../model/verdict.ts';
import { type Item, outcomesOf, type Plan, pendingIn } from '../plan/plan.ts';
import type { Receipt } from '../records/keeper.ts';
import type { ManifestHome } from '../sources/manifests.ts';
import { counted } from '../wording.ts';
import { Schedule } from './schedule.ts';
import { amongItems, INTERRUPTED, type Writer } from './writer.ts';

/** A file, and what it would be after the edit. */
export interface Draft {
  path: string;
  text: string;
  edited: string;
  /** Every object as edited, matched or not, if they were asked for. */
  objects: KubeObject[];
}

export interface Filing {
  inPlace: boolean;
  /** Where the text is not kept it is not edited, so its anchors are no obstacle. */
  keepsText: boolean;
  keepsObjects: boolean;
}

/** Edits manifests in memory, so that a preview knows what cannot be done, and with `inPlace` replaces their files. */
export class FileWriter implements Writer<Draft> {
  readonly drafts: Draft[] = [];
  readonly #filing: Filing;
  readonly #schedule = new Schedule({ concurrency: 1 });
  #rewritten = 0;

  constructor(filing: Filing, signal: AbortSignal) {
    this.#filing = filing;
    this.#schedule.stopOn(signal, INTERRUPTED);
  }

  /** Begins a file's draft, which the next call of `draft` completes. */
  open({ path, text, documents }: ParsedFile): void {
    const kept = this.#filing.keepsObjects ? documents.flatMap(({ manifests }) => manifests) : [];
    this.drafts.push({ path, text, edited: text, objects: kept.map(({ object }) => object) });
  }

  draft(items: Item<ManifestHome>[]): Item<Draft>[] {
    const pending = pendingIn(items);
    const draft = this.drafts.at(-1) as Draft;
    const edits = new Map(pending.map(({ home, outcome }) => [home.manifest, outcome.changes]));
    const edited = pending[0] && editFile(pending[0].home.file, edits, this.#filing.keepsText);
    if (edited) {
      const stored = new Map(
        [...edits].flatMap(([one, changes]) => (edited.failures.has(one) ? [] : [[one.object, changes]])),
      );
      draft.edited = edited.text;
      draft.objects = draft.objects.map((object) => withChanges(object, stored.get(object) ?? []));
    }
    return items.map((item) => {
      if (item.is !== 'pending') return item;
      const reason = edited?.failures.get(item.home.manifest);
      return reason
        ? { is: 'settled', outcome: { ...item.outcome, result: 'failed', reason } }
        : { ...item, home: draft };
    });
  }

  destination({ items }: Plan<Draft>): string {
    return counted(new Set(pendingIn(items).map(({ home }) => home)).size, 'file');
  }

  rehearse(plan: Plan<Draft>): Outcome[] {
    return outcomesOf(plan);
  }

  write({ items }: Plan<Draft>): AsyncIterable<Outcome> {
    return amongItems(items, this.#writeFiles(items));
  }

  async close(): Promise<Receipt> {
    return { is: 'files', rewritten: this.#rewritten };
  }

  async *#writeFiles(items: Item<Draft>[]): AsyncGenerator<Outcome> {
    const files = [...groupBy(pendingIn(items), ({ home }) => home)];
    const written = this.#schedule.run(files, {
      write: async ([draft, pending]) => {
        const reason = this.#filing.inPlace ? await this.#replace(draft) : undefined;
        return pending.map(({ outcome }): Outcome => ({ ...outcome, result: reason ? 'failed' : 'changed', reason }));
      },
      skip: ([, pending], why) => pending.map(({ outcome }) => ({ ...outcome, ...skipped(why) })),
    });
    for await (const outcomes of written) yield* outcomes;
  }

  async #replace({ path, text, edited }: Draft): Promise<string | undefined> {
    const reason = replaceFile(path, text, edited);
    if (!reason) this.#rewritten++;
    // Lets a signal get a word in.
    await nextTurn();
    return reason;
  }
}
