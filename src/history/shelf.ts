import { existsSync, statSync } from 'node:fs';
import path from 'node:path';
import { errorMessage, type Notice, UsageError } from '../util/errors.ts';
import { shortId } from './format.ts';
import { historyOf, journalAt } from './history.ts';
import { readHeader } from './read.ts';
import type { RunFileHeader } from './schema.ts';

/** A journal that the state folder holds or links to, known by its first line alone. */
export interface JournalRef {
  file: string;
  header: RunFileHeader;
}

/** An item of the history that leads to no journal. Only a link can still say whose it was. */
export type Lost = Notice & Pick<Partial<RunFileHeader>, 'id' | 'run'> & { item: string };

/** Newest first, each once. One that has moved or is damaged is passed over, with a warning for those who want it. */
export async function shelvedJournals({ servers, since = '' }: { servers?: string[]; since?: string } = {}) {
  const journals = new Map<string, JournalRef>();
  const warnings: Lost[] = [];
  const items = historyOf(servers).filter((item) => isSince(since, item));
  for (const item of items.filter((name) => !name.endsWith('.gap'))) {
    let link: ReturnType<typeof journalAt> | undefined;
    try {
      link = journalAt(item);
      const journal = await follow(item, link);
      if (journal && !journals.has(journal.header.id)) journals.set(journal.header.id, journal);
    } catch (error) {
      warnings.push({ message: `passed over a run: ${errorMessage(error)}`, id: link?.id, run: link?.run, item });
    }
  }
  return { journals: [...journals.values()], warnings };
}

export function isSince(time: string, item: string): boolean {
  return path.basename(item) > time.replaceAll(':', '');
}

export async function isShelved(id: string): Promise<boolean> {
  const item = historyOf().find((name) => name.includes(`-${shortId(id)}.`));
  const journal = item && (await follow(item, journalAt(item)).catch(() => undefined));
  return Boolean(journal);
}

async function follow(item: string, { file, id }: ReturnType<typeof journalAt>): Promise<JournalRef | undefined> {
  if (!file) throw new UsageError(`${item} does not say where its journal is`);
  // An empty file is a crash before the first patch.
  if (file === item && statSync(file).size === 0) return undefined;
  const header = existsSync(file) ? await readHeader(file) : undefined;
  if (!header || header.id !== (id ?? header.id)) throw new UsageError(`its journal is no longer at ${file}`);
  return { file, header };
}
