import { existsSync, readFileSync, statSync } from 'node:fs';
import { UsageError } from '../errors.ts';
import { tryParseJson } from '../json.ts';
import { dig } from '../model/object.ts';
import { mayHaveChanged, type RunRecord } from './format.ts';
import { historyFolder, historyOf } from './history.ts';
import { readRecord } from './read.ts';

/** The newest run on this server that changed something and was not an undo. */
export async function findLastRun(server: string): Promise<{ file: string; record: RunRecord }> {
  for (const entry of historyOf(server)) {
    if (entry.endsWith('.gap')) {
      throw new UsageError(
        'the last run had --no-journal, so it cannot be undone',
        `For an earlier run, give --undo its journal from ${historyFolder()}.`,
      );
    }
    // An empty file is a crash before the first patch.
    if (statSync(entry).size === 0) continue;
    const run = entry.endsWith('.link') ? await followLink(entry) : { file: entry, record: await readRecord(entry) };
    if (!run.record.header.undo && run.record.entries.some(mayHaveChanged)) return run;
  }
  throw new UsageError(
    `${historyFolder()} has no journal of a run that changed something on ${server}`,
    'Check --context, or give the journal: --undo FILE.',
  );
}

/** Passing over a journal that has gone would undo an older run, which is not the one meant. */
async function followLink(link: string): Promise<{ file: string; record: RunRecord }> {
  const content = tryParseJson(readFileSync(link, 'utf8'));
  const file = String(dig(content, ['journal']));
  const record = existsSync(file) ? await readRecord(file) : undefined;
  if (record && record.header.id === dig(content, ['id'])) return { file, record };
  throw new UsageError(
    `the journal of the last run is no longer at ${file}`,
    `Give it with --undo FILE. To forget that run, delete ${link}.`,
  );
}
