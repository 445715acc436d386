import { computeWrites } from '../edit/compute-writes.ts';
import { objectAfterChanges } from '../model/change.ts';
import { type Diagnostic, warning } from '../model/diagnostics/diagnostic.ts';
import { hasWildcard } from '../model/keys.ts';
import type { KubeObject, ObjectRef } from '../model/object.ts';
import type { Advisor } from '../plan/advisor.ts';
import type { CompiledRule } from '../rules/compiled-rule.ts';

/** Warns when an edit of one key stops a `--rename` or `--copy` of a whole prefix from moving or copying that key. */
export function overlappingEditsAdvisor(rules: CompiledRule[]): Advisor {
  const rulesByIndex = new Map([...rules.entries()].filter(([, rule]) => hasExactAndPrefixEdits(rule)));
  if (rulesByIndex.size === 0) return {};
  return {
    checkObject: ({ ref, object }, evaluation) =>
      evaluation?.ruleResults.flatMap((ruleResult, position, ruleResults) => {
        const rule = rulesByIndex.get(ruleResult.rule);
        if (!rule) return [];
        const earlierChanges = ruleResults.slice(0, position).flatMap(({ changes }) => changes);
        return overlappingEditWarnings(ref, objectAfterChanges(object, earlierChanges), rule);
      }),
  };
}

function hasExactAndPrefixEdits({ edits }: CompiledRule): boolean {
  return edits.some(({ key }) => hasWildcard(key)) && edits.some(({ key }) => !hasWildcard(key));
}

function overlappingEditWarnings(ref: ObjectRef, object: KubeObject, { edits, selection }: CompiledRule): Diagnostic[] {
  return computeWrites(object, edits, selection.field).overriddenKeys.map(
    ({ prefixEdit: edit, exactEdit: by, key, isValueLost: dropped }) => {
      const effectIfKept = edit.action === 'copy' ? 'not-copied' : 'not-moved';
      const effect = dropped ? 'value-dropped' : effectIfKept;
      const details = { key, exactEdit: by.asWritten, prefixEdit: edit.asWritten, effect } as const;
      return warning('overlapping-edits', details, { objects: [ref] });
    },
  );
}
