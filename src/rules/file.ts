import type { Rule } from './rule.ts';

export async function readRuleFiles(_files: string[]): Promise<Rule[]> {
  return [];
}
