import type { CompiledRule, MatchLimits } from '../rules/compiled.ts';
import { countWithNoun } from '../text/wording.ts';
import { outcomesOf, type Plan } from './plan.ts';

/** Why a plan must not be carried out, if its number of matches, or that of one of its rules, says so. */
export function objectionTo(
  plan: Plan<unknown>,
  matchLimits: MatchLimits,
  rules: Pick<CompiledRule, 'name' | 'matchLimits'>[],
): string | undefined {
  const isBounded = ({ min: least, max: most }: MatchLimits) => least !== undefined || most !== undefined;
  if (!isBounded(matchLimits) && !rules.some((rule) => isBounded(rule.matchLimits))) return undefined;
  if (plan.problems.length > 0) return 'the search was incomplete, so the number of matches cannot be checked';

  const steps = outcomesOf(plan).flatMap((outcome) => outcome.steps);
  const ofRules = rules.map(({ name, matchLimits: own }, index) => {
    const breach = isBounded(own) && breachOf(own, steps.filter(({ rule }) => rule === index).length, '');
    return breach ? `${name}: ${breach}` : undefined;
  });
  return breachOf(matchLimits, plan.items.length, '--') ?? ofRules.find(Boolean);
}

function breachOf({ min: least, max: most }: MatchLimits, count: number, dashes: string): string | undefined {
  const matched = `${countWithNoun(count, 'object')} matched`;
  if (least !== undefined && count < least) return `${matched}, fewer than ${dashes}min-matches ${least}`;
  if (most !== undefined && count > most) return `${matched}, more than ${dashes}max-matches ${most}`;
  return undefined;
}
