import type { Edit, Surroundings } from '../edit/edit.ts';
import type { Grounds } from '../model/verdict.ts';
import type { CompiledRule } from './compiled.ts';

export function computesValues({ edits }: CompiledRule): boolean {
  return edits.some(({ action }) => action === 'compute');
}

/** The rule as it would be written for this one object, with its computed values spelled out. */
export function withValues(rule: CompiledRule, surroundings: Surroundings): CompiledRule {
  let grounds = rule.grounds ?? {};
  const edits = rule.edits.flatMap((edit): Edit | [] => {
    if (edit.action !== 'compute') return edit;
    const { value, problem, grounds: own } = edit.compute(surroundings);
    grounds = joined(grounds, own);
    if (problem) return { ...edit, action: 'refuse', reason: problem };
    return value === undefined ? [] : { ...edit, action: 'set', value };
  });
  return { ...rule, edits, grounds };
}

function joined(earlier: Grounds, { uninherited, reads }: Grounds = {}): Grounds {
  return {
    ...earlier,
    uninherited: uninherited ? [...(earlier.uninherited ?? []), ...uninherited] : earlier.uninherited,
    reads: reads ? [...(earlier.reads ?? []), ...reads] : earlier.reads,
  };
}
