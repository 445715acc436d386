import path from 'node:path';
import { UsageError } from '../errors.ts';
import { identityOf } from '../model/object.ts';
import { runOf } from './format.ts';
import { historyOf, journalAt } from './history.ts';
import { readHeader, readRecord } from './read.ts';
import type { Header, RunRecord } from './schema.ts';

/** The objects that a journal's run is done with, in that step or a later one that the state folder knows. */
export async function doneWith(record: RunRecord, servers: string[]): Promise<Set<string>> {
  const later = (await journalsSince(record.header, servers)).filter(
    ({ header }) => header.run === runOf(record.header),
  );
  const steps = [record, ...(await Promise.all(later.map(({ file }) => readRecord(file))))];
  const done = steps
    .flatMap(({ entries }) => entries)
    .filter(({ result, stored }) => result === 'unchanged' || (result === 'changed' && !stored));
  return new Set(done.map(identityOf));
}

/** The field managers that a run and those after it wrote as. Undoing a later run leaves its manager on the keys. */
export async function managersSince(header: Header, servers: string[]): Promise<string[]> {
  const headers = [header, ...(await journalsSince(header, servers)).map((journal) => journal.header)];
  return headers.flatMap(({ fieldManager }) => fieldManager ?? []);
}

async function journalsSince({ created }: Header, servers: string[]): Promise<{ file: string; header: Header }[]> {
  const journals = [];
  const items = servers.flatMap(historyOf).filter((name) => path.basename(name) > created.replaceAll(':', ''));
  for (const file of new Set(items.map((item) => journalAt(item).file))) {
    try {
      if (file) journals.push({ file, header: await readHeader(file) });
    } catch (error) {
      // Another run's journal that has moved or is damaged is no obstacle.
      if (!(error instanceof UsageError)) throw error;
    }
  }
  return journals;
}
