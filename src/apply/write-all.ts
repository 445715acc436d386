import pLimit from 'p-limit';
import { RunError } from '../errors.ts';
import type { Outcome } from '../model/change.ts';
import type { Journal } from '../records/journal.ts';
import { pace } from './pace.ts';
import { type Candidate, isCandidate, write } from './write.ts';

export interface WriteAllOptions {
  concurrency: number;
  qps?: number;
  fieldManager: string;
  dryRun: boolean;
  keepObject: boolean;
  journal?: Journal;
  signal: AbortSignal;
  onWritten: () => void;
}

/** Writes the planned candidates concurrently, and yields every outcome in the order given. */
export async function* writeAll(matches: Outcome[], options: WriteAllOptions): AsyncGenerator<Outcome> {
  const { concurrency, qps, journal, signal, onWritten } = options;
  const limit = pLimit(concurrency);
  const writeOptions = {
    ...options,
    turn: qps === undefined ? undefined : pace(qps, signal),
    onRevised: (outcome: Outcome) => journal?.revise(outcome),
  };

  async function writeOne(candidate: Candidate): Promise<Outcome> {
    const outcome = await write(candidate, writeOptions).catch((error): Outcome => {
      if (error instanceof RunError) return { ...candidate, result: 'failed', reason: error.message };
      throw error;
    });
    journal?.settle(outcome);
    onWritten();
    return outcome;
  }

  const pending = matches.map((match) =>
    match.result === 'planned' && isCandidate(match) ? limit(writeOne, match) : match,
  );
  for (const outcome of pending) yield await outcome;
}
