import { type Change, fieldKeyId, includesChange, reverseChanges } from '../model/change.ts';
import { identityOf } from '../model/object.ts';
import { describePath, type ServerChange } from '../model/server-changes.ts';
import type { Authorship } from '../rules/stored-edits.ts';
import { groupBy } from '../util/group-by.ts';
import { identityOnServer, mayHaveChanged, runIdOf, shortId } from './format.ts';
import type { EntryWithResult, RunFile, RunFileHeader } from './schema.ts';
import { Undos } from './undos.ts';

/** An entry that takes back all that some steps did to one object. */
export type Reversal = EntryWithResult & { authorship: Authorship };

/** What one step recorded of one object. */
interface StepEntry {
  header: RunFileHeader;
  entry: EntryWithResult;
}

/** What undoes `steps`. `later` are the other journals since the first of them. */
export function reversalsOf(steps: RunFile[], later: RunFile[], fieldManager: string): Reversal[] {
  const journals = [...steps, ...later];
  const undos = new Undos(journals);
  // Undoing a later run leaves that undo's manager on the keys.
  const managers = [fieldManager, ...journals.flatMap(({ header }) => header.fieldManager ?? [])];
  const laterEdits = groupBy(
    later.flatMap((journal) =>
      journal.header.undo ? [] : undos.standingIn(journal).map((entry) => ({ header: journal.header, entry })),
    ),
    ({ header, entry }) => identityOnServer(header, entry),
  );
  const objects = groupBy(
    steps.flatMap(({ header, entries }) => entries.map((entry) => ({ header, entry }))),
    ({ entry }) => identityOf(entry),
  );
  const writesByUid = new Map(
    [...objects.values()].map((all) => [uidInContext(all[0]?.entry.uid, all), writesIn(all)] as const),
  );

  /** A later run that made the same change is not this undo's to take back. */
  function notOwnAnyMore(writes: StepEntry[]): string | undefined {
    const last = writes.at(-1) as StepEntry;
    const changes = netChanges(writes);
    const again = laterEdits
      .get(identityOnServer(last.header, last.entry))
      ?.find(
        ({ header, entry }) =>
          header.created > last.header.created && entry.changes.some((change) => includesChange(changes, change)),
      );
    if (again) {
      const id = shortId(runIdOf(again.header));
      return `it has drifted: the later run ${id} has made the same change; to take that back, use --undo ${id}`;
    }
    const undo = undos.undoOf(last.header, last.entry);
    return (
      undo &&
      `it has drifted: the undo ${shortId(runIdOf(undo))} restored it, and someone has made the same change again`
    );
  }

  return [...objects.values()].flatMap((all): Reversal | [] => {
    const { entry } = all.at(-1) as StepEntry;
    const everyWrite = writesIn(all);
    const standing = everyWrite.filter((one) => !undos.undoOf(one.header, one.entry));
    const writes = standing.length > 0 ? standing : everyWrite.slice(-1);
    const written = netChanges(writes);

    const controlledBy = all.findLast((one) => one.entry.controlledBy)?.entry.controlledBy;
    const ownerWrites = (controlledBy && writesByUid.get(uidInContext(controlledBy, all))) || [];
    const perhapsCopied = plannedChanges(all).filter(
      (change) =>
        change.to !== null &&
        includesChange(netChanges(ownerWrites), change) &&
        !written.some((one) => fieldKeyId(one) === fieldKeyId(change)),
    );
    if (written.length + perhapsCopied.length === 0) return [];

    const stored = writes.filter((one) => one.entry.result === 'changed');
    const certain = netChanges(stored).map(fieldKeyId);
    // A key that was handed back no longer shows who wrote it. The oldest journals do not name their manager.
    const isTraceable =
      stored.length === 0 || stored.every((one) => one.header.fieldManager !== undefined && !one.entry.handsBack);
    const authorship = {
      managers: isTraceable ? managers : undefined,
      isStored: stored.length > 0,
      uncertain: stored.length > 0 ? written.filter((change) => !certain.includes(fieldKeyId(change))) : [],
      perhapsCopied,
      notOwnAnyMore: notOwnAnyMore(writes.length > 0 ? writes : all),
    };
    const takes = writes.flatMap((one) => one.entry.takes ?? []);
    const restores = reversedServerChanges(writes);
    return {
      ...entry,
      changes: reverseChanges([...written, ...perhapsCopied]),
      steps: entry.steps?.map((step) => ({ ...step, changes: [], reads: undefined })),
      result: writes.at(-1)?.entry.result ?? entry.result,
      alreadyMade: undefined,
      requires: undefined,
      handsBack: takes.length > 0 ? takes : undefined,
      restores: restores.length > 0 ? restores : undefined,
      authorship,
    };
  });
}

function uidInContext(uid: string | undefined, [first]: StepEntry[]): string {
  return `${uid} ${first?.entry.context}`;
}

function writesIn(all: StepEntry[]): StepEntry[] {
  return all.filter(({ entry }) => mayHaveChanged(entry));
}

/** For each key, from its value before the first of the steps to its value after the last. */
function netChanges(writes: StepEntry[]): Change[] {
  const net = new Map<string, Change>();
  for (const change of writes.flatMap(({ entry }) => entry.stored ?? entry.changes)) {
    net.set(fieldKeyId(change), { ...(net.get(fieldKeyId(change)) ?? change), to: change.to });
  }
  return [...net.values()];
}

function plannedChanges(all: StepEntry[]): Change[] {
  const changes = all.flatMap(({ entry }) => [...entry.changes, ...(entry.alreadyMade ?? [])]);
  return [...new Map(changes.map((change) => [fieldKeyId(change), change])).values()];
}

function reversedServerChanges(writes: StepEntry[]): ServerChange[] {
  const restores = new Map<string, ServerChange>();
  for (const { path, from, to, listHash } of writes.flatMap(({ entry }) => entry.serverChanges ?? [])) {
    const earlier = restores.get(describePath(path));
    restores.set(describePath(path), { path, from: to, to: earlier ? earlier.to : from, listHash });
  }
  return [...restores.values()];
}
