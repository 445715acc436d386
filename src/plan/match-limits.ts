import { resultsByMap } from '../model/annotation-maps/map-results.ts';
import type { MatchLimitProblem } from '../model/diagnostics/codes/run.ts';
import { hasErrors } from '../model/diagnostics/diagnostic.ts';
import type { CompiledRule, MatchLimits } from '../rules/compiled-rule.ts';
import { type Plan, previewsInPlan } from './plan.ts';

/** Checks `--min-matches` and `--max-matches`, first those of the command line and then those of each rule. */
export function checkMatchLimits(
  plan: Plan<unknown>,
  commandLimits: MatchLimits,
  rules: Pick<CompiledRule, 'name' | 'matchLimits'>[],
): MatchLimitProblem | undefined {
  if (!hasLimit(commandLimits) && !rules.some(({ matchLimits }) => hasLimit(matchLimits))) return undefined;
  if (hasErrors(plan.diagnostics)) return { problem: 'search incomplete' };

  const matches = previewsInPlan(plan).flatMap(resultsByMap);
  const ruleResults = matches.flatMap((preview) => preview.ruleResults);
  const ruleProblems = rules.map(({ name, matchLimits }, index) => {
    if (!hasLimit(matchLimits)) return undefined;
    return checkCount(ruleResults.filter(({ rule }) => rule === index).length, matchLimits, name);
  });
  return checkCount(matches.length, commandLimits) ?? ruleProblems.find(Boolean);
}

function hasLimit({ min, max }: MatchLimits): boolean {
  return min !== undefined || max !== undefined;
}

function checkCount(matches: number, { min, max }: MatchLimits, rule?: string): MatchLimitProblem | undefined {
  if (min !== undefined && matches < min) return { problem: 'too few', matches, limit: min, rule };
  if (max !== undefined && matches > max) return { problem: 'too many', matches, limit: max, rule };
  return undefined;
}
