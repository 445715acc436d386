import type { JournalProblem } from '../model/diagnostics/codes/history.ts';
import type { Diagnostic } from '../model/diagnostics/diagnostic.ts';
import type { RunFile, RunFileHeader } from './schema.ts';

/** Keeps the journals of runs. Its methods are asynchronous, so that a store can also be on a server. */
export interface JournalStore {
  /** Where the store is, for messages. */
  readonly location: string;
  /** Lists what the store has, newest first and each journal once. It reads the headers, but no entries. */
  list: (filter?: HistoryFilter) => AsyncIterable<HistoryItem>;
  /** Reads a whole journal. It throws if the journal is damaged. */
  read: (journal: JournalRef) => Promise<RunFile>;
  /** Reads a journal's summary without its entries. A journal has no summary if its run did not reach its end. */
  readSummary: (journal: JournalRef) => Promise<StepSummary | undefined>;
  /** Creates a journal. The header and the lines are stored durably before the promise resolves. */
  create: (header: RunFileHeader, lines: object[], options: NewJournalOptions) => Promise<JournalWriter>;
  /** Records that a run keeps no journal. Without that record, `--undo last` would reverse the run before it. */
  markRunWithoutJournal: (header: RunFileHeader, warn: (warning: Diagnostic) => void) => Promise<NoJournalMarker>;
  /** Locks a run until this process ends. Returns false if another process has the lock. */
  lockRun: (runId: string) => Promise<boolean>;
  /** The system's error message, if the store cannot take new journals. */
  whyNotWritable: () => Promise<string | undefined>;
}

export interface HistoryFilter {
  /** Only runs on one of these server URLs. */
  servers?: string[];
  /** Only journals that were created at this ISO time or later. */
  since?: string;
  /** Only the journal with this id. */
  id?: string;
}

export type HistoryItem =
  | ({ is: 'journal' } & JournalRef)
  | ({ is: 'unreadable' } & UnreadableJournal)
  | { is: 'run without journal'; created: string };

/** A journal of which only the header has been read. */
export interface JournalRef {
  /** What `--undo` and `--apply-plan` take to open this journal. */
  file: string;
  header: RunFileHeader;
  /** Set if this is one cluster's part of a journal. `cluster-store/store.ts` says how the parts make one journal. */
  part?: JournalPart;
}

export interface JournalPart {
  /** The `context` of this part's entries. Absent if the run did not name its contexts. */
  context?: string;
  /** The contexts in which the step stored a part, including this one. Empty if the run did not name its contexts. */
  storedContexts: string[];
  /** The contexts that had objects to change but could not store their part. The step patched nothing in them. */
  unpatchedContexts: string[];
  /** The types of the entries. Absent if there are too many to list. */
  types?: { apiVersion: string; kind: string }[];
  /** The namespaces of the entries, with '' for none. Absent if there are too many to list. */
  namespaces?: string[];
}

/** False only if the journal certainly has no entry of such a type in that namespace. It reads no entries. */
export function mayHaveEntries(
  { part }: JournalRef,
  wanted: { isType?: (type: { apiVersion: string; kind: string }) => boolean; namespace?: string },
): boolean {
  const { isType, namespace } = wanted;
  if (isType && part?.types?.some(isType) === false) return false;
  return namespace === undefined || (part?.namespaces?.includes(namespace) ?? true);
}

/** A journal that has moved or is damaged, with the fields of its header that the store still knows. */
export interface UnreadableJournal extends Partial<Pick<RunFileHeader, 'id' | 'run' | 'undo'>> {
  /** Where the store lists the journal. Deleting this makes the store forget the run. */
  listedAt: string;
  created: string;
  problem: JournalProblem;
  /** What reading the journal threw, if it is damaged. */
  error?: unknown;
}

export interface FinalCounts {
  changed: number;
  /** For how many objects the outcome is unknown. Absent if there are none. */
  unknown?: number;
}

/** What the last result of a journal says of the whole step. */
export interface StepSummary extends FinalCounts {
  /** Only if the header has no user. */
  user?: string;
}

export interface NewJournalOptions {
  /** The value of `--journal`. Without it, the store chooses where the journal goes. */
  file?: string;
  /** For a store that keeps one cluster's part of the journal. */
  part?: JournalPart;
  warn: (warning: Diagnostic) => void;
}

/** Adds lines to an open journal. */
export interface JournalWriter {
  readonly file: string;
  /** False if the store could not record where the journal is, so that its id does not find it. */
  readonly isFoundById: boolean;
  /** Adds a line. The store may keep the line in a buffer until the next `flush`. */
  append: (line: object) => void;
  /** Resolves when all lines so far are stored durably. */
  flush: () => Promise<void>;
  /** Durably changes what a part says about itself. Only the writer of a part has it. */
  updatePart?: (changes: Partial<JournalPart>) => Promise<void>;
  close: () => Promise<void>;
}

export interface NoJournalMarker {
  /** Removes the marker, for a run that changed nothing after all. */
  remove: () => Promise<void>;
}
