import { liveObjectId } from '../model/object.ts';
import { groupBy } from '../util/group-by.ts';
import { entryMayHaveChanged, hasAllPlannedValues } from './entries.ts';
import type { EntryWithResult, RunFile, RunFileEntry, RunFileHeader } from './schema.ts';

interface UndoOfJournal {
  undoneJournalId: string;
  header: RunFileHeader;
  /** The identities of the objects that the undo restored, or that had their old values already. */
  restoredObjects: Set<string>;
}

/** Finds out which changes have been undone, from the journals of the undos. */
export class UndoIndex {
  readonly #undosByJournalId: Map<string, UndoOfJournal[]>;

  constructor(journals: RunFile[]) {
    const undos = journals.flatMap(({ header, entries }) => {
      if (!header.undoes) return [];
      const restoredObjects = new Set(entries.filter(hasAllPlannedValues).map(liveObjectId));
      return header.undoes.map((undoneJournalId) => ({ undoneJournalId, header, restoredObjects }));
    });
    this.#undosByJournalId = groupBy(undos, ({ undoneJournalId }) => undoneJournalId);
  }

  hasUndoOf({ id }: RunFileHeader): boolean {
    return this.#undosByJournalId.has(id);
  }

  /** The undo that reversed a journal's change of one object. An undo that was undone itself does not count. */
  undoOf(journal: RunFileHeader, entry: RunFileEntry): RunFileHeader | undefined {
    // An undo is always newer than the journal that it reverses, so the recursion ends.
    const isInEffect = ({ header, restoredObjects }: UndoOfJournal) =>
      header.created > journal.created && restoredObjects.has(liveObjectId(entry)) && !this.undoOf(header, entry);
    return this.#undosByJournalId.get(journal.id)?.find(isInEffect)?.header;
  }

  /** The entries whose change may have been made and has not been undone. */
  entriesNotUndone({ header, entries }: RunFile): EntryWithResult[] {
    return entries.filter((entry) => entryMayHaveChanged(entry) && !this.undoOf(header, entry));
  }
}
