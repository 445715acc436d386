import { mediateMap, mediatePatchMap } from '../../manifests/nested/mediate.ts';
import { isInPatch, isOwnMap } from '../../manifests/nested/stand-in.ts';
import { mediatePatch } from '../../manifests/patches/patches.ts';
import { withQuoting } from '../../manifests/patches/unquoted.ts';
import type { Reason } from '../../model/diagnostics/diagnostic.ts';
import type { CompiledRule } from '../../rules/compiled.ts';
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
  const hasUnquotedValues = manifest && manifest.unquoted.length > 0 && (!map || isOwnMap(map, manifest));
  if (!evaluatePart && !hasUnquotedValues) return undefined;
  return (rule, object, decideOn) => {
    const decision = evaluatePart
      ? evaluatePart(rule.namesMap ? withoutSafeguards(rule, map !== undefined) : rule, object, decideOn, warn)
      : decideOn(object);
    return decision && hasUnquotedValues
      ? withQuoting(decision, { ...manifest, object }, rule.edits, rule.selection.field)
      : decision;
  };
}

function evaluatorOfMapOrPatch({ manifest, map }: ManifestTarget) {
  if (map) return isInPatch(map, manifest) ? mediatePatchMap : mediateMap;
  return manifest?.isPatch ? mediatePatch : undefined;
}

/**
 * To prevent accidents, a nested map is edited only by a rule with a condition on a key, and a patch only with --overwrite.
 * A row of a sheet names its map exactly, so the rule of that row needs neither.
 */
function withoutSafeguards(rule: CompiledRule, isNestedMap: boolean): CompiledRule {
  const anyKey = { pattern: '*', negated: false, accepts: () => true, values: [] };
  const conditions = [...rule.selection.conditions, ...(isNestedMap ? [anyKey] : [])];
  return { ...rule, overwrite: true, selection: { ...rule.selection, conditions } };
}
