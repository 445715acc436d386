import { type Change, objectHasChangeValues } from '../../model/change.ts';
import { type Decision, failed, skipped } from '../../model/decision.ts';
import { reason } from '../../model/diagnostics/diagnostic.ts';
import { findKeyOfOtherManager, isManagedBy } from '../../model/managers.ts';
import type { KubeObject } from '../../model/object.ts';
import { includesKey } from '../../model/written-form.ts';
import type { WriteEvidence } from './stored-edit.ts';

/** One object in an undo. */
export interface UndoCandidate {
  object: KubeObject;
  writeEvidence: WriteEvidence;
  /** The run's changes that a controller has copied to this object from its owner. */
  copiedChanges: Change[];
}

/** Whether the undo reverses a key. The journal, or else the object, must show that the run wrote it. */
export function shouldUndoKey(change: Change, { object, writeEvidence, copiedChanges }: UndoCandidate): boolean {
  if (includesKey(copiedChanges, change)) return true;
  if (includesKey(writeEvidence.possiblyCopiedKeys, change)) return false;
  if (!includesKey(writeEvidence.unconfirmedKeys, change)) return true;
  return (
    objectHasChangeValues('from', object, [change]) && isManagedBy(writeEvidence.pluginManagers ?? [], object, change)
  );
}

/**
 * The object has the run's values, but someone else may have written the same ones. If the field managers or the
 * journals show that, this returns the decision to fail or to skip the object.
 */
export function refuseUndoOfOthersValues(
  changes: Change[],
  candidate: UndoCandidate,
  hasSomeOldValues: boolean,
): Decision | undefined {
  const { setAgainReason } = candidate.writeEvidence;
  return (
    checkFieldManagers(changes, candidate, hasSomeOldValues) ?? (setAgainReason && failed(setAgainReason, changes))
  );
}

function checkFieldManagers(
  changes: Change[],
  { object, writeEvidence: { pluginManagers, isStored }, copiedChanges }: UndoCandidate,
  hasSomeOldValues: boolean,
): Decision | undefined {
  if (!pluginManagers) return undefined;
  // A copied key belongs to the controller, although it is an effect of the run.
  const patchedKeys = changes.filter((change) => !includesKey(copiedChanges, change));
  const wasPatchStored = isStored || patchedKeys.some((change) => isManagedBy(pluginManagers, object, change));
  const foreignKey = findKeyOfOtherManager(pluginManagers, object, patchedKeys);
  if (foreignKey) {
    return wasPatchStored
      ? failed(reason('same-value-set-again', { by: 'field manager', ...foreignKey }), changes)
      : skipped(reason('not-changed-by-run', { why: 'set by another manager', ...foreignKey }));
  }
  // The server stores all of a patch or none of it. So a part of the change must come from someone else.
  if (!wasPatchStored && hasSomeOldValues && copiedChanges.length === 0) {
    return skipped(reason('not-changed-by-run', { why: 'has only a part of the change' }));
  }
  return undefined;
}
