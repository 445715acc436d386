import { randomUUID } from 'node:crypto';
import { jsonLine } from '../json.ts';
import type { Change, Outcome } from '../model/change.ts';
import type { SelectionSpec } from '../select/selection.ts';
import type { Entry, Header, ResultLine, RunRecord, SettledEntry } from './schema.ts';

/** What a run knows about itself before it knows its objects. */
export type Origin = Pick<Header, 'server' | 'context' | 'undo' | 'selection' | 'fieldManager' | 'run'>;

export function headerFor(type: Header['type'], origin: Origin, planned: Outcome[]): Header {
  // Only the rows of a map that are in use, or the header could be as large as the map.
  const mapped = origin.selection.mapped.map(({ key, values }) => {
    const held = new Set(planned.map(({ annotations }) => annotations[key]));
    return { key, values: values.filter((value) => held.has(value)) };
  });
  return {
    format: 'kubectl-annotate-where',
    // Version 1 knows an object by its uid alone.
    version: new Set(planned.map(({ ref }) => ref.uid)).size === planned.length ? 1 : 2,
    type,
    id: randomUUID(),
    created: new Date().toISOString(),
    ...origin,
    selection: { ...origin.selection, mapped },
    objects: planned.length,
  };
}

/** The recorded selection. An entry's old value was in its map too, though it may have been found after the header. */
export function selectionOf({ header: { selection }, entries }: RunRecord): SelectionSpec {
  const changes = entries.flatMap((entry) => entry.changes).filter(({ field }) => field !== 'labels');
  const mapped = selection.mapped.map(({ key, values }) => ({
    key,
    values: [
      ...values,
      ...changes.flatMap((change) => (change.key === key && change.from !== null ? change.from : [])),
    ],
  }));
  return { ...selection, mapped };
}

export function entryOf({ ref, changes, requires, takes, handsBack }: Outcome): Entry {
  return {
    ...ref,
    uid: ref.uid as string,
    changes: plain(changes),
    requires,
    takes: takes?.length ? takes : undefined,
    handsBack,
  };
}

export function resultOf({ version }: Header, { ref, result, effect, changes }: Outcome): ResultLine {
  const { namespace, name, uid = '' } = ref;
  const object = version === 1 ? { uid } : { namespace, name, uid };
  if (effect === 'partial') return { ...object, result: 'changed', stored: plain(changes) };
  return { ...object, result: effect ?? (result as ResultLine['result']) };
}

/** Whether a run may have changed the entry's object. */
export function mayHaveChanged({ result }: SettledEntry): boolean {
  return result === undefined || result === 'changed' || result === 'unknown';
}

/** The `id` that all the steps of a run share. */
export function runOf({ run, id }: Header): string {
  return run ?? id;
}

/** JSON Lines in pieces, since the whole may be longer than a string can be. */
export function* inPieces(lines: object[]): Generator<string> {
  let piece = '';
  for (const line of lines) {
    piece += jsonLine(line);
    if (piece.length < 2 ** 20) continue;
    yield piece;
    piece = '';
  }
  yield piece;
}

function plain(changes: Change[]): Change[] {
  return changes.map(({ field, key, from, to }) => ({ field, key, from, to }));
}
