import {
  type ApplierOwnedKey,
  type Change,
  changesOfMembers,
  fieldKeyId,
  findRemovalOfRenamedKey,
  objectBeforeChanges,
  objectHasChangeValues,
} from '../model/change.ts';
import { type Evaluation, unchanged } from '../model/decision.ts';
import { isInAtomicField, keysOwnedByAppliers, managedFieldsAfterHandBack } from '../model/managers.ts';
import type { KubeObject, ObjectRef } from '../model/object.ts';
import type { Evaluator } from './evaluator.ts';

/** What an earlier run with `--keep-managers` changed on an object, and the keys that it meant to hand back. */
export interface EarlierHandBack {
  changes: Change[];
  handsBack: ApplierOwnedKey[];
}

interface KeepManagersOptions {
  isUndo: boolean;
  fieldManager: string;
  earlierHandBackOf: (ref: ObjectRef) => EarlierHandBack | undefined;
}

/** Carries out `--keep-managers`: each key that an edit takes from a server-side applier is handed back to it. */
export function evaluatorWithHandBacks(evaluator: Evaluator, options: KeepManagersOptions): Evaluator {
  const { isUndo, fieldManager, earlierHandBackOf } = options;
  return {
    ...evaluator,
    evaluate(candidate) {
      const { object, ref } = candidate;
      const evaluation = evaluator.evaluate(candidate);
      const earlier = earlierHandBackOf(ref);
      const unfinished = earlier && isHandBackUnfinished(object, earlier, fieldManager) ? earlier : undefined;

      if (evaluation?.result === 'planned') {
        // An undo returns each key to the manager that had it before the run. A plan uses the object's current
        // managers, because they may have changed since it was saved.
        const takenByRun = (isUndo && evaluation.patchDetails?.handsBack) || [];
        const takenNow = keysToHandBack(object, evaluation.changes);
        return withHandBacks(evaluation, [...takenByRun, ...(unfinished?.handsBack ?? []), ...takenNow]);
      }
      if (!unfinished) return evaluation;
      if (evaluation) {
        return evaluation.result === 'unchanged' ? withHandBacks(evaluation, unfinished.handsBack) : evaluation;
      }
      // The earlier run may have changed the key that the command selects by. So check the object as it was before.
      const before = evaluator.evaluate({ ...candidate, object: objectBeforeChanges(object, unfinished.changes) });
      if (before?.result !== 'planned' || !objectHasChangeValues('to', object, before.changes)) return undefined;
      return {
        ...unchanged,
        selectedAnnotations: evaluator.selectedAnnotations(candidate),
        ruleResults: before.ruleResults,
        patchDetails: { handsBack: unfinished.handsBack },
      };
    },
  };
}

/** Whether this plugin still owns the keys, because a run was killed after its edit and before the hand-back. */
function isHandBackUnfinished(object: KubeObject, earlier: EarlierHandBack, fieldManager: string): boolean {
  return (
    objectHasChangeValues('to', object, earlier.changes) &&
    managedFieldsAfterHandBack(object, earlier.handsBack, fieldManager) !== undefined
  );
}

function withHandBacks(evaluation: Evaluation, ownedKeys: ApplierOwnedKey[]): Evaluation {
  const distinct = new Map(ownedKeys.map((ownedKey) => [`${fieldKeyId(ownedKey)} ${ownedKey.manager}`, ownedKey]));
  const handsBack = distinct.size > 0 ? [...distinct.values()] : undefined;
  return { ...evaluation, patchDetails: { ...evaluation.patchDetails, handsBack } };
}

/** A renamed key goes to the appliers that owned it under its old name. A removed key has no owner, but an atomic list around it has. */
function keysToHandBack(object: KubeObject, changes: Change[]): ApplierOwnedKey[] {
  const removals = changes.filter(({ to }) => to === null);
  return changes
    .flatMap(changesOfMembers)
    .filter((change) => change.to !== null || isInAtomicField(object, change))
    .flatMap((change) => {
      const oldKey = findRemovalOfRenamedKey(change, removals);
      const ownedUnderOldName = oldKey ? keysOwnedByAppliers(object, [oldKey]) : [];
      return [
        ...keysOwnedByAppliers(object, [change]),
        ...ownedUnderOldName.map((ownedKey) => ({ ...ownedKey, key: change.key })),
      ];
    });
}
