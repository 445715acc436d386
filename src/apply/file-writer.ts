import { setImmediate as nextTurn } from 'node:timers/promises';
import { groupBy } from '../group-by.ts';
import type { ParsedFile } from '../manifests/reader.ts';
import { replaceFile } from '../manifests/replace-file.ts';
import type { KubeObject } from '../model/object.ts';
import { type Outcome, skipped } from '../model/verdict.ts';
import { type Item, outcomesOf, type Plan, pendingIn } from '../plan/plan.ts';
import type { Receipt } from '../records/keeper.ts';
import type { ManifestHome } from '../sources/manifests.ts';
import { counted } from '../wording.ts';
import { draftMaps, draftObjects } from './redraft.ts';
import { Schedule } from './schedule.ts';
import { INTERRUPTED, inPlanOrder, type Writer } from './writer.ts';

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
  open({ path, text, documents }: ParsedFile): Draft {
    const kept = this.#filing.keepsObjects ? documents.flatMap(({ manifests }) => manifests) : [];
    const draft = { path, text, edited: text, objects: kept.map(({ object }) => object) };
    this.drafts.push(draft);
    return draft;
  }

  /** The items are those of one file. */
  draft(items: Item<ManifestHome>[], homeOf: (item: Item<ManifestHome>) => ManifestHome): Item<Draft>[] {
    if (!items[0]) return [];
    const { file, map } = homeOf(items[0]);
    const last = this.drafts.at(-1);
    // A file with no object is printed only if it is edited.
    const draft = last?.path === file.path ? last : pendingIn(items).length > 0 ? this.open(file) : undefined;
    const redraft = map
      ? draftMaps(file, items, homeOf, this.#filing)
      : draftObjects(file, items, homeOf, this.#filing);
    if (draft) Object.assign(draft, { edited: redraft.text, objects: redraft.objects });
    return redraft.outcomes.map((outcome, index): Item<Draft> => {
      const item = items[index] as Item<ManifestHome>;
      return item.is === 'pending' && outcome.result === 'planned'
        ? { ...item, outcome, home: draft as Draft }
        : { is: 'settled', outcome };
    });
  }

  destination({ items }: Plan<Draft>): string {
    return counted(new Set(pendingIn(items).map(({ home }) => home)).size, 'file');
  }

  rehearse(plan: Plan<Draft>): Outcome[] {
    return outcomesOf(plan);
  }

  write({ items }: Plan<Draft>): AsyncIterable<Outcome> {
    return inPlanOrder(items, pendingIn(items), this.#writeFiles(items));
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
