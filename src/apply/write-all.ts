import pLimit from 'p-limit';
import { RunError } from '../errors.ts';
import type { Outcome } from '../model/change.ts';
import type { Journal } from '../records/journal.ts';
import { pace } from './pace.ts';
import { type Candidate, isCandidate, keptKeys, write } from './write.ts';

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

  // Objects that share a uid share their version too, and would only conflict with each other.
  const lastOfUid = new Map<string | undefined, Promise<Outcome>>();
  const pending = matches.map((match) => {
    if (!isCandidate(match)) return match;
    if (match.result === 'unchanged' && match.handsBack && !options.dryRun) {
      return limit(async () => (signal.aborted ? match : ((await keptKeys(match, undefined, writeOptions)) ?? match)));
    }
    if (match.result !== 'planned') return match;
    const start = () => limit(writeOne, match);
    const outcome = lastOfUid.get(match.ref.uid)?.then(start) ?? start();
    lastOfUid.set(match.ref.uid, outcome);
    return outcome;
  });
  for (const outcome of pending) yield await outcome;
}
