import { objectAfterChanges } from '../model/change.ts';
import { warning } from '../model/diagnostics/diagnostic.ts';
import { writtenFormAfterChanges } from '../model/written-form.ts';
import type { Advisor } from '../plan/advisor.ts';
import type { CompiledRule } from '../rules/compiled-rule.ts';
import type { Evaluator } from '../rules/evaluator.ts';

/** Warns when running the same command a second time would change an object again. */
export function unsafeToRepeatAdvisor(
  rules: CompiledRule[],
  evaluator: Evaluator,
  { isLive }: { isLive: boolean },
): Advisor {
  if (rules.length <= 1 && rules.every(onlySetsAndRemoves)) return {};
  return {
    checkObject(candidate, evaluation) {
      if (evaluation?.result !== 'planned') return undefined;
      const afterEdit = {
        ...candidate,
        object: objectAfterChanges(candidate.object, evaluation.changes),
        writtenForm: candidate.writtenForm && writtenFormAfterChanges(candidate.writtenForm, evaluation.changes),
      };
      if (evaluator.evaluate(afterEdit)?.result !== 'planned') return undefined;
      return [warning('unsafe-to-repeat', { isLive }, { objects: [candidate.ref] })];
    },
  };
}

/** A single rule that has only `--set` and `--remove` gives the same result however often it runs. */
function onlySetsAndRemoves({ table, edits }: CompiledRule): boolean {
  return !table && edits.every(({ action }) => action === 'set' || action === 'remove');
}
