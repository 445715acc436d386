import { randomUUID } from 'node:crypto';
import { jsonLine } from '../formats/json.ts';
import type { Change } from '../model/change.ts';
import { type Outcome, valuesSeenByRules } from '../model/decision.ts';
import { identityOf } from '../model/object.ts';
import type { SelectionSpec } from '../select/selection.ts';
import type { EntryWithResult, ResultLine, RunFileEntry, RunFileHeader } from './schema.ts';

/** What a run knows about itself before it knows its objects. */
export interface RunInfo
  extends Pick<
    RunFileHeader,
    | 'undo'
    | 'selection'
    | 'narrowing'
    | 'rules'
    | 'lists'
    | 'fieldManager'
    | 'keepManagers'
    | 'command'
    | 'message'
    | 'warnings'
    | 'plan'
    | 'run'
    | 'undoes'
  > {
  /** Each with a `context`, in a run that names its contexts. */
  clusters: { context?: string; connection: ClusterAddress }[];
}

export interface ClusterAddress {
  server: string;
  context?: string;
}

export function headerFor(
  type: RunFileHeader['type'],
  { clusters, ...origin }: RunInfo,
  planned: Outcome[],
): RunFileHeader {
  const contexts = clusters.flatMap(({ context, connection }) =>
    context ? { context, server: connection.server } : [],
  );
  const { server, context } = clusters[0]?.connection ?? {};
  const sharesUids = new Set(planned.map(({ ref }) => ref.uid)).size < planned.length;
  return {
    format: 'kubectl-annotate-where',
    // Version 2 is only for what a reader of version 1 would get wrong.
    version: contexts.length > 0 || origin.rules || origin.keepManagers || sharesUids ? 2 : 1,
    type,
    id: randomUUID(),
    created: new Date().toISOString(),
    ...(contexts.length > 0 ? { contexts } : { server, context }),
    ...origin,
    warnings: type === 'plan' && origin.warnings?.length ? origin.warnings : undefined,
    fieldManager: type === 'journal' ? origin.fieldManager : undefined,
    keepManagers: origin.keepManagers || undefined,
    selection: inUse(origin.selection, planned),
    rules: origin.rules?.map((rule) => ({ ...rule, selection: inUse(rule.selection, planned) })),
    objects: planned.length,
  };
}

/** Where a plan or a journal was made. */
export function clusterAddressesOf({ contexts, server = '', context }: RunFileHeader): ClusterAddress[] {
  return contexts ?? [{ server, context }];
}

export function entryOf({ rules }: RunFileHeader, outcome: Outcome): RunFileEntry {
  const { ref, changes, requires, steps, takes, handsBack, controlledBy, alreadyMade, restores } = outcome;
  return {
    ...ref,
    uid: ref.uid as string,
    changes: plain(changes),
    requires,
    steps:
      rules &&
      steps.map(({ rule, name, changes, reads, pins }) => ({ rule, name, changes: plain(changes), reads, pins })),
    takes: takes?.length ? takes : undefined,
    handsBack,
    controlledBy,
    alreadyMade: alreadyMade && plain(alreadyMade),
    restores,
  };
}

export function resultOf(
  { version }: RunFileHeader,
  { ref, result, effect, changes, serverChanges }: Outcome,
): ResultLine {
  const { context, namespace, name, uid = '' } = ref;
  const object = version === 1 ? { uid } : { context, namespace, name, uid };
  if (effect === 'partial') return { ...object, result: 'changed', stored: plain(changes), serverChanges };
  return { ...object, result: effect ?? (result as ResultLine['result']), serverChanges };
}

/** Whether a run may have changed the entry's object. */
export function mayHaveChanged({ result }: EntryWithResult): boolean {
  return result === undefined || result === 'changed' || result === 'unknown';
}

/** Whether the entry's object had all its planned values when the step was over. */
export function hasAllPlannedValues({ result, stored }: EntryWithResult): boolean {
  return result === 'unchanged' || (result === 'changed' && !stored);
}

/** Identifies an object across runs, whatever they call its context. */
export function identityOnServer(header: RunFileHeader, entry: RunFileEntry): string {
  const place = clusterAddressesOf(header).find(
    ({ context }) => entry.context === undefined || context === entry.context,
  );
  return identityOf({ ...entry, context: place?.server });
}

/** The `id` that all the steps of a run share. */
export function runIdOf({ run, id }: RunFileHeader): string {
  return run ?? id;
}

/** What a run is known by in the history and on the command line. */
export function shortId(id: string): string {
  return id.slice(0, 8);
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

/** Only the rows of a map that are in use, or the header could be as large as the map. */
function inUse(selection: SelectionSpec, planned: Outcome[]): SelectionSpec {
  const mapped = selection.mapped.map(({ key, values }) => {
    const met = valuesSeenByRules(planned, key);
    return { key, values: values.filter((value) => met.has(value)) };
  });
  return { ...selection, mapped };
}

function plain(changes: Change[]): Change[] {
  const removed = new Map<string | undefined, string | null>(
    changes.filter(({ to }) => to === null).map(({ key, from }) => [key, from]),
  );
  return changes.map(({ field, key, from, to, newMaps, source, renamed }) => {
    // Any other rename shows in its values.
    const isHidden = renamed !== false && removed.has(source) && removed.get(source) !== to;
    return { field, key, from, to, newMaps, source: isHidden ? source : undefined };
  });
}
