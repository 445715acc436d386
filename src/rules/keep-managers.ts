import { type Change, type Claim, idOf, isAt, renameSource, withoutChanges } from '../model/change.ts';
import { claimsOn, handedBack } from '../model/managers.ts';
import type { KubeObject, ObjectRef } from '../model/object.ts';
import { unchanged } from '../model/verdict.ts';
import type { Judge } from './judge.ts';

/** What an earlier run with `--keep-managers` changed on an object, and the keys that it meant to hand back. */
export interface EarlierHandBack {
  changes: Change[];
  handsBack: Claim[];
}

interface Keeping {
  isUndo: boolean;
  fieldManager: string;
  earlierHandBack: (ref: ObjectRef) => EarlierHandBack | undefined;
}

/** Has each key that an edit would take from a server-side applier go back to it. A removed key has no owner. */
export function keepingManagers(judge: Judge, { isUndo, fieldManager, earlierHandBack }: Keeping): Judge {
  return {
    ...judge,
    verdictOn(subject) {
      const { object, ref } = subject;
      const verdict = judge.verdictOn(subject);
      // A run that was killed between its two patches has left the keys with this plugin.
      const earlier = earlierHandBack(ref);
      const isUnfinished =
        earlier && isAt('to', object, earlier.changes) && handedBack(object, earlier.handsBack, fieldManager);
      const unfinished = isUnfinished ? earlier.handsBack : [];

      if (verdict?.result === 'planned') {
        // An undo returns each key to the manager that had it before the run. A plan uses the object's current
        // managers, because they may have changed since it was saved.
        const taken = (isUndo && verdict.handsBack) || [];
        const claims = [...taken, ...unfinished, ...claimsToKeep(object, verdict.changes)];
        const handsBack = [...new Map(claims.map((claim) => [`${idOf(claim)} ${claim.manager}`, claim])).values()];
        return { ...verdict, handsBack: handsBack.length > 0 ? handsBack : undefined };
      }
      if (!isUnfinished) return verdict;
      if (verdict) return verdict.result === 'unchanged' ? { ...verdict, handsBack: unfinished } : verdict;
      // The same command no longer selects an object whose selecting key it has changed.
      const first = judge.verdictOn({ ...subject, object: withoutChanges(object, earlier.changes) });
      if (first?.result !== 'planned' || !isAt('to', object, first.changes)) return undefined;
      return { ...unchanged, annotations: judge.askedOf(subject), steps: first.steps, handsBack: unfinished };
    },
  };
}

/** A renamed key goes to the appliers that had it under its old name. */
function claimsToKeep(object: KubeObject, changes: Change[]): Claim[] {
  const removals = changes.filter(({ to }) => to === null);
  return changes
    .filter(({ to }) => to !== null)
    .flatMap((change) => {
      const source = renameSource(change, removals);
      const inherited = source ? claimsOn(object, [source]).map((claim) => ({ ...claim, key: change.key })) : [];
      return [...claimsOn(object, [change]), ...inherited];
    });
}
