import type { Bounds, CompiledRule } from '../rules/compiled.ts';
import { counted } from '../wording.ts';
import { outcomesOf, type Plan } from './plan.ts';

/** Why a plan must not be carried out, if its number of matches, or that of one of its rules, says so. */
export function objectionTo(
  plan: Plan<unknown>,
  bounds: Bounds,
  rules: Pick<CompiledRule, 'name' | 'bounds'>[],
): string | undefined {
  const isBounded = ({ least, most }: Bounds) => least !== undefined || most !== undefined;
  if (!isBounded(bounds) && !rules.some((rule) => isBounded(rule.bounds))) return undefined;
  if (plan.problems.length > 0) return 'the search was incomplete, so the number of matches cannot be checked';

  const steps = outcomesOf(plan).flatMap((outcome) => outcome.steps);
  const ofRules = rules.map(({ name, bounds: own }, index) => {
    const breach = isBounded(own) && breachOf(own, steps.filter(({ rule }) => rule === index).length, '');
    return breach ? `${name}: ${breach}` : undefined;
  });
  return breachOf(bounds, plan.items.length, '--') ?? ofRules.find(Boolean);
}

function breachOf({ least, most }: Bounds, count: number, dashes: string): string | undefined {
  const matched = `${counted(count, 'object')} matched`;
  if (least !== undefined && count < least) return `${matched}, fewer than ${dashes}min-matches ${least}`;
  if (most !== undefined && count > most) return `${matched}, more than ${dashes}max-matches ${most}`;
  return undefined;
}
