import { recordMapsInLists } from './annotation-maps/list-items.ts';
import { editedLists } from './annotation-maps/list-patch.ts';
import { type ApplierOwnedKey, type Change, changesOfMembers } from './change.ts';
import type { Evaluation, PatchDetails, Result } from './decision.ts';
import type { Reason } from './diagnostics/diagnostic.ts';
import { keysOwnedByAppliers } from './managers.ts';
import type { KubeObject, ObjectRef } from './object.ts';
import { controllerUid } from './owner.ts';
import type { ServerChange } from './server-changes.ts';

/** The edit of one object: what a writer sends, and what a plan or a journal stores. */
export interface ObjectEdit extends Pick<Evaluation, 'changes' | 'ruleResults' | 'selectedAnnotations'> {
  ref: ObjectRef;
  patchDetails: PatchDetails;
  /** The keys that the changes take away from server-side appliers. */
  takes: ApplierOwnedKey[];
  /** The uid of the owner that controls the object. */
  controlledBy?: string;
}

/** What happened when an edit was written. A journal stores it. */
export interface WriteResult {
  ref: ObjectRef;
  result: Result;
  /** What was changed. For a failure it is what was attempted, unless `isStored` is set. */
  changes: Change[];
  /** The code `outcome-unknown` means that the patch may have been stored. */
  reason?: Reason;
  /** For a failure: the server stored `changes` all the same. */
  isStored?: boolean;
  /** What the patch changed below `spec` besides `changes`. */
  serverChanges?: ServerChange[];
}

/** Without the object, as when it could not be read, its field managers and its owner are unknown. */
export function objectEditFromEvaluation(ref: ObjectRef, evaluation: Evaluation, object?: KubeObject): ObjectEdit {
  const { changes, ruleResults, selectedAnnotations, patchDetails = {} } = evaluation;
  const takes = object ? keysOwnedByAppliers(object, changes.flatMap(changesOfMembers)) : [];
  return {
    ref,
    changes,
    ruleResults,
    selectedAnnotations,
    patchDetails: object ? withLists(patchDetails, evaluation, object) : patchDetails,
    takes,
    controlledBy: object && controllerUid(object),
  };
}

/** Adds what the patch and the journal need for the maps that are in lists. */
function withLists(details: PatchDetails, { changes }: Evaluation, object: KubeObject): PatchDetails {
  const { alreadyMade = [], extraPatchFields = [] } = details;
  const mapsInLists = recordMapsInLists(object, [...changes, ...alreadyMade]);
  if (!mapsInLists) return details;
  return {
    ...details,
    mapsInLists,
    extraPatchFields: [...extraPatchFields, ...editedLists(object, changes, extraPatchFields)],
  };
}

export function mayHaveChangedObject({ result, reason, isStored }: WriteResult): boolean {
  return result === 'changed' || isStored === true || reason?.code === 'outcome-unknown';
}
