import { type Flags, type RuleKey, ruleKeys } from '../flags.ts';
import type { Clause } from '../rules/rule.ts';

/** In a rules file, these keys apply to one rule. On the command line, they apply to the whole run. */
const RUN_WIDE_KEYS: RuleKey[] = ['namespace', 'all-kinds', 'ignore-not-found', 'min-matches', 'max-matches'];

/** The selection and edit flags as the clauses of a rule, so that they are compiled as a rules file is. */
export function ruleClausesFromFlags(flags: Flags): Clause[] {
  const keys = ruleKeys.filter((key) => !RUN_WIDE_KEYS.includes(key));
  return toClauses(flags, keys);
}

export function runWideClausesFromFlags(flags: Flags): Clause[] {
  return toClauses(flags, RUN_WIDE_KEYS);
}

function toClauses(flags: Flags, keys: RuleKey[]): Clause[] {
  return keys.flatMap((key) => [flags[key] ?? []].flat().map((value) => ({ key, value: String(value) })));
}
