import { type Change, currentValue, fieldKeyId } from '../model/change.ts';
import { type Reason, reason } from '../model/diagnostics/diagnostic.ts';
import { type Field, readAnnotationsOrLabels } from '../model/field.ts';
import { patternMatchesKey } from '../model/keys.ts';
import type { MemberPath } from '../model/member-path.ts';
import { type KubeObject, type StringMap, valueOfKey } from '../model/object.ts';
import { countMissingParentMaps, whyFieldCannotBeSet } from '../model/spec.ts';
import type { KeyValue } from '../model/typed-value.ts';
import { compareText } from '../text/wording.ts';
import { type Edit, isPrefixEdit } from './edit.ts';
import { editParts } from './parts/edit-parts.ts';

/** The value that an edit gives to one key. `null` removes the key. */
interface KeyWrite {
  edit: Edit;
  key: string;
  to: KeyValue;
  /** The annotation that the value is copied from. */
  source?: string;
  renamedTo?: string;
  replacedMembers?: MemberPath[];
}

/** A change with the edit that asks for it. If several edits work on parts of the value, `edit` is one of them. */
export interface ComputedWrite {
  change: Change;
  edit: Edit;
  /** For edits of parts: the JSON members that had another value, and that a `--set` replaces. */
  replacedMembers?: MemberPath[];
}

/** A key that a rename or copy by prefix skips, because an edit of an exact key has priority. */
export interface OverriddenKey {
  /** The rename or copy by prefix. */
  prefixEdit: Edit;
  /** The edit of an exact key. */
  exactEdit: Edit;
  key: string;
  /** True if the key is removed and its value is lost. Otherwise the key stays as it is. */
  isValueLost: boolean;
}

export interface ComputedWrites {
  /** Sorted by key. The object may have the new value already. */
  writes: ComputedWrite[];
  overriddenKeys: OverriddenKey[];
  /** Why the edits cannot be applied to this object. If it is set, the two lists are empty. */
  problem?: Reason;
}

/** What the edits would write. Every edit reads the annotations in `field` as they are before any of the edits. */
export function computeWrites(object: KubeObject, edits: Edit[], field: Field): ComputedWrites {
  for (const edit of edits) {
    const problem = whyEditCannotApply(object, edit);
    if (problem) return { writes: [], overriddenKeys: [], problem };
  }
  const annotations = readAnnotationsOrLabels(object, field);
  const wholeValueWrites = edits
    .filter((edit) => !isPrefixEdit(edit))
    .flatMap((edit) => writesOfExactEdit(edit, annotations));
  const partWrites = writesOfPartEdits(object, edits, annotations, wholeValueWrites);
  if (!Array.isArray(partWrites)) return { writes: [], overriddenKeys: [], problem: partWrites };
  const exactWrites = [...wholeValueWrites, ...partWrites.filter(({ edit }) => !isPrefixEdit(edit))];
  const overriddenKeys: OverriddenKey[] = [];
  const prefixWrites = edits
    .filter(isPrefixEdit)
    .flatMap((edit) => writesOfPrefixEdit(edit, annotations, exactWrites, overriddenKeys));

  const writesByKey = new Map<string, KeyWrite>();
  for (const write of [...wholeValueWrites, ...prefixWrites, ...partWrites]) {
    const id = fieldKeyId({ field: write.edit.field, key: write.key });
    const earlier = writesByKey.get(id);
    if (earlier && earlier.to !== write.to) {
      const details = { key: write.key, edits: [...new Set([earlier.edit.asWritten, write.edit.asWritten])].sort() };
      return { writes: [], overriddenKeys: [], problem: reason('conflicting-edits', details) };
    }
    writesByKey.set(id, write);
  }

  const writes = [...writesByKey]
    .sort(([a], [b]) => compareText(a, b))
    .map(([, write]) => ({
      edit: write.edit,
      change: changeFor(object, write),
      replacedMembers: write.replacedMembers,
    }));
  return { writes, overriddenKeys };
}

function whyEditCannotApply(object: KubeObject, edit: Edit): Reason | undefined {
  if (edit.action === 'fail') return edit.reason;
  if (edit.field !== 'spec') return undefined;
  return whyFieldCannotBeSet(object, edit.key, edit.mayChangeType ?? edit.action === 'remove');
}

function changeFor(object: KubeObject, { edit, key, to, source, renamedTo }: KeyWrite): Change {
  const { field } = edit;
  const from = currentValue(object, { field, key });
  const change: Change = { field, key, from, to, source, renamed: edit.action === 'rename' && to !== null };
  if (renamedTo !== undefined) change.renamedTo = renamedTo;
  if (field === 'spec') change.newMaps = countMissingParentMaps(object, key) || undefined;
  return change;
}

