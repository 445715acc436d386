import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { tryParseJson } from '../formats/json.ts';
import { getPath, identityOf } from '../model/object.ts';
import { errorMessage, type Notice } from '../util/errors.ts';
import { groupBy } from '../util/group-by.ts';
import { clusterAddressesOf, mayHaveChanged, runIdOf, shortId } from './format.ts';
import { readRunFile } from './read.ts';
import type { EntryWithResult, RunFile } from './schema.ts';
import { type JournalRef, shelvedJournals } from './shelf.ts';
import { Undos } from './undos.ts';

/** Holds a result line, unless a webhook altered large values. */
const TAIL_BYTES = 4096;

/** A run with all its steps, as `--history` lists it. */
export interface PastRun {
  id: string;
  created: string;
  /** A server's address stands for a connection that had no context. */
  contexts: string[];
  command: string | null;
  message: string | null;
  changed: number;
  undone: number;
  /** How many more objects it may have changed, for which no journal has a result. Absent if there are none. */
  unknown?: number;
  /** The journal of its first step. */
  file: string;
}

type Counts = Pick<PastRun, 'changed' | 'undone' | 'unknown'>;

/** Newest first. */
export async function pastRuns(): Promise<{ runs: PastRun[]; warnings: Notice[] }> {
  const { journals, warnings: lost } = await shelvedJournals();
  const warnings: Notice[] = [...lost];
  const undone = new Set(journals.flatMap(({ header }) => header.undoes ?? []));
  const stepsByRun = groupBy(journals.toReversed(), ({ header }) => runIdOf(header));

  // The last line of a journal has its counts. Where several journals may list one object, they are read whole.
  const lastLineCounts = new Map<JournalRef, Counts>();
  const records = new Map<JournalRef, RunFile>();
  for (const journal of journals.toReversed()) {
    const { header, file } = journal;
    const isAlone = stepsByRun.get(runIdOf(header))?.length === 1 && !undone.has(header.id) && !header.undoes;
    try {
      const counts = isAlone ? countsOnLastLine(file) : undefined;
      if (counts) lastLineCounts.set(journal, counts);
      else records.set(journal, await readRunFile(file));
    } catch (error) {
      warnings.push({ message: `passed over a run: ${errorMessage(error)}` });
    }
  }

  const undos = new Undos([...records.values()]);
  const runs = [...stepsByRun.values()].flatMap((all): PastRun | [] => {
    const steps = all.filter((step) => lastLineCounts.has(step) || records.has(step));
    if (!steps[0]) return [];
    const { header, file } = steps[0];
    const places = steps.flatMap((step) => clusterAddressesOf(step.header));
    return {
      id: shortId(runIdOf(header)),
      created: header.created,
      contexts: [...new Set(places.map(({ context, server }) => context ?? server))],
      command: header.command ?? null,
      message: steps.findLast((step) => step.header.message)?.header.message ?? null,
      ...(lastLineCounts.get(steps[0]) ??
        countObjects(
          steps.flatMap((step) => records.get(step) ?? []),
          undos,
        )),
      file,
    };
  });
  return { runs: runs.reverse(), warnings };
}

/** Each object counts once, however many steps changed it. */
function countObjects(steps: RunFile[], undos: Undos): Counts {
  const objects = (take: (step: RunFile) => EntryWithResult[]) => new Set(steps.flatMap(take).map(identityOf));
  const changed = objects(({ entries }) => entries.filter(({ result }) => result === 'changed'));
  const standing = objects((step) => undos.standingIn(step));
  const unknown = [...objects(({ entries }) => entries.filter(mayHaveChanged))].filter(
    (object) => !changed.has(object),
  );
  return {
    changed: changed.size,
    undone: [...changed].filter((object) => !standing.has(object)).length,
    unknown: unknown.length || undefined,
  };
}

/** A run that did not come to its end has no counts there. */
function countsOnLastLine(file: string): Counts | undefined {
  const line = tryParseJson(tailOf(file).trimEnd().split('\n').at(-1) ?? '');
  const [changed, unknown] = [getPath(line, ['changed']), getPath(line, ['unknown'])];
  return typeof changed === 'number' ? { changed, undone: 0, unknown: Number(unknown) || undefined } : undefined;
}

function tailOf(file: string): string {
  const descriptor = openSync(file, 'r');
  try {
    const buffer = Buffer.alloc(TAIL_BYTES);
    const position = Math.max(0, fstatSync(descriptor).size - TAIL_BYTES);
    return buffer.toString('utf8', 0, readSync(descriptor, buffer, { position }));
  } finally {
    closeSync(descriptor);
  }
}
