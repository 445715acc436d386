import type { ComputeContext, Edit } from '../edit/edit.ts';
import type { RuleInputs } from '../model/decision.ts';
import type { CompiledRule } from './compiled.ts';

export function computesValues({ edits }: CompiledRule): boolean {
  return edits.some(({ action }) => action === 'compute');
}

/** The rule as it would be written for this one object, with its computed values spelled out. */
export function withValues(rule: CompiledRule, surroundings: ComputeContext): CompiledRule {
  let inputs = rule.inputs ?? {};
  const edits = rule.edits.flatMap((edit): Edit | [] => {
    if (edit.action !== 'compute') return edit;
    const { value, problem, inputs: own } = edit.compute(surroundings);
    inputs = joined(inputs, own);
    if (problem) return { ...edit, action: 'refuse', reason: problem };
    return value === undefined ? [] : { ...edit, action: 'set', value };
  });
  return { ...rule, edits, inputs };
}

function joined(earlier: RuleInputs, { uninherited, reads }: RuleInputs = {}): RuleInputs {
  return {
    ...earlier,
    uninherited: uninherited ? [...(earlier.uninherited ?? []), ...uninherited] : earlier.uninherited,
    reads: reads ? [...(earlier.reads ?? []), ...reads] : earlier.reads,
  };
}
