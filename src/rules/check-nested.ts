import { patternsOverlap } from '../model/keys.ts';
import { UsageError } from '../util/errors.ts';
import { type CompiledRule, requiredKeyConditions } from './compiled-rule.ts';
import { flagAsWritten } from './rule.ts';

/** Refuses a rule that cannot work with `--nested`, which evaluates each annotation map separately. */
export function checkRuleSupportsNested(rule: CompiledRule): void {
  const { location, selection, edits, table } = rule;
  if (selection.spec.podTemplate) {
    throw new UsageError(
      `--nested cannot be used with ${flagAsWritten('pod-template', location)}`,
      'Keep only one of them. --nested also finds the annotations of pod templates.',
    ).at(location);
  }
  const labelOrFieldEdit = [...edits, ...(table?.edits ?? [])].find(({ field }) => field !== 'annotations');
  if (labelOrFieldEdit) {
    throw new UsageError(
      `--nested edits only annotations, and cannot be used with ${labelOrFieldEdit.asWritten}`,
      'Edit labels and fields with a separate command.',
    ).at(location);
  }
  if (requiredKeyConditions(rule).length === 0 && table?.sheet?.mapKind !== 'nested') {
    throw new UsageError(
      'with --nested, you must select by a key that is present',
      `Add ${flagAsWritten('match', location)} with KEY, KEY=V or 'PREFIX*'.`,
      'A missing key is not enough, because a patch without the key may still get it from its base.',
    ).at(location);
  }
}

/**
 * In files, a pod template's annotations are one match of a nested rule, and part of another match of an ordinary rule.
 * Neither rule would see what the other changes, so they must not use the same key.
 */
export function checkPodTemplateRulesInFiles(rules: CompiledRule[]): void {
  const nestedKeys = rules.filter(({ nested }) => nested).flatMap(keysUsedBy);
  for (const rule of rules.filter(({ selection }) => selection.spec.podTemplate)) {
    const key = keysUsedBy(rule).find((own) => nestedKeys.some((other) => patternsOverlap(own, other)));
    if (key === undefined) continue;
    throw new UsageError(
      `in files, a pod-template rule and a nested rule cannot both use ${key}`,
      'Apply these rules with separate commands.',
    ).at(rule.location);
  }
}

function keysUsedBy({ selection, edits, table }: CompiledRule): string[] {
  const allEdits = [...edits, ...(table?.edits ?? [])];
  return [
    ...selection.selectedKeys,
    ...allEdits.flatMap((edit) => ('source' in edit ? [edit.key, edit.source] : edit.key)),
  ];
}
