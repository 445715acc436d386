import { whyServerWouldReject } from '../../edit/server-validation.ts';
import { findListWithNull } from '../../model/annotation-maps/list-patch.ts';
import {
  type Change,
  currentValue,
  objectBeforeChanges,
  removalsOfEmptiedMaps,
  reverseChanges,
} from '../../model/change.ts';
import { type Decision, failed, noLongerMatches, skipped, unchanged } from '../../model/decision.ts';
import { type Reason, reason } from '../../model/diagnostics/diagnostic.ts';
import { managedFieldsAfterHandBack } from '../../model/managers.ts';
import type { KubeObject } from '../../model/object.ts';
import { changesCopiedFromOwner } from '../../model/owner.ts';
import {
  cannotRestoreReason,
  hasRestoredValue,
  patchFieldsToRestore,
  type ServerChange,
  whyCannotRestore,
} from '../../model/server-changes.ts';
import { differsOnlyByDefaults, fromKeyValue } from '../../model/typed-value.ts';
import { whyChangesCannotBeRecorded } from '../apply-rule.ts';
import type { Candidate } from '../evaluator.ts';
import { findTemplateInputDrift, findValueDrift, isStillSelected } from './drift.ts';
import type { StoredEdit } from './stored-edit.ts';
import { refuseUndoOfOthersValues, shouldUndoKey } from './write-evidence.ts';

/**
 * Decides what a stored edit does to the object as it is now. The checks are in the order of the table in
 * docs/plans-and-undo.md. `ownerChanges` are the stored changes of the owner that controls the object.
 */
export function decideStoredEdit(
  { object, matchesFieldSelector }: Candidate,
  edit: StoredEdit,
  { fieldManager, ownerChanges }: { fieldManager: string; ownerChanges: Change[] },
): Decision {
  const { writeEvidence, mustStillMatch } = edit;
  const { requires, handsBack } = edit.patchDetails;
  const undo = writeEvidence && {
    object,
    writeEvidence,
    // The changes of an undo are reversed, so reversing them again gives the changes of the run.
    copiedChanges: changesCopiedFromOwner(object, reverseChanges(edit.changes), reverseChanges(ownerChanges)),
  };
  const made = edit.changes.filter((change) => isMade(change, object, edit));
  const changes = edit.changes.filter((change) => !made.includes(change) && (!undo || shouldUndoKey(change, undo)));
  const alreadyMade = made.length > 0 ? made : undefined;
  const restores = edit.patchDetails.restores?.filter((restore) => !hasRestoredValue(restore, object)) ?? [];

  if (changes.length === 0) return decideWithNothingToChange(object, edit, { alreadyMade, restores, fieldManager });
  if (edit.isFinished) return skipped(reason('changed-after-run', {}));

  const valueDrift = findValueDrift(object, changes, requires);
  if (valueDrift) return failed(valueDrift, changes);
  if (mustStillMatch) {
    // The plan's own changes must not count as drift, so these checks use the object without them.
    const original = objectBeforeChanges(object, made);
    const templateDrift = findTemplateInputDrift(edit, original);
    if (templateDrift) return failed(templateDrift, changes);
    if (!matchesFieldSelector || !isStillSelected(edit, original)) return noLongerMatches;
  }

  const refusal = undo && refuseUndoOfOthersValues(changes, undo, made.length > 0);
  if (refusal) return refusal;
  const problem =
    whyChangesCannotBeRecorded(object, changes) ??
    whyServerWouldReject(object, changes) ??
    findListWithNull(object, changes) ??
    restores.map((restore) => whyCannotRestore(restore, object)).find(Boolean);
  if (problem) return failed(problem, changes);

  const extraPatchFields = [...patchFieldsToRestore(restores, object), ...removalsOfEmptiedMaps(object, changes)];
  return {
    result: 'planned',
    changes,
    patchDetails: {
      requires,
      handsBack,
      alreadyMade,
      extraPatchFields,
      mustBeExact: !mustStillMatch,
      restores: restores.length > 0 ? restores : undefined,
    },
  };
}

/** If an earlier step of the run wrote a field, the server may have added its defaults to the planned value. */
function isMade(
  change: Change,
  object: KubeObject,
  { isFinished, wasChangedEarlier, mustStillMatch }: StoredEdit,
): boolean {
  const current = currentValue(object, change);
  if (current === change.to) return true;
  const wasWritten = mustStillMatch && (isFinished || wasChangedEarlier) && current !== change.from;
  if (change.field !== 'spec' || !wasWritten) return false;
  return differsOnlyByDefaults(fromKeyValue(change.to), fromKeyValue(current));
}

export function decideWithMissingMap({ isFinished, changes }: StoredEdit, why: Reason): Decision {
  return isFinished ? skipped(reason('changed-after-run', {})) : failed(why, changes);
}

function decideWithNothingToChange(
  object: KubeObject,
  { writeEvidence, patchDetails: { handsBack } }: StoredEdit,
  { alreadyMade, restores, fieldManager }: { alreadyMade?: Change[]; restores: ServerChange[]; fieldManager: string },
): Decision {
  // Someone has set the edited fields back by hand, but not a field that the server changed with them.
  const [notRestored] = restores;
  if (notRestored && !writeEvidence?.setAgainReason) {
    return failed(cannotRestoreReason(notRestored, { why: 'edit is undone already' }));
  }
  // An earlier undo may have been interrupted after it restored the values and before it handed the keys back.
  const needsHandBack = handsBack && managedFieldsAfterHandBack(object, handsBack, fieldManager);
  return { ...unchanged, patchDetails: { alreadyMade, handsBack: needsHandBack ? handsBack : undefined } };
}
