import { UsageError } from '../util/errors.ts';
import { type CompiledRule, requiredKeyConditions } from './compiled.ts';
import { flagAsWritten, placed } from './rule.ts';

/** Refuses a rule that makes no sense for annotation maps that are each judged by themselves. */
export function checkNestable(rule: CompiledRule): void {
  const { location, selection, edits, table } = rule;
  const refuse = (message: string, fix: string) => new UsageError(placed(location, `--nested ${message}`), fix);
  if (selection.spec.podTemplate) {
    throw refuse(
      `cannot go with ${flagAsWritten('pod-template', location)}`,
      'Keep one: --nested reaches pod templates too.',
    );
  }
  const other = [...edits, ...(table?.edits ?? [])].find(({ field }) => field !== 'annotations');
  if (other) {
    throw refuse(
      `edits only annotations, and cannot go with ${other.typed}`,
      'Edit labels and fields in a run of their own.',
    );
  }
  if (requiredKeyConditions(rule).length === 0 && table?.sheet?.mapKind !== 'nested') {
    throw refuse(
      'selects a map only by a key that it holds, and none is asked for',
      `Add ${flagAsWritten('match', location)} with KEY, KEY=V or 'PREFIX*'. What a map lacks may stand in another.`,
    );
  }
}
