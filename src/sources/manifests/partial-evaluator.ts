import { withQuotingChanges } from '../../manifests/edit/quoting-changes.ts';
import { isMapInPatch, isObjectAnnotationMap } from '../../manifests/nested/enclosing-object.ts';
import { evaluateNestedMap, evaluateNestedMapInPatch } from '../../manifests/nested/evaluate-map.ts';
import { evaluateKustomizePatch } from '../../manifests/patches/evaluate-patch.ts';
import type { Reason } from '../../model/diagnostics/diagnostic.ts';
import type { CompiledRule } from '../../rules/compiled-rule.ts';
import type { PartialObjectEvaluator } from '../../rules/evaluator.ts';
import type { ManifestTarget } from './manifest-target.ts';

/**
 * Chooses how rules are applied to a nested map, to a kustomize patch, or to an object with unquoted values.
 * Returns `undefined` for an ordinary object, which needs no special handling.
 */
export function partialEvaluatorFor(
  target: ManifestTarget,
  warn: (reason: Reason) => void,
): PartialObjectEvaluator | undefined {
  const { manifest, map } = target;
  const evaluatePart = evaluatorOfMapOrPatch(target);
  const hasUnquotedValues =
    manifest && manifest.nonStringEntries.length > 0 && (!map || isObjectAnnotationMap(map, manifest));
  if (!evaluatePart && !hasUnquotedValues) return undefined;
  return (rule, object, decideOn) => {
    const decision = evaluatePart
      ? evaluatePart(
          rule.namesAnnotationMap ? withoutSafeguards(rule, map !== undefined) : rule,
          object,
          decideOn,
          warn,
        )
      : decideOn(object);
    return decision && hasUnquotedValues
      ? withQuotingChanges(decision, { ...manifest, object }, rule.edits, rule.selection.field)
      : decision;
  };
}

function evaluatorOfMapOrPatch({ manifest, map }: ManifestTarget) {
  if (map) return isMapInPatch(map, manifest) ? evaluateNestedMapInPatch : evaluateNestedMap;
  return manifest?.isPatch ? evaluateKustomizePatch : undefined;
}

/**
 * To prevent accidents, a nested map is edited only by a rule with a condition on a key, and a patch only with --overwrite.
 * A row of a sheet names its map exactly, so the rule of that row needs neither.
 */
function withoutSafeguards(rule: CompiledRule, isNestedMap: boolean): CompiledRule {
  const anyKey = { pattern: '*', negated: false, acceptsValue: () => true, values: [] };
  const conditions = [...rule.selection.conditions, ...(isNestedMap ? [anyKey] : [])];
  return { ...rule, overwrite: true, selection: { ...rule.selection, conditions } };
}
