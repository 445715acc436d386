import { type Outcome, type Result, type RuleResult, results } from '../model/decision.ts';
import { fullName, nounFor } from '../model/object.ts';
import { countWithNoun, listFirstFew } from '../text/wording.ts';
import type { Notice } from '../util/errors.ts';
import { groupBy } from '../util/group-by.ts';

const LONGEST_REASON = 600;

/** `2 changed, 1 failed` */
export function countResults(outcomes: { result: Result }[]): string {
  return results
    .map((result) => ({ result, count: outcomes.filter((outcome) => outcome.result === result).length }))
    .filter(({ count }) => count > 0)
    .map(({ result, count }) => `${count} ${result}`)
    .join(', ');
}

/** Contexts with the same counts share a line. */
export function countByContext(outcomes: Outcome[]): string[] {
  if (outcomes[0]?.ref.context === undefined) return [];
  const alike = groupBy([...groupBy(outcomes, ({ ref }) => ref.context)], ([, own]) => countResults(own));
  const lines = [...alike].map(([counts, contexts]) => {
    return `  ${contexts.map(([name]) => name).join(', ')}: ${counts}${contexts.length > 1 ? ' each' : ''}`;
  });
  return ['By context:', ...lines];
}

/** A line for each named rule that selected anything, with the first of its findings, and one for all the others. */
export function countByRule(outcomes: Outcome[], rules: { name?: string }[], withNamespace: boolean): string[] {
  if (rules[0]?.name === undefined) return [];
  const parts = outcomes.flatMap((outcome) =>
    outcome.steps.map((step) => ({ rule: step.rule, ref: outcome.ref, result: resultOfStep(step, outcome) })),
  );
  const byRule = groupBy(parts, ({ rule }) => rule);
  const lines = rules.flatMap(({ name }, index) => {
    const own = byRule.get(index);
    if (!own) return [];
    const found = own.flatMap(({ ref, result }) => (result === 'matched' ? fullName(ref, withNamespace) : []));
    return `  ${name}: ${countResults(own)}${found.length > 0 ? `: ${listFirstFew(found, 3)}` : ''}`;
  });
  const idle = rules.flatMap(({ name = '' }, index) => (byRule.has(index) ? [] : name));
  if (lines.length === 0) return [];
  return ['By rule:', ...lines, ...(idle.length > 0 ? [`  nothing for: ${listFirstFew(idle, 10)}`] : [])];
}

/** One notice for each distinct reason among the objects with that result. */
export function groupReasons(outcomes: Outcome[], result: 'failed' | 'skipped', withNamespace: boolean): Notice[] {
  // The server puts the object's name into what is otherwise the same reason.
  const groups = groupBy(
    outcomes.filter((one) => one.result === result),
    ({ reason = '', ref }) => reason.replaceAll(`"${ref.name}"`, '"…"'),
  );
  return [...groups].map(([shared, group]) => ({
    message: `${countWithNoun(group.length, nounFor(group[0]?.ref))} ${result}${inContexts(group)}: ${shortened(group.length === 1 ? (group[0]?.reason ?? '') : shared)}`,
    hints: [
      listFirstFew(
        group.map(({ ref }) => fullName(ref, withNamespace)),
        5,
      ),
    ],
  }));
}

function inContexts(outcomes: Outcome[]): string {
  const contexts = [...new Set(outcomes.flatMap(({ ref }) => ref.context ?? []))];
  return contexts.length > 0 ? ` in context${contexts.length > 1 ? 's' : ''} ${listFirstFew(contexts, 5)}` : '';
}

function resultOfStep({ isFinding: finds, changes }: RuleResult, { result }: Outcome): Result {
  if (finds) return 'matched';
  const isSettled = result === 'failed' || result === 'skipped';
  return isSettled || (changes.length > 0 && result !== 'matched') ? result : 'unchanged';
}

/** A validation error can quote a whole spec, and gives its cause last. */
function shortened(reason: string): string {
  const half = LONGEST_REASON / 2;
  return reason.length > LONGEST_REASON ? `${reason.slice(0, half)} … ${reason.slice(-half)}` : reason;
}
