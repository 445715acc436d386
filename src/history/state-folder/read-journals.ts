import { closeSync, existsSync, fstatSync, openSync, readFileSync, readSync, statSync } from 'node:fs';
import * as v from 'valibot';
import { tryParseJson } from '../../formats/json.ts';
import type { JournalProblem } from '../../model/diagnostics/codes/history.ts';
import { errorMessage } from '../../util/errors.ts';
import type { HistoryFilter, HistoryItem, StepSummary } from '../journal-store.ts';
import { readRunFileHeader } from '../read-run-file.ts';
import { resultLineSchema } from '../schema.ts';
import { listStateFiles, type StateFile } from './file-names.ts';
import type { JournalLink } from './write-journals.ts';

/** This is enough for the last line of a journal, unless a webhook changed large values. */
const LAST_LINE_BYTES = 4096;

/** Opens a file only when the caller asks for the next item, so `--undo last` does not read the whole history. */
export async function* listStateFolder(folder: string, filter: HistoryFilter): AsyncGenerator<HistoryItem> {
  const listedIds = new Set<string>();
  for (const stateFile of listStateFiles(folder, filter)) {
    const item = await readStateFile(stateFile);
    if (item?.is === 'journal') {
      if (listedIds.has(item.header.id)) continue;
      listedIds.add(item.header.id);
    }
    if (item) yield item;
  }
}

async function readStateFile({ file, kind, created }: StateFile): Promise<HistoryItem | undefined> {
  if (kind === 'marker') return { is: 'run without journal', created };
  let link: Partial<JournalLink> = {};
  const unreadableJournalItem = (problem: JournalProblem, error?: unknown): HistoryItem => {
    const { id, run, undo } = link;
    return { is: 'unreadable', listedAt: file, created, id, run, undo, problem, error };
  };

  try {
    if (kind === 'journal') {
      // A journal is empty if its run crashed before the first patch.
      if (statSync(file).size === 0) return undefined;
      return { is: 'journal', file, header: await readRunFileHeader(file) };
    }
    link = (tryParseJson(readFileSync(file, 'utf8')) ?? {}) as Partial<JournalLink>;
    if (!link.journal) return unreadableJournalItem({ why: 'broken link', link: file });
    const header = existsSync(link.journal) ? await readRunFileHeader(link.journal) : undefined;
    // The user may have moved the journal, and another run may have used its name since.
    if (!header || header.id !== link.id) return unreadableJournalItem({ why: 'moved', file: link.journal });
    return { is: 'journal', file: link.journal, header };
  } catch (error) {
    return unreadableJournalItem({ why: 'damaged', cause: errorMessage(error) }, error);
  }
}

export function summaryOnLastLine(file: string): StepSummary | undefined {
  const lastLine = v.safeParse(resultLineSchema, tryParseJson(readEndOfFile(file).trimEnd().split('\n').at(-1) ?? ''));
  if (!lastLine.success) return undefined;
  const { changed, unknown, user } = lastLine.output;
  return changed === undefined ? undefined : { changed, unknown, user };
}

function readEndOfFile(file: string): string {
  const descriptor = openSync(file, 'r');
  try {
    const buffer = Buffer.alloc(LAST_LINE_BYTES);
    const position = Math.max(0, fstatSync(descriptor).size - LAST_LINE_BYTES);
    return buffer.toString('utf8', 0, readSync(descriptor, buffer, { position }));
  } finally {
    closeSync(descriptor);
  }
}
