import type { Change } from '../../model/change.ts';
import type { PatchDetails, RuleResult } from '../../model/decision.ts';
import type { Reason } from '../../model/diagnostics/diagnostic.ts';
import type { FieldKey } from '../../model/field.ts';
import type { ObjectRef } from '../../model/object.ts';
import type { Selection } from '../../select/selection.ts';

/** The edit that a plan or a journal has for one object. For an undo, the changes are reversed already. */
export interface StoredEdit {
  ref: ObjectRef;
  changes: Change[];
  patchDetails: Pick<PatchDetails, 'requires' | 'handsBack' | 'restores' | 'mapsInLists'>;
  ruleResults: RuleResult[];
  /** The selection of each rule in `ruleResults`, in the same order. */
  selections: (Selection | undefined)[];
  /** Whether the object is edited only if the stored selections still match it. This is false for an undo. */
  mustStillMatch: boolean;
  /** Whether more than the object's metadata has to be read. */
  needsWholeObject?: boolean;
  /** When a run is being finished: an earlier step has given the object all its planned values. */
  isFinished?: boolean;
  /** When a plan is applied again: an earlier step has changed the object. */
  wasChangedEarlier?: boolean;
  /** What the journals say about who wrote the object's values. Present only for an undo. */
  writeEvidence?: WriteEvidence;
}

/** What the journals say about who wrote an object's values. An undo reverses only what its run wrote. */
export interface WriteEvidence {
  /** The field managers that count as this plugin. Absent if `managedFields` cannot show who wrote a key. */
  pluginManagers?: string[];
  /** Whether the journal confirms that the server stored a patch of the run. */
  isStored: boolean;
  /** Keys that were only in a patch whose result is unknown, although another patch of the run was stored or came later. */
  unconfirmedKeys: FieldKey[];
  /** Keys that the run did not write here, but that a controller may have copied from an owner that the run changed. */
  possiblyCopiedKeys: FieldKey[];
  /** The reason that the undo fails with, if the journals show that someone else has written the same values since. */
  setAgainReason?: Reason;
}
