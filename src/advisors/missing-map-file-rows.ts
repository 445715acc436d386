import { warning } from '../model/diagnostics/diagnostic.ts';
import { readAnnotationsOrLabels } from '../model/field.ts';
import type { KubeObject } from '../model/object.ts';
import type { Advisor } from '../plan/advisor.ts';
import type { CompiledRule } from '../rules/compiled-rule.ts';
import { conditionHolds } from '../select/match.ts';
import { compileSelection, type Selection } from '../select/selection.ts';

/** Warns about objects that are not edited because only some of a rule's `--map` files have a row for their values. */
export function missingMapFileRowsAdvisor(rules: CompiledRule[]): Advisor {
  const rulesWithSeveralMaps = rules
    .filter(({ selection }) => selection.spec.mapped.length > 1)
    .map(({ ruleScope, selection }) => ({
      ruleScope,
      selection,
      selectionWithoutMaps: compileSelection({ ...selection.spec, mapped: [] }, selection.lists),
    }));
  if (rulesWithSeveralMaps.length === 0) return {};

  return {
    checkObject: ({ ref, object, matchesFieldSelector, isInRuleScope }) =>
      rulesWithSeveralMaps.flatMap(({ ruleScope, selection, selectionWithoutMaps }) => {
        if (!matchesFieldSelector || !isInRuleScope(ruleScope) || !selectionWithoutMaps.matches(object)) return [];
        const key = unmappedKey(object, selection);
        return key === undefined ? [] : warning('partly-mapped', { key }, { objects: [ref] });
      }),
  };
}

/** The first key whose value is not in its `--map` file. There is no result if that is true of all the keys. */
function unmappedKey(object: KubeObject, { conditions, spec, field }: Selection): string | undefined {
  const mapConditions = conditions.slice(-spec.mapped.length);
  const unmet = mapConditions.filter((condition) => !conditionHolds(condition, readAnnotationsOrLabels(object, field)));
  return unmet.length < mapConditions.length ? unmet[0]?.pattern : undefined;
}
