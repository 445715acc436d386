import { diagnostic } from '../model/diagnostics/diagnostic.ts';
import type { Advisor } from '../plan/advisor.ts';
import type { RuleEvaluator } from '../rules/evaluator.ts';

/** Warns when the rules cannot judge a patch or Helm values by what they say, whether a rule selects them or not. */
export function patchAdvisor(evaluator: RuleEvaluator): Advisor {
  return {
    checkObject(candidate) {
      const warnings = evaluator.warnings(candidate);
      if (warnings.length === 0) return undefined;
      // Several rules can raise the same warning for one object, and it should be counted once.
      const causes = new Map(warnings.map((cause) => [JSON.stringify(cause), cause]));
      return [...causes.values()].map((cause) => diagnostic('warning', cause, { objects: [candidate.ref] }));
    },
  };
}
