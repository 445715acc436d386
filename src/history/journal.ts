import { type Diagnostic, warning } from '../model/diagnostics/diagnostic.ts';
import type { ObjectEdit, WriteResult } from '../model/object-edit.ts';
import { errorMessage, RunError } from '../util/errors.ts';
import { toJournalResultLine, toRunFileEntry } from './format.ts';
import type { JournalPart, JournalStore, JournalWriter, NewJournalOptions, StepSummary } from './journal-store.ts';
import type { RunFileHeader } from './schema.ts';

interface JournalStart extends NewJournalOptions {
  header: RunFileHeader;
  edits: ObjectEdit[];
  /** The results of the edits that will not be attempted, because the object is unreadable or has its changes already. */
  knownResults: WriteResult[];
  /** No patch waits for the name of the user, so it may arrive after the header is written. */
  currentUser?: () => string | undefined;
}

/** The record of one step of a run. Each change is stored before it is sent, and its result is added afterwards. */
export class Journal {
  readonly file: string;
  readonly isFoundById: boolean;
  readonly header: RunFileHeader;
  readonly #writer: JournalWriter;
  readonly #warn: (warning: Diagnostic) => void;
  readonly #currentUser: JournalStart['currentUser'];
  #missingResultCount: number;
  #changedCount = 0;
  #unknownCount = 0;
  /** The message of the first failed write. Nothing more is written after it, because its line may be incomplete. */
  #writeError?: string;

  static async start(store: JournalStore, start: JournalStart): Promise<Journal> {
    const { header, edits, knownResults, file, part, warn } = start;
    const lines = [
      ...edits.map((edit) => toRunFileEntry(header, edit)),
      ...knownResults.map((result) => toJournalResultLine(header, result)),
    ];
    return new Journal(await store.create(header, lines, { file, part, warn }), start);
  }

  private constructor(writer: JournalWriter, { header, edits, knownResults, warn, currentUser }: JournalStart) {
    this.file = writer.file;
    this.isFoundById = writer.isFoundById;
    this.header = header;
    this.#writer = writer;
    this.#warn = warn;
    this.#currentUser = currentUser;
    this.#missingResultCount = edits.length - knownResults.length;
  }

  /** Records an edit that replaces the object's earlier one. The edit may be sent only after the promise resolves. */
  async recordRevisedEdit(edit: ObjectEdit): Promise<void> {
    this.#append(toRunFileEntry(this.header, edit));
    await this.#flush();
    if (this.#writeError) throw new RunError(`cannot write the journal: ${this.#writeError}`);
  }

  /** Records that the server stored a patch, before the object's final result is known. */
  recordStoredPatch(result: WriteResult): void {
    this.#append(toJournalResultLine(this.header, result));
  }

  /** Records the final result of an object. The last result also gets the summary that `--history` shows. */
  recordResult(result: WriteResult): void {
    const line = toJournalResultLine(this.header, result);
    if (line.result === 'changed') this.#changedCount++;
    if (line.result === 'unknown') this.#unknownCount++;
    const isLast = --this.#missingResultCount === 0;
    this.#append(isLast ? { ...line, ...this.#summary() } : line);
    // An undo works even if a result is lost. But the fields that the server changed are recorded nowhere else.
    if (line.serverChanges) void this.#flush();
  }

  async updatePart(changes: Partial<JournalPart>): Promise<void> {
    await this.#writer.updatePart?.(changes);
  }

  async close(): Promise<void> {
    await this.#flush();
    await this.#writer.close();
  }

  #summary(): StepSummary {
    const user = this.header.user ? undefined : this.#currentUser?.();
    return { changed: this.#changedCount, unknown: this.#unknownCount || undefined, user };
  }

  #append(line: object): void {
    try {
      if (!this.#writeError) this.#writer.append(line);
    } catch (error) {
      this.#stopWriting(error);
    }
  }

  async #flush(): Promise<void> {
    if (!this.#writeError) await this.#writer.flush().catch((error) => this.#stopWriting(error));
  }

  #stopWriting(error: unknown): void {
    if (this.#writeError) return;
    this.#writeError = errorMessage(error);
    this.#warn(warning('journal-write-failed', { cause: this.#writeError }));
  }
}
