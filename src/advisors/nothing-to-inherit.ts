import { warning } from '../model/diagnostics/diagnostic.ts';
import type { Advisor } from '../plan/advisor.ts';

/** Warns when `--inherit` names an annotation that the object's Namespace does not have. */
export function nothingToInheritAdvisor(): Advisor {
  return {
    checkObject({ ref }, evaluation) {
      if (!evaluation?.ruleResults.some(({ uninherited }) => uninherited)) return undefined;
      const keys = new Set(evaluation.ruleResults.flatMap(({ uninherited = [] }) => uninherited));
      return [...keys].map((key) => warning('nothing-to-inherit', { key }, { objects: [ref] }));
    },
  };
}
