import { isDeepStrictEqual } from 'node:util';
import { isSelected } from './edits.js';

/**
 * What is wrong with the life of one object. `versions` come from the watch, each with the `step` whose patch made it.
 * `steps` hold what the plugin said.
 */
export function violationsOf(object, steps, edit) {
  const { versions } = object;
  const writes = versions.slice(1).map((version, index) => {
    const before = versions[index].annotations;
    const isRivals = version.type === 'DELETED' || version.annotations.rival !== before.rival;
    return { ...version, before, isRivals, changes: changesBetween(before, version.annotations) };
  });
  const patches = writes.filter(({ isRivals }) => !isRivals);
  if (patches.some(({ step }) => !step)) return ['it has a version that neither the rival nor a step made'];
  return [
    ...ofEdit(versions, writes, edit),
    ...ofUndo(writes),
    ...steps.flatMap((step) => [...ofRecords(object, writes, step)].map((fault) => `step ${step.number}: ${fault}`)),
  ];
}

function* ofEdit(versions, writes, edit) {
  const [first] = versions;
  const patches = patchesIn('edit', writes);
  if (patches.length > 1) yield 'it was patched twice';
  for (const patch of patches) {
    if (!isSelected(patch.before)) yield 'it was patched though it did not match';
    const earlier = versions.filter(({ resourceVersion }) => Number(resourceVersion) < Number(patch.resourceVersion));
    if (!earlier.some(({ annotations }) => completesEditOf(annotations, patch, edit))) {
      yield 'its patch is not the edit of the values that it had';
    }
  }
  const isLeftAlone = !writes.some((write) => disturbs(write, ['owner', 'wave']));
  const wasThereAtStart = first.annotations.rival === undefined;
  if (wasThereAtStart && isLeftAlone && isSelected(first.annotations) && patches.length === 0) {
    yield 'it matched throughout, and was not edited';
  }
}

/** Whether a patch makes the edit of `original`, or the rest of it where the rival has already made a part. */
function completesEditOf(original, { before, changes }, edit) {
  const planned = edit.writes(original);
  const hasDrifted = Object.keys(planned).some((key) => ![original[key], planned[key]].includes(before[key]));
  return !hasDrifted && isDeepStrictEqual(changes, changesBetween(before, { ...before, ...planned }));
}

function* ofUndo(writes) {
  const [edited] = patchesIn('edit', writes);
  const [undone, again] = patchesIn('undo', writes);
  if (again) yield 'it was undone twice';
  if (!edited) {
    if (undone) yield 'undo changed it, though the run had not';
    return;
  }
  const since = writes.slice(writes.indexOf(edited), undone && writes.indexOf(undone));
  const keys = Object.keys(edited.changes);
  if (undone) {
    // A key that the rival has already set back needs no change, and the undo restores the other keys.
    const oldValues = Object.fromEntries(keys.map((key) => [key, edited.before[key]]));
    const reversal = changesBetween(undone.before, { ...undone.before, ...oldValues });
    if (since.some((write) => disturbs(write, Object.keys(undone.changes)))) yield "undo reverted the rival's change";
    if (!isDeepStrictEqual(undone.changes, reversal)) yield 'undo did not reverse the edit';
    return;
  }
  const hasOldValue = ({ annotations }, key) => annotations[key] === edited.before[key];
  const isDrift = (write) =>
    write.type === 'DELETED' || keys.some((key) => disturbs(write, [key]) && !hasOldValue(write, key));
  const isRestored = keys.every((key) => hasOldValue(since.at(-1), key));
  if (!isRestored && !since.some(isDrift)) yield 'undo did not restore it, though it had not drifted';
}

function* ofRecords({ uid, context, versions }, writes, step) {
  const patches = writes.filter(({ isRivals }) => !isRivals);
  const { record, entry, result } = saidOf(uid, step);
  const own = patches.find((patch) => patch.step === step);
  // A step cannot tell its own patch from the same patch of an earlier step that has landed late.
  const landed = own ?? patches.find(({ step: { phase, number } }) => phase === step.phase && number < step.number);
  const isStored = ({ changes }) => isDeepStrictEqual(landed?.changes, byKey(changes));
  const hasValuesOf = ({ changes }) =>
    versions.some(({ annotations }) => changes.every(({ key, to }) => (annotations[key] ?? null) === to));

  if ([record, entry].some((line) => line && line.context !== context)) yield 'it is recorded in another context';
  if (own && !(entry && isStored(entry))) yield 'the journal does not have its patch';
  if (result === 'changed' && !isStored(entry)) yield 'the journal has a change that was not stored';
  if (result === 'unchanged' && !hasValuesOf(entry)) yield 'the journal says unchanged of values that it never had';
  if (own && ![undefined, 'changed', 'unknown'].includes(result)) yield `it was patched, and journalled as ${result}`;

  const isUnknowable = own && wasOverwrittenBeforeNextRead(own, writes);
  if (isUnknowable && ![undefined, 'unknown'].includes(result)) {
    yield `its reply was lost and its key overwritten, and it was journalled as ${result}`;
  }

  if (own && !record && step.killedBy !== 'SIGKILL') yield 'it was patched, and not printed';
  if (!record) return;
  const { reason = '' } = record;
  const saysUnknown = reason.includes('the outcome is unknown');
  if (own && !saysUnknown && record.result !== 'changed') yield `it was patched, and printed as ${record.result}`;
  if (isUnknowable && !saysUnknown)
    yield 'its reply was lost and its key overwritten, and it was not printed as unknown';
  if (record.result === 'changed' && !isStored(record)) yield 'a change was printed that was not stored';
  if (reason.includes('deleted') && versions.at(-1).type !== 'DELETED') yield 'it was printed as deleted';
  if (reason.includes('no longer matches') && versions.every(({ annotations }) => isSelected(annotations))) {
    yield 'it was printed as no longer matching';
  }
}

/** Then the step saw neither the reply to its patch nor the values that the patch wrote. */
function wasOverwrittenBeforeNextRead(patch, writes) {
  if (!patch.lostReply) return false;
  const { nextVersionRead = Infinity } = patch.lostReply;
  return writes
    .slice(writes.indexOf(patch))
    .some((write) => Number(write.resourceVersion) <= nextVersionRead && disturbs(write, Object.keys(patch.changes)));
}

/** What a step printed of an object, and its last entry and result in the journal. */
export function saidOf(uid, { records, journal }) {
  const lines = journal.filter((line) => line.uid === uid);
  return {
    record: records.find((record) => record.uid === uid),
    entry: lines.findLast((line) => !line.result),
    result: lines.at(-1)?.result,
  };
}

function patchesIn(phase, writes) {
  return writes.filter(({ isRivals, step }) => !isRivals && step.phase === phase);
}

function disturbs({ isRivals, type, changes }, keys) {
  return isRivals && (type === 'DELETED' || keys.some((key) => key in changes));
}

function changesBetween(before, after) {
  const keys = Object.keys({ ...before, ...after }).filter((key) => before[key] !== after[key]);
  return byKey(keys.map((key) => ({ key, from: before[key] ?? null, to: after[key] ?? null })));
}

function byKey(changes) {
  return Object.fromEntries(changes.map(({ key, from, to }) => [key, [from, to]]));
}
