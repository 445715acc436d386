import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { messageOf, type Notice } from '../errors.ts';
import { groupBy } from '../group-by.ts';
import { tryParseJson } from '../json.ts';
import { dig } from '../model/object.ts';
import { placesOf, runOf, shortId } from './format.ts';
import { readRecord } from './read.ts';
import { type Shelved, shelvedJournals } from './shelf.ts';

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
  /** The journal of its first step. */
  file: string;
}

type Counted = Shelved & { changed: number };

/** Newest first. */
export async function pastRuns(): Promise<{ runs: PastRun[]; warnings: Notice[] }> {
  const { journals, warnings: lost } = await shelvedJournals();
  const warnings: Notice[] = [...lost];
  const counted: Counted[] = [];
  for (const journal of journals.toReversed()) {
    try {
      counted.push({ ...journal, changed: await changedBy(journal.file) });
    } catch (error) {
      warnings.push({ message: `passed over a run: ${messageOf(error)}` });
    }
  }

  const undos = groupBy(
    counted.flatMap((undo) => undo.header.undoes?.map((id) => ({ id, undo })) ?? []),
    ({ id }) => id,
  );
  /** An undo may itself have been undone. It always comes after what it undoes, so this ends. */
  const undoneOf = (steps: Counted[]): number => {
    const later = steps.flatMap(({ header }) =>
      (undos.get(header.id) ?? []).flatMap(({ undo }) => (undo.header.created > header.created ? undo : [])),
    );
    const own = [...new Set(later)];
    return own.length === 0 ? 0 : sum(own) - undoneOf(own);
  };

  const runs = [...groupBy(counted, ({ header }) => runOf(header)).values()].map((steps): PastRun => {
    const { header, file } = steps[0] as Counted;
    const places = steps.flatMap((step) => placesOf(step.header));
    return {
      id: shortId(runOf(header)),
      created: header.created,
      contexts: [...new Set(places.map(({ context, server }) => context ?? server))],
      command: header.command ?? null,
      message: steps.findLast((step) => step.header.message)?.header.message ?? null,
      changed: sum(steps),
      undone: Math.min(undoneOf(steps), sum(steps)),
      file,
    };
  });
  return { runs: runs.reverse(), warnings };
}

function sum(steps: Counted[]): number {
  return steps.reduce((total, { changed }) => total + changed, 0);
}

/** A run that came to its end has the count on its last line. Only the others are read whole. */
async function changedBy(file: string): Promise<number> {
  const count = dig(tryParseJson(tailOf(file).trimEnd().split('\n').at(-1) ?? ''), ['changed']);
  if (typeof count === 'number') return count;
  return (await readRecord(file)).entries.filter(({ result }) => result === 'changed').length;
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
