import { type Change, fieldKeyId, hasValues, type OwnedKey, renameSource, withoutChanges } from '../model/change.ts';
import { unchanged } from '../model/decision.ts';
import { keysOwnedByAppliers, managedFieldsAfterHandBack } from '../model/managers.ts';
import type { KubeObject, ObjectRef } from '../model/object.ts';
import type { Evaluator } from './evaluator.ts';

/** What an earlier run with `--keep-managers` changed on an object, and the keys that it meant to hand back. */
export interface EarlierHandBack {
  changes: Change[];
  handsBack: OwnedKey[];
}

interface Keeping {
  isUndo: boolean;
  fieldManager: string;
  earlierHandBack: (ref: ObjectRef) => EarlierHandBack | undefined;
}

/** Has each key that an edit would take from a server-side applier go back to it. A removed key has no owner. */
export function keepingManagers(evaluator: Evaluator, { isUndo, fieldManager, earlierHandBack }: Keeping): Evaluator {
  return {
    ...evaluator,
    evaluate(candidate) {
      const { object, ref } = candidate;
      const evaluation = evaluator.evaluate(candidate);
      // A run that was killed between its two patches has left the keys with this plugin.
      const earlier = earlierHandBack(ref);
      const isUnfinished =
        earlier &&
        hasValues('to', object, earlier.changes) &&
        managedFieldsAfterHandBack(object, earlier.handsBack, fieldManager);
      const unfinished = isUnfinished ? earlier.handsBack : [];

      if (evaluation?.result === 'planned') {
        // An undo returns each key to the manager that had it before the run. A plan uses the object's current
        // managers, because they may have changed since it was saved.
        const taken = (isUndo && evaluation.handsBack) || [];
        const claims = [...taken, ...unfinished, ...claimsToKeep(object, evaluation.changes)];
        const handsBack = [
          ...new Map(claims.map((claim) => [`${fieldKeyId(claim)} ${claim.manager}`, claim])).values(),
        ];
        return { ...evaluation, handsBack: handsBack.length > 0 ? handsBack : undefined };
      }
      if (!isUnfinished) return evaluation;
      if (evaluation) return evaluation.result === 'unchanged' ? { ...evaluation, handsBack: unfinished } : evaluation;
      // The same command no longer selects an object whose selecting key it has changed.
      const first = evaluator.evaluate({ ...candidate, object: withoutChanges(object, earlier.changes) });
      if (first?.result !== 'planned' || !hasValues('to', object, first.changes)) return undefined;
      return {
        ...unchanged,
        annotations: evaluator.askedAnnotations(candidate),
        steps: first.steps,
        handsBack: unfinished,
      };
    },
  };
}

/** A renamed key goes to the appliers that had it under its old name. */
function claimsToKeep(object: KubeObject, changes: Change[]): OwnedKey[] {
  const removals = changes.filter(({ to }) => to === null);
  return changes
    .filter(({ to }) => to !== null)
    .flatMap((change) => {
      const source = renameSource(change, removals);
      const inherited = source
        ? keysOwnedByAppliers(object, [source]).map((claim) => ({ ...claim, key: change.key }))
        : [];
      return [...keysOwnedByAppliers(object, [change]), ...inherited];
    });
}
