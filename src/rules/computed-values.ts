import type { ComputedValueInputs, Edit } from '../edit/edit.ts';
import type { RuleInputs } from '../model/decision.ts';
import type { CompiledRule } from './compiled-rule.ts';

/** Whether the rule has an edit whose value depends on the object, such as `--set-from` or `--inherit`. */
export function computesValues({ edits }: CompiledRule): boolean {
  return edits.some(({ action }) => action === 'compute');
}

/** A copy of the rule for one object, in which each computed edit is replaced by an edit with the computed value or items. */
export function withComputedValues(rule: CompiledRule, context: ComputedValueInputs): CompiledRule {
  let inputs = rule.inputs ?? {};
  const edits = rule.edits.flatMap((edit): Edit | [] => {
    if (edit.action !== 'compute') return edit;
    const { value, part, problem, inputs: editInputs } = edit.compute(context);
    inputs = mergeInputs(inputs, editInputs);
    if (problem) return { ...edit, action: 'fail', reason: problem };
    if (part) return { ...edit, action: 'edit-part', part };
    return value === undefined ? [] : { ...edit, action: 'set', value };
  });
  return { ...rule, edits, inputs };
}

function mergeInputs(earlier: RuleInputs, { uninherited, reads }: RuleInputs = {}): RuleInputs {
  return {
    ...earlier,
    uninherited: uninherited ? [...(earlier.uninherited ?? []), ...uninherited] : earlier.uninherited,
    reads: reads ? [...(earlier.reads ?? []), ...reads] : earlier.reads,
  };
}
