import { randomUUID } from 'node:crypto';
import { formatJsonLine } from '../formats/json.ts';
import { type Change, fieldKeyId } from '../model/change.ts';
import { valuesSeenByRules } from '../model/decision.ts';
import { annotationsFieldFor } from '../model/field.ts';
import type { ObjectEdit, WriteResult } from '../model/object-edit.ts';
import type { SelectionText } from '../select/selection.ts';
import type { ResultLine, RunFileEntry, RunFileHeader } from './schema.ts';
import { formatVersionFor } from './version.ts';

/** The part of a header that is known before the objects are. `schema.ts` describes each field. */
export interface RunHeaderFields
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
    | 'shownWarnings'
    | 'otherContexts'
    | 'plan'
    | 'run'
    | 'undoes'
  > {
  /** `context` is set only in a run that names its contexts. */
  clusters: { context?: string; connection: ClusterAddress; user?: string }[];
  /** For a step or an undo: the original name of each cluster, by its `context`. */
  originalContexts?: Map<string | undefined, string | undefined>;
}

export interface ClusterAddress {
  server: string;
  context?: string;
  originalContext?: string;
}

export interface RecordedCluster extends ClusterAddress {
  /** The `context` that the cluster's entries have when they are read. Absent if the run did not name its contexts. */
  entryContext?: string;
}

export function newRunFileHeader(
  type: RunFileHeader['type'],
  { clusters, originalContexts, ...runInfo }: RunHeaderFields,
  edits: ObjectEdit[],
): RunFileHeader {
  const originalOf = (context?: string) => {
    const originalContext = originalContexts?.get(context);
    return originalContext === context ? {} : { originalContext };
  };
  const contexts = clusters.flatMap(({ context, connection }) =>
    context ? { context, server: connection.server, ...originalOf(context) } : [],
  );
  const { server, context } = clusters[0]?.connection ?? {};
  const addresses = contexts.length > 0 ? { contexts } : { server, context, ...originalOf(undefined) };
  const warnings = runInfo.warnings?.map(({ code, message, hints }) => ({
    message,
    hints: hints?.length ? hints : undefined,
    code,
  }));
  return {
    format: 'kubectl-annotate-where',
    version: formatVersionFor({ ...runInfo, ...addresses }, edits),
    type,
    id: randomUUID(),
    created: new Date().toISOString(),
    ...addresses,
    ...runInfo,
    warnings: type === 'plan' && warnings?.length ? warnings : undefined,
    shownWarnings: type === 'journal' && runInfo.shownWarnings?.length ? runInfo.shownWarnings : undefined,
    fieldManager: type === 'journal' ? runInfo.fieldManager : undefined,
    user: type === 'journal' ? clusters.find(({ user }) => user)?.user : undefined,
    keepManagers: runInfo.keepManagers || undefined,
    selection: withOnlyUsedMapRows(runInfo.selection, edits),
    rules: runInfo.rules?.map((rule) => ({ ...rule, selection: withOnlyUsedMapRows(rule.selection, edits) })),
    objects: edits.length,
  };
}

/** The line that a plan or a journal stores for the edit of one object. */
export function toRunFileEntry(header: RunFileHeader, edit: ObjectEdit): RunFileEntry {
  const { ref, changes, ruleResults, takes, controlledBy } = edit;
  const { requires, handsBack, alreadyMade, restores, mapsInLists } = edit.patchDetails;
  return {
    ...ref,
    uid: ref.uid as string,
    changes: changesToStore(changes),
    requires,
    steps:
      header.rules &&
      ruleResults.map(({ rule, name, map, changes, reads, pins }) => ({
        rule,
        name,
        map,
        changes: changesToStore(changes),
        reads,
        pins,
      })),
    takes: takes.length > 0 ? takes : undefined,
    handsBack,
    controlledBy,
    alreadyMade: alreadyMade && changesToStore(alreadyMade),
    restores,
    mapsInLists,
  };
}

