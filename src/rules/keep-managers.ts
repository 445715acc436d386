import { claimsOn } from '../model/managers.ts';
import type { Judge } from './judge.ts';

/** Has each key that an edit would take from a server-side applier go back to it. A removed key has no owner. */
export function keepingManagers(judge: Judge, { isUndo }: { isUndo: boolean }): Judge {
  return {
    ...judge,
    verdictOn(subject) {
      const verdict = judge.verdictOn(subject);
      if (verdict?.result !== 'planned') return verdict;
      const written = verdict.changes.filter(({ to }) => to !== null);
      // An undo owes what its run took. A plan's claims give way to those of today.
      const owed = (isUndo && verdict.handsBack) || [];
      const claims = [...owed, ...claimsOn(subject.object, written)];
      const handsBack = [...new Map(claims.map((one) => [`${one.field} ${one.key} ${one.manager}`, one])).values()];
      return { ...verdict, handsBack: handsBack.length > 0 ? handsBack : undefined };
    },
  };
}
