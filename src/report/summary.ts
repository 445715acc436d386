import { type Result, type RuleResult, results } from '../model/decision.ts';
import { typeAndNameWithLocation } from '../model/object.ts';
import type { ObjectResult } from '../model/object-result.ts';
import { listFirstFew } from '../text/wording.ts';
import { groupBy } from '../util/group-by.ts';

/** For example `2 changed, 1 failed`. */
export function countResults(objects: { result: Result }[]): string {
  return results
    .map((result) => ({ result, count: objects.filter((object) => object.result === result).length }))
    .filter(({ count }) => count > 0)
    .map(({ result, count }) => `${count} ${result}`)
    .join(', ');
}

/** One line of counts for each context. Contexts with the same counts share a line. */
export function countByContext(objects: ObjectResult[]): string[] {
  if (objects[0]?.ref.context === undefined) return [];
  const byContext = groupBy(objects, ({ ref }) => ref.context);
  const byCounts = groupBy(byContext, ([, inContext]) => countResults(inContext));
  const lines = [...byCounts].map(
    ([counts, contexts]) =>
      `  ${contexts.map(([name]) => name).join(', ')}: ${counts}${contexts.length > 1 ? ' each' : ''}`,
  );
  return ['By context:', ...lines];
}

/** One line of counts for each named rule that selected an object, and one line for all the rules that selected none. */
export function countByRule(objects: ObjectResult[], rules: { name?: string }[], withNamespace: boolean): string[] {
  if (rules[0]?.name === undefined) return [];
  const selections = objects.flatMap((object) =>
    object.ruleResults.map((ruleResult) => ({
      rule: ruleResult.rule,
      ref: object.ref,
      result: resultOfRule(ruleResult, object),
    })),
  );
  const byRule = groupBy(selections, ({ rule }) => rule);
  const lines = rules.flatMap(({ name }, index) => {
    const selected = byRule.get(index);
    if (!selected) return [];
    const findings = selected.flatMap(({ ref, result }) =>
      result === 'matched' ? typeAndNameWithLocation(ref, withNamespace) : [],
    );
    return `  ${name}: ${countResults(selected)}${findings.length > 0 ? `: ${listFirstFew(findings, 3)}` : ''}`;
  });
  if (lines.length === 0) return [];
  const unused = rules.flatMap(({ name = '' }, index) => (byRule.has(index) ? [] : name));
  return ['By rule:', ...lines, ...(unused.length > 0 ? [`  nothing for: ${listFirstFew(unused, 10)}`] : [])];
}

function resultOfRule({ isFinding, changes }: RuleResult, { result }: ObjectResult): Result {
  if (isFinding) return 'matched';
  const appliesToEveryRule = result === 'failed' || result === 'skipped';
  return appliesToEveryRule || (changes.length > 0 && result !== 'matched') ? result : 'unchanged';
}
