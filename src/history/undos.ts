import { identityOf } from '../model/object.ts';
import { groupBy } from '../util/group-by.ts';
import { hasAllPlannedValues, mayHaveChanged } from './format.ts';
import type { RunFile, RunFileEntry, RunFileHeader } from './schema.ts';

interface Undo {
  header: RunFileHeader;
  /** The objects that it restored, or found restored. */
  restored: Set<string>;
}

/** Tells which changes have been taken back, going by the journals of the undos. */
export class Undos {
  /** By the `id` of the journal that they undo. */
  readonly #byJournal: Map<string, { undo: Undo }[]>;

  constructor(journals: RunFile[]) {
    const pairs = journals.flatMap(({ header, entries }) => {
      if (!header.undoes) return [];
      const undo = { header, restored: new Set(entries.filter(hasAllPlannedValues).map(identityOf)) };
      return header.undoes.map((id) => ({ id, undo }));
    });
    this.#byJournal = groupBy(pairs, ({ id }) => id);
  }

  hasUndoOf({ id }: RunFileHeader): boolean {
    return this.#byJournal.has(id);
  }

  /** The undo that took back a journal's change of an object, unless that undo has itself been taken back. */
  undoOf(journal: RunFileHeader, entry: RunFileEntry): RunFileHeader | undefined {
    const undos = this.#byJournal.get(journal.id)?.map(({ undo }) => undo) ?? [];
    // An undo is always newer than what it undoes, so the recursion ends.
    return undos.find(
      ({ header, restored }) =>
        header.created > journal.created && restored.has(identityOf(entry)) && !this.undoOf(header, entry),
    )?.header;
  }

  /** The entries whose change may have been made, and has not been taken back. */
  standingIn({ header, entries }: RunFile): RunFile['entries'] {
    return entries.filter((entry) => mayHaveChanged(entry) && !this.undoOf(header, entry));
  }
}
