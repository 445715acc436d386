import { closeSync, fsyncSync, lstatSync, openSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { jsonLine } from '../formats/json.ts';
import type { Outcome } from '../model/decision.ts';
import { errorMessage, type Notice, RunError, UsageError } from '../util/errors.ts';
import { entryOf, inPieces, resultOf } from './format.ts';
import { createHistoryFolder, historyFile, linkFromHistory } from './history.ts';
import type { RunFileHeader } from './schema.ts';

/** The record of a run: every change is on disk before it is sent, and each result follows when it is known. */
export class Journal {
  readonly file: string;
  readonly header: RunFileHeader;
  readonly #descriptor: number;
  readonly #warn: (notice: Notice) => void;
  #unsettled: number;
  #changed = 0;
  #unknown = 0;
  #fault?: string;

  /** `work` may hold objects whose result is known already, such as failures that finishing the run is to try again. */
  constructor(header: RunFileHeader, work: Outcome[], chosenFile: string | undefined, warn: (notice: Notice) => void) {
    this.header = header;
    const settled = work.filter(({ result }) => result !== 'planned');
    this.#unsettled = work.length - settled.length;
    this.file = chosenFile ?? historyFile(header, 'journal');
    this.#warn = warn;
    try {
      if (!chosenFile) createHistoryFolder();
      this.#descriptor = create(this.file, [
        header,
        ...work.map((one) => entryOf(header, one)),
        ...settled.map((one) => resultOf(header, one)),
      ]);
    } catch (error) {
      throw new UsageError(
        `cannot write the journal ${this.file}: ${errorMessage(error)}`,
        'Nothing was changed. Choose another place with --journal FILE, or do without undo with --no-journal.',
      );
    }
    linkFromHistory(header, this.file, warn);
  }

  /** Records changes that replace an object's earlier ones. They must not be sent if this throws. */
  revise(outcome: Outcome): void {
    this.#append(entryOf(this.header, outcome), true);
    if (this.#fault) throw new RunError(`not attempted: cannot write the journal: ${this.#fault}`);
  }

  /** Records that a patch was stored, before the object's final result is known. */
  noteChanged(outcome: Outcome): void {
    this.#append(resultOf(this.header, outcome), false);
  }

  /** An undo can do without a lost result, so it is synced only if it holds values that are recorded nowhere else. */
  settle(outcome: Outcome): void {
    const line = resultOf(this.header, outcome);
    if (line.result === 'changed') this.#changed++;
    if (line.result === 'unknown') this.#unknown++;
    const counts = --this.#unsettled === 0 ? { changed: this.#changed, unknown: this.#unknown || undefined } : {};
    this.#append({ ...line, ...counts }, line.serverChanges !== undefined);
  }

  close(): void {
    this.#append(undefined, true);
    closeSync(this.#descriptor);
  }

  #append(line: object | undefined, sync: boolean): void {
    // After a failed write, any further line would follow a torn one.
    if (this.#fault) return;
    try {
      if (line) writeFileSync(this.#descriptor, jsonLine(line));
      if (sync) fsyncSync(this.#descriptor);
    } catch (error) {
      this.#fault = errorMessage(error);
      this.#warn({
        message: `cannot add results to the journal: ${this.#fault}`,
        hints: ['It can still undo this run, but --history will not know how many objects were changed.'],
      });
    }
  }
}

export function checkJournalFile(file: string): void {
  let exists = false;
  try {
    exists = lstatSync(file, { throwIfNoEntry: false }) !== undefined;
  } catch {
    // Creating it will say what is wrong.
  }
  if (exists) {
    throw new UsageError(
      `${file} exists, and a journal is never overwritten`,
      'Give --journal a new name, or use --no-journal.',
    );
  }
}

function create(file: string, lines: object[]): number {
  const descriptor = openSync(file, 'ax', 0o600);
  try {
    for (const piece of inPieces(lines)) writeFileSync(descriptor, piece);
    fsyncSync(descriptor);
  } catch (error) {
    closeSync(descriptor);
    rmSync(file);
    throw error;
  }
  syncFolder(path.dirname(file));
  return descriptor;
}

/** Makes the file's name durable too. Windows and some network file systems cannot sync a folder. */
function syncFolder(folder: string): void {
  try {
    const descriptor = openSync(folder, 'r');
    fsyncSync(descriptor);
    closeSync(descriptor);
  } catch {}
}
