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
    ...steps.flatMap((step) => [...ofRecords(object, patches, step)].map((fault) => `step ${step.number}: ${fault}`)),
  ];
}

function* ofEdit([first], writes, edit) {
  const patches = patchesIn('edit', writes);
  if (patches.length > 1) yield 'it was patched twice';
  for (const { before, changes } of patches) {
    if (!isSelected(before)) yield 'it was patched though it did not match';
    const wanted = changesBetween(before, { ...before, ...edit.writes(before) });
    if (!isDeepStrictEqual(changes, wanted)) yield 'its patch is not the edit of the values that it had';
  }
  const isLeftAlone = !writes.some((write) => disturbs(write, ['owner', 'wave']));
  const wasThereAtStart = first.annotations.rival === undefined;
  if (wasThereAtStart && isLeftAlone && isSelected(first.annotations) && patches.length === 0) {
    yield 'it matched throughout, and was not edited';
  }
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
  const isTheirsNow = since.some((write) => disturbs(write, Object.keys(edited.changes)));
  const reversal = changesBetween(edited.annotations, edited.before);
  if (undone && isTheirsNow) yield "undo reverted the rival's change";
  if (undone && !isDeepStrictEqual(undone.changes, reversal)) yield 'undo did not reverse the edit';
  if (!undone && !isTheirsNow) yield 'undo did not restore it, though the rival left it alone';
}

function* ofRecords({ uid, context, versions }, patches, step) {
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

  if (own && !record && step.killedBy !== 'SIGKILL') yield 'it was patched, and not printed';
  if (!record) return;
  const { reason = '' } = record;
  const isOwnedUp = record.result === 'changed' || reason.includes('the outcome is unknown');
  if (own && !isOwnedUp) yield `it was patched, and printed as ${record.result}`;
  if (record.result === 'changed' && !isStored(record)) yield 'a change was printed that was not stored';
  if (reason.includes('deleted') && versions.at(-1).type !== 'DELETED') yield 'it was printed as deleted';
  if (reason.includes('no longer matches') && versions.every(({ annotations }) => isSelected(annotations))) {
    yield 'it was printed as no longer matching';
  }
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
