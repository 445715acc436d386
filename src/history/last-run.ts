import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { errorMessage, type Notice, UsageError } from '../util/errors.ts';
import { mayHaveChanged } from './format.ts';
import { historyFolder, historyOf, journalAt } from './history.ts';
import { readRunFile } from './read.ts';
import type { RunFile } from './schema.ts';

/** The newest run on any of these servers that changed something and was not an undo. */
export async function findLastRun(servers: string[]): Promise<{ file: string; record: RunFile }> {
  for (const entry of historyOf(servers)) {
    if (entry.endsWith('.gap')) {
      throw new UsageError(
        'the last run had --no-journal, so it cannot be undone',
        `For an earlier run, give --undo its journal from ${historyFolder()}.`,
      );
    }
    // An empty file is a crash before the first patch.
    if (entry.endsWith('.jsonl') && statSync(entry).size === 0) continue;
    if (journalAt(entry).undo) continue;
    const run = entry.endsWith('.link') ? await followLink(entry) : { file: entry, record: await readRunFile(entry) };
    if (!run.record.header.undo && run.record.entries.some(mayHaveChanged)) return run;
  }
  throw new UsageError(
    `${historyFolder()} has no journal of a run that changed something on ${servers.join(', ')}`,
    'Check --context, or give the journal: --undo FILE.',
  );
}

/** While the folder cannot be written, no run leaves a trace there. */
export function doubtsAboutLastRun(): Notice[] {
  try {
    accessSync(historyFolder(), constants.W_OK);
    return [];
  } catch (error) {
    return [{ message: `the state folder takes no journals, so this may not be the last run: ${errorMessage(error)}` }];
  }
}

/** Passing over a journal that has gone would undo an older run, which is not the one meant. */
async function followLink(link: string): Promise<{ file: string; record: RunFile }> {
  const { file, id } = journalAt(link);
  const record = file && existsSync(file) ? await readRunFile(file) : undefined;
  if (file && record && record.header.id === id) return { file, record };
  throw new UsageError(
    file ? `the journal of the last run is no longer at ${file}` : 'the last run could not note where its journal is',
    `Give it with --undo FILE. To forget that run, delete ${link}.`,
  );
}
