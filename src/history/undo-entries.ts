import { type Change, fieldKeyId, includesChange, reverseChanges } from '../model/change.ts';
import { type Reason, reason } from '../model/diagnostics/diagnostic.ts';
import { liveObjectId } from '../model/object.ts';
import { describeServerChangePath, type ServerChange } from '../model/server-changes.ts';
import { includesKey } from '../model/written-form.ts';
import type { WriteEvidence } from '../rules/stored/stored-edit.ts';
import { groupBy } from '../util/group-by.ts';
import { entryMayHaveChanged, identityOnServer } from './entries.ts';
import { runIdOf, shortId } from './format.ts';
import type { EntryWithResult, RunFile, RunFileHeader } from './schema.ts';
import { UndoIndex } from './undo-index.ts';

/** An entry that reverses everything that the steps of a run did to one object. */
export type UndoEntry = EntryWithResult & { writeEvidence: WriteEvidence };

/** What one step recorded about one object. */
interface StepEntry {
  header: RunFileHeader;
  entry: EntryWithResult;
}

/** What the undo of one object needs to know about the other objects and the other runs. */
interface UndoHistory {
  undos: UndoIndex;
  /** The field managers that count as this plugin. */
  pluginManagers: string[];
  /** The edits of later runs that have not been undone, by `identityOnServer`. */
  laterEditsByObject: Map<string, StepEntry[]>;
  /** The run's writes, by `uidAndContext`. A controlled object uses this to find the changes of its owner. */
  writesByUid: Map<string, StepEntry[]>;
}

/** The entries that undo `steps`. `laterJournals` are all other journals since the first step. */
export function undoEntriesFor(steps: RunFile[], laterJournals: RunFile[], fieldManager: string): UndoEntry[] {
  const journals = [...steps, ...laterJournals];
  const undos = new UndoIndex(journals);
  const stepEntries = steps.flatMap(({ header, entries }) => entries.map((entry) => ({ header, entry })));
  const entriesOfEachObject = [...groupBy(stepEntries, ({ entry }) => liveObjectId(entry)).values()];
  const laterEdits = laterJournals
    .filter(({ header }) => !header.undo)
    .flatMap((journal) => undos.entriesNotUndone(journal).map((entry) => ({ header: journal.header, entry })));

  const history: UndoHistory = {
    undos,
    // After a later run was undone, the keys belong to the field manager of that undo. So all managers count.
    pluginManagers: [fieldManager, ...journals.flatMap(({ header }) => header.fieldManager ?? [])],
    laterEditsByObject: groupBy(laterEdits, ({ header, entry }) => identityOnServer(header, entry)),
    writesByUid: new Map(
      entriesOfEachObject.map((objectEntries) => {
        const { uid, context } = (objectEntries[0] as StepEntry).entry;
        return [uidAndContext(uid, context), entriesThatMayHaveWritten(objectEntries)];
      }),
    ),
  };
  return entriesOfEachObject.flatMap((objectEntries) => undoEntryFor(objectEntries, history) ?? []);
}

/** `objectEntries` are the entries of one object, oldest first. Returns nothing if the run left the object alone. */
function undoEntryFor(objectEntries: StepEntry[], history: UndoHistory): UndoEntry | undefined {
  const writes = writesToUndo(objectEntries, history.undos);
  const writtenChanges = netChanges(writes);
  const possiblyCopied = changesSharedWithOwner(objectEntries, history).filter(
    (change) => !writtenChanges.some((written) => fieldKeyId(written) === fieldKeyId(change)),
  );
  if (writtenChanges.length + possiblyCopied.length === 0) return undefined;

  const confirmedWrites = writes.filter(({ entry }) => entry.result === 'changed');
  const isStored = confirmedWrites.length > 0;
  // `managedFields` cannot show who wrote a key that was handed back. Nor can it help if the journal is so old that it
  // does not name its field manager.
  const canUseManagedFields = confirmedWrites.every(
    ({ header, entry }) => header.fieldManager !== undefined && !entry.handsBack,
  );
  const writeEvidence: WriteEvidence = {
    pluginManagers: canUseManagedFields ? history.pluginManagers : undefined,
    isStored,
    unconfirmedKeys: unconfirmedChanges(writtenChanges, confirmedWrites, writes.slice(-1)),
    possiblyCopiedKeys: possiblyCopied,
    setAgainReason: whoSetValuesAgain(writes.length > 0 ? writes : objectEntries, history),
  };

  const { entry: newestEntry } = objectEntries.at(-1) as StepEntry;
  const takenKeys = writes.flatMap(({ entry }) => entry.takes ?? []);
  const restores = reversedServerChanges(writes);
  return {
    ...newestEntry,
    changes: reverseChanges([...writtenChanges, ...possiblyCopied]),
    steps: newestEntry.steps?.map((ruleResult) => ({ ...ruleResult, changes: [], reads: undefined })),
    result: writes.at(-1)?.entry.result ?? newestEntry.result,
    alreadyMade: undefined,
    requires: undefined,
    handsBack: takenKeys.length > 0 ? takenKeys : undefined,
    restores: restores.length > 0 ? restores : undefined,
    mapsInLists: (writes.length > 0 ? writes : objectEntries).flatMap(({ entry }) => entry.mapsInLists ?? []),
    writeEvidence,
  };
}

