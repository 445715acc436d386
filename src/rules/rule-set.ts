import type { Notice } from '../errors.ts';
import type { SelectionSpec } from '../select/selection.ts';
import { type CompiledRule, compileRule } from './compile.ts';
import type { Rule } from './rule.ts';

/** The rules of a run, in order. */
export interface RuleSet {
  rules: CompiledRule[];
  /** The command line's own selection, which every rule has too. */
  selection: SelectionSpec;
  /** What a plan or a journal keeps of the rules, where that selection is not all. */
  stored?: { name: string; selection: SelectionSpec }[];
  /** The keys and prefixes that any rule asks about. */
  asked: string[];
  hasEdits: boolean;
  warnings: Notice[];
}

export async function compileRuleSet(commandLine: Rule): Promise<RuleSet> {
  const rule = await compileRule(commandLine);
  const { selection, edits, warnings } = rule;
  return { rules: [rule], selection: selection.spec, asked: selection.asked, hasEdits: edits.length > 0, warnings };
}