function writesOfExactEdit(edit: Edit, annotations: StringMap): KeyWrite[] {
  const { key } = edit;
  if (edit.action === 'set') return [{ edit, key, to: edit.value }];
  if (edit.action === 'remove') return [{ edit, key, to: null }];
  if (edit.action === 'compute' || edit.action === 'fail' || edit.action === 'edit-part') return [];

  const value = valueOfKey(annotations, edit.action === 'rewrite' ? key : edit.source);
  if (value === null) return [];
  if (edit.action === 'rewrite') return [{ edit, key, to: edit.rewrite(value) }];
  const copy = { edit, key, to: value, source: edit.source };
  return edit.action === 'copy' ? [copy] : [copy, { edit, key: edit.source, to: null, renamedTo: key }];
}

/**
 * One write for each key whose items or members are edited. A pattern edits only keys that exist, and leaves out a key
 * whose whole value an exact edit writes.
 */
function writesOfPartEdits(
  object: KubeObject,
  edits: Edit[],
  annotations: StringMap,
  wholeValueWrites: KeyWrite[],
): KeyWrite[] | Reason {
  const partEdits = edits.filter((edit) => edit.action === 'edit-part');
  if (partEdits.length === 0) return [];
  const exactEdits = partEdits.filter((edit) => !isPrefixEdit(edit));
  const writes: KeyWrite[] = [];
  for (const key of new Set([...exactEdits.map(({ key }) => key), ...Object.keys(annotations)])) {
    const keyEdits = partEdits.filter((edit) => patternMatchesKey(edit.key, key));
    const edit = exactEdits.find((exact) => exact.key === key) ?? keyEdits[0];
    if (!edit || wholeValueWrites.some((write) => write.key === key && write.edit.field === edit.field)) continue;
    const value = valueOfKey(annotations, key);
    const edited = editParts(object, key, value, keyEdits);
    if ('problem' in edited) return edited.problem;
    if (value !== null || edited.value !== null)
      writes.push({ edit, key, to: edited.value, replacedMembers: edited.replacedMembers });
  }
  return writes;
}

/**
 * Applies a prefix edit to each key with that prefix. An edit of an exact key has priority. If that may surprise the
 * user, the key is added to `overriddenKeys`.
 */
function writesOfPrefixEdit(
  edit: Edit,
  annotations: StringMap,
  exactWrites: KeyWrite[],
  overriddenKeys: OverriddenKey[],
): KeyWrite[] {
  const exactWritesInField = exactWrites.filter((write) => write.edit.field === edit.field);
  const exactWritesByKey = new Map(exactWritesInField.map((write) => [write.key, write]));
  const keysCopiedByExactEdits = new Set(exactWritesInField.map((write) => write.source));
  const oldPattern = 'source' in edit ? edit.source : edit.key;

  return Object.entries(annotations).flatMap(([oldKey, value]): KeyWrite[] => {
    const newKey = !('source' in edit) ? oldKey : edit.key.slice(0, -1) + oldKey.slice(oldPattern.length - 1);
    if (!patternMatchesKey(oldPattern, oldKey) || !patternMatchesKey(edit.key, newKey)) return [];
    const writeToOldKey = exactWritesByKey.get(oldKey);
    if (!('source' in edit)) return writeToOldKey ? [] : writesOfExactEdit({ ...edit, key: newKey }, annotations);

    if (edit.action === 'copy' && keysCopiedByExactEdits.has(oldKey)) return [];
    if (edit.action === 'rename' && writeToOldKey) {
      // Removing or renaming one key is the usual way to exclude it from a prefix rename, so that needs no warning.
      if (writeToOldKey.to !== null)
        overriddenKeys.push({ prefixEdit: edit, exactEdit: writeToOldKey.edit, key: oldKey, isValueLost: false });
      return [];
    }
    const writeToNewKey = exactWritesByKey.get(newKey);
    if (!writeToNewKey) return writesOfExactEdit({ ...edit, key: newKey, source: oldKey }, annotations);

    // An exact edit writes the new key. To avoid losing a value by accident, a rename removes the old key only if
    // the new key gets the same value, or if the user chose its value with --set.
    const getsSameValue = writeToNewKey.to === value;
    const dropped = edit.action === 'rename' && writeToNewKey.edit.action === 'set';
    if (!getsSameValue)
      overriddenKeys.push({ prefixEdit: edit, exactEdit: writeToNewKey.edit, key: oldKey, isValueLost: dropped });
    return edit.action === 'rename' ? [{ edit, key: oldKey, to: getsSameValue || dropped ? null : value }] : [];
  });
}