/** The line that a journal stores for the result of one write. */
export function toJournalResultLine({ version }: RunFileHeader, writeResult: WriteResult): ResultLine {
  const { ref, result, reason, isStored, changes } = writeResult;
  const toRestore = writeResult.serverChanges?.filter(({ isInEditedField }) => !isInEditedField);
  const serverChanges = toRestore?.length ? toRestore : undefined;
  const { context, namespace, name, uid = '' } = ref;
  const identity = version === 1 ? { uid } : { context, namespace, name, uid };
  if (isStored) return { ...identity, result: 'changed', stored: changesToStore(changes), serverChanges };
  const isUnknown = reason?.code === 'outcome-unknown';
  return { ...identity, result: isUnknown ? 'unknown' : (result as ResultLine['result']), serverChanges };
}

/** The clusters that a plan or a journal was made for. */
export function clusterAddressesOf({ contexts, server = '', context }: RunFileHeader): ClusterAddress[] {
  return contexts ?? [{ server, context }];
}

/** The same clusters, each with the name by which its entries refer to it. */
export function recordedClustersOf(header: RunFileHeader): RecordedCluster[] {
  const { contexts, server = '', context, originalContext } = header;
  if (!contexts) return [{ server, context, entryContext: originalContext }];
  return contexts.map((cluster) => ({ ...cluster, entryContext: entryContextOf(cluster) }));
}

/** The name by which entries refer to one of a header's `contexts`. It is the same in all steps of a run. */
export function entryContextOf({ context, originalContext }: ClusterAddress): string | undefined {
  return originalContext ?? context;
}

/** Each cluster once, even if the steps have different names for it. The last record of a cluster is kept. */
export function uniqueClusters<Address extends ClusterAddress>(clusters: Address[]): Address[] {
  return [...new Map(clusters.map((cluster) => [entryContextOf(cluster), cluster])).values()];
}

/** The `context` that an entry has when it is read, given the `context` that it was stored with. */
export function originalContextOf(header: RunFileHeader, context: string | undefined): string | undefined {
  return (header.contexts?.find((cluster) => cluster.context === context) ?? header).originalContext ?? context;
}

/** The id that all steps of a run share. It is the id of the run's first journal. */
export function runIdOf({ run, id }: RunFileHeader): string {
  return run ?? id;
}

/** The start of an id, which `--history` shows and the user types. */
export function shortId(id: string): string {
  return id.slice(0, 8);
}

/** Yields JSON Lines in chunks of about 1 MiB, because the whole text may be too long for one string. */
export function* jsonLinesInChunks(lines: object[]): Generator<string> {
  let chunk = '';
  for (const line of lines) {
    chunk += formatJsonLine(line);
    if (chunk.length < 2 ** 20) continue;
    yield chunk;
    chunk = '';
  }
  yield chunk;
}

/** Drops the rows of a `--map` file that no object used. Otherwise the header could be as large as that file. */
function withOnlyUsedMapRows(selection: SelectionText, edits: ObjectEdit[]): SelectionText {
  const mapped = selection.mapped.map(({ key, values }) => {
    const usedValues = valuesSeenByRules(edits, key);
    return { key, values: values.filter((value) => usedValues.has(value)) };
  });
  return { ...selection, mapped };
}

/** Keeps only those fields of each change that the file format has. */
function changesToStore(changes: Change[]): Change[] {
  const removedValues = new Map(
    changes.filter(({ to }) => to === null).map((change) => [fieldKeyId(change), change.from]),
  );
  return changes.map(({ field, key, from, to, newMaps, source, renamed }) => {
    const removedValue = source && removedValues.get(fieldKeyId({ field: annotationsFieldFor(field), key: source }));
    // A reader recognises a rename by the equal values. It needs the old key only if the value changed too.
    const isRenameWithNewValue = renamed !== false && removedValue !== undefined && removedValue !== to;
    return { field, key, from, to, newMaps, source: isRenameWithNewValue ? source : undefined };
  });
}
