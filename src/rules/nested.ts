import { UsageError } from '../errors.ts';
import { type CompiledRule, soughtBy } from './compiled.ts';
import { placed, spelling } from './rule.ts';

/** Refuses a rule that makes no sense for annotation maps that are each judged by themselves. */
export function checkNestable(rule: CompiledRule): void {
  const { place, selection, edits, table } = rule;
  const refuse = (message: string, fix: string) => new UsageError(placed(place, `--nested ${message}`), fix);
  if (selection.spec.podTemplate) {
    throw refuse(`cannot go with ${spelling('pod-template', place)}`, 'Keep one: --nested reaches pod templates too.');
  }
  const other = [...edits, ...(table?.edits ?? [])].find(({ field }) => field !== 'annotations');
  if (other) {
    throw refuse(
      `edits only annotations, and cannot go with ${other.typed}`,
      'Edit labels and fields in a run of their own.',
    );
  }
  if (soughtBy(rule).length === 0 && table?.sheet?.mapKind !== 'nested') {
    throw refuse(
      'selects a map only by a key that it holds, and none is asked for',
      `Add ${spelling('match', place)} with KEY, KEY=V or 'PREFIX*'. What a map lacks may stand in another.`,
    );
  }
}
