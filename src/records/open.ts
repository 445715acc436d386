import { type Notice, UsageError } from '../errors.ts';
import { runOf } from './format.ts';
import { doubtsAboutLastRun, findLastRun } from './last-run.ts';
import { readRecord } from './read.ts';
import { lockRun } from './run-lock.ts';
import type { RunRecord } from './schema.ts';

/** Reads the file that is to be applied or undone and, before a write, takes hold of its run. */
export async function openRecord(
  name: string,
  { undo, writes }: { undo: boolean; writes: boolean },
  currentServer: () => string,
): Promise<{ file: string; record: RunRecord; warnings: Notice[] }> {
  const isLast = undo && name === 'last';
  const { file, record } = isLast ? await findLastRun(currentServer()) : { file: name, record: await readRecord(name) };
  const { header, entries } = record;
  if (undo && header.type === 'plan') {
    throw new UsageError(
      `${file} is a plan, which does not say what was changed`,
      'Give the journal of the run that applied it, or --undo last.',
    );
  }
  if (writes && header.type === 'journal' && !(await lockRun(runOf(header)))) {
    throw new UsageError(
      `the run of ${file} is still going, or is being finished or undone`,
      'Wait for it to end, or interrupt it, and then try again.',
    );
  }
  const warnings = isLast ? doubtsAboutLastRun() : [];
  if (entries.length < header.objects) {
    warnings.push({ message: `${file} was cut off after ${entries.length} of its ${header.objects} objects` });
  }
  return { file, record, warnings };
}
