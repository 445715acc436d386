import { evaluationsByMap, resultsByMap } from '../model/annotation-maps/map-results.ts';
import type { Advisor } from '../plan/advisor.ts';
import { mapCandidates } from '../rules/nested-evaluator.ts';

/** When whole objects are evaluated with nested rules, this shows the advisors one map at a time, as a run on files does. */
export function advisorPerMap(advisors: Advisor[]): Advisor {
  return {
    checkObject(candidate, evaluation) {
      const evaluations = evaluation && evaluationsByMap(evaluation, candidate.object.kind);
      const otherMaps = mapCandidates(candidate).filter(({ field }) => field !== 'annotations');
      // The object stands for its own map, so that the advisors also see an object that has no annotations.
      return [{ field: 'annotations' as const, mapCandidate: candidate }, ...otherMaps].flatMap(
        ({ field, mapCandidate }) =>
          advisors.flatMap(
            (advisor) => advisor.checkObject?.({ ...candidate, ...mapCandidate }, evaluations?.get(field)) ?? [],
          ),
      );
    },
    async checkPlan(matches) {
      const maps = matches.flatMap(resultsByMap);
      return (await Promise.all(advisors.map((advisor) => advisor.checkPlan?.(maps) ?? []))).flat();
    },
  };
}
