import { warning } from '../model/diagnostics/diagnostic.ts';
import type { Advisor } from '../plan/advisor.ts';

/** It is normal that an item template finds nothing in one object. If it does so in all, its path may be misspelled. */
export function noItemsFoundAdvisor(): Advisor {
  return {
    checkPlan(matches) {
      const reads = matches.flatMap(({ ruleResults }) => ruleResults.flatMap(({ reads = [] }) => reads));
      const emptyPaths = new Set(reads.map(({ path }) => path));
      for (const { path, valueCount } of reads) if (valueCount !== 0) emptyPaths.delete(path);
      return [...emptyPaths].map((path) => warning('no-items-found', { path }));
    },
  };
}
