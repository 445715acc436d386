import { randomUUID } from 'node:crypto';
import type { Change, Outcome } from '../model/change.ts';
import type { ObjectRef } from '../model/object.ts';
import type { SelectionSpec } from '../select/selection.ts';

/** Plans and journals are JSON Lines: a header, an entry for each object, and in a journal what became of each. */
export const FORMAT = 'kubectl-annotate-where';
export const FORMAT_VERSION = 1;

export interface Header {
  format: typeof FORMAT;
  version: typeof FORMAT_VERSION;
  type: 'plan' | 'journal';
  id: string;
  created: string;
  server: string;
  context?: string;
  /** Whether the changes reverse another run. */
  undo: boolean;
  selection: SelectionSpec;
  objects: number;
}

/** What a run knows about itself before it knows its objects. */
export type Origin = Pick<Header, 'server' | 'context' | 'undo' | 'selection'>;

export interface Entry extends ObjectRef {
  uid: string;
  changes: Change[];
  requires?: Outcome['requires'];
}

export const settlements = ['changed', 'unchanged', 'skipped', 'failed', 'unknown'] as const;
export type Settlement = (typeof settlements)[number];

export interface RunRecord {
  header: Header;
  entries: (Entry & {
    result?: Settlement;
    /** What the server kept, where that is not `changes`. */
    stored?: Change[];
  })[];
}

export function headerFor(type: Header['type'], origin: Origin, planned: Outcome[]): Header {
  // Only the rows of a map that are in use, or the header could be as large as the map.
  const mapped = origin.selection.mapped.map(({ key, values }) => {
    const held = new Set(planned.map(({ annotations }) => annotations[key]));
    return { key, values: values.filter((value) => held.has(value)) };
  });
  return {
    format: FORMAT,
    version: FORMAT_VERSION,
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

export function entryOf({ ref, changes, requires }: Outcome): object {
  return { ...ref, changes: plain(changes), requires };
}

export function resultOf({ ref: { uid }, result, effect, changes }: Outcome): object {
  return effect === 'partial' ? { uid, result: 'changed', stored: plain(changes) } : { uid, result: effect ?? result };
}

/** Whether a run may have changed the entry's object. */
export function mayHaveChanged({ result }: RunRecord['entries'][number]): boolean {
  return result === undefined || result === 'changed' || result === 'unknown';
}

function plain(changes: Change[]): Change[] {
  return changes.map(({ field, key, from, to }) => ({ field, key, from, to }));
}