/** The changes that an undo reverses only if `managedFields` show that the run wrote them. */
function unconfirmedChanges(allChanges: Change[], confirmedWrites: StepEntry[], lastWrite: StepEntry[]): Change[] {
  if (confirmedWrites.length > 0) return changesNotIn(allChanges, confirmedWrites);
  // No patch has a known result. The last one left out each key that already had its new value, and someone else may
  // have set that value. A removed key is not included, because it has no field manager that could show who removed it.
  return changesNotIn(allChanges, lastWrite).filter(({ to }) => to !== null);
}

function changesNotIn(changes: Change[], writes: StepEntry[]): Change[] {
  const written = netChanges(writes);
  return changes.filter((change) => !includesKey(written, change));
}

/** An object's writes that are not undone yet. If all are undone, the newest, so a repeated undo still reports the object. */
function writesToUndo(objectEntries: StepEntry[], undos: UndoIndex): StepEntry[] {
  const writes = entriesThatMayHaveWritten(objectEntries);
  const notUndone = writes.filter(({ header, entry }) => !undos.undoOf(header, entry));
  return notUndone.length > 0 ? notUndone : writes.slice(-1);
}

/** The values that the run planned for the object and also wrote to its owner. A controller may have copied them. */
function changesSharedWithOwner(objectEntries: StepEntry[], { writesByUid }: UndoHistory): Change[] {
  const controlled = objectEntries.findLast(({ entry }) => entry.controlledBy)?.entry;
  if (!controlled?.controlledBy) return [];
  const ownerChanges = netChanges(writesByUid.get(uidAndContext(controlled.controlledBy, controlled.context)) ?? []);
  return plannedChanges(objectEntries).filter((change) => change.to !== null && includesChange(ownerChanges, change));
}

/** The reason to refuse the undo, if the history shows that someone has made the same change again. */
function whoSetValuesAgain(writes: StepEntry[], { laterEditsByObject, undos }: UndoHistory): Reason | undefined {
  const lastWrite = writes.at(-1) as StepEntry;
  const changes = netChanges(writes);
  const laterEdits = laterEditsByObject.get(identityOnServer(lastWrite.header, lastWrite.entry)) ?? [];
  const sameEdit = laterEdits.find(
    ({ header, entry }) =>
      header.created > lastWrite.header.created && entry.changes.some((change) => includesChange(changes, change)),
  );
  if (sameEdit) return reason('same-value-set-again', { by: 'later run', runId: shortId(runIdOf(sameEdit.header)) });
  const undo = undos.undoOf(lastWrite.header, lastWrite.entry);
  return undo && reason('same-value-set-again', { by: 'someone after an undo', undoId: shortId(runIdOf(undo)) });
}

function uidAndContext(uid: string, context: string | undefined): string {
  return `${uid} ${context}`;
}

function entriesThatMayHaveWritten(objectEntries: StepEntry[]): StepEntry[] {
  return objectEntries.filter(({ entry }) => entryMayHaveChanged(entry));
}

/** One change for each key, from its value before the first write to its value after the last write. */
function netChanges(writes: StepEntry[]): Change[] {
  const changeByKey = new Map<string, Change>();
  for (const change of writes.flatMap(({ entry }) => entry.stored ?? entry.changes)) {
    const firstChange = changeByKey.get(fieldKeyId(change)) ?? change;
    changeByKey.set(fieldKeyId(change), { ...firstChange, to: change.to });
  }
  return [...changeByKey.values()];
}

/** The newest planned change of each key, whether or not the run had to write it. */
function plannedChanges(objectEntries: StepEntry[]): Change[] {
  const changes = objectEntries.flatMap(({ entry }) => [...entry.changes, ...(entry.alreadyMade ?? [])]);
  return [...new Map(changes.map((change) => [fieldKeyId(change), change])).values()];
}

/** For each field that the server changed, a change from its newest value back to its value before the run. */
function reversedServerChanges(writes: StepEntry[]): ServerChange[] {
  const restoreByPath = new Map<string, ServerChange>();
  for (const { path, from, to, listHash } of writes.flatMap(({ entry }) => entry.serverChanges ?? [])) {
    const earlier = restoreByPath.get(describeServerChangePath(path));
    restoreByPath.set(describeServerChangePath(path), { path, from: to, to: earlier ? earlier.to : from, listHash });
  }
  return [...restoreByPath.values()];
}
