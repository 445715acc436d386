import type { KeySearch } from '../../manifests/left-over/left-over.ts';
import { manifestRef } from '../../manifests/read/manifest.ts';
import { readField } from '../../model/field.ts';
import { type CompiledRule, requiredKeyConditions, scopesOfRules } from '../../rules/compiled.ts';
import { conditionHolds } from '../../select/match.ts';
import { evaluateFilter } from '../../select/where/evaluate.ts';
import type { CommandScope } from '../source.ts';
import { isIn, isTarget, withinTest } from './manifest-scope.ts';

const NO_OBJECT = { apiVersion: '', kind: '', metadata: { name: '' } };

/** The keys that rules select by, and the objects that the user has not left out by TYPE, -n, -l or --where. */
export function keySearchFor(rules: CompiledRule[], commandScope: CommandScope, nested: boolean): KeySearch {
  const { targets } = commandScope;
  const namespace = commandScope.allNamespaces ? undefined : commandScope.namespace;
  const seekers = rules
    .filter(({ ruleScope }) => ruleScope.context === undefined)
    .map((rule) => ({
      ...rule.selection,
      ruleScopes: scopesOfRules([rule]),
      quests: requiredKeyConditions(rule).map((condition) => ({ condition, field: rule.selection.field })),
    }))
    .filter(({ quests }) => quests.length > 0);

  return {
    nested,
    wantedKeys: seekers.flatMap(({ quests }) => quests),
    wantedKeysFor(object, file) {
      const ref = manifestRef(object ?? NO_OBJECT, file);
      if (!isIn(namespace, ref) || (targets.length > 0 && !targets.some((target) => isTarget(target, ref)))) return [];
      const isInRuleScope = withinTest(ref, namespace);
      return seekers
        .filter(
          ({ ruleScopes, labelConditions, filters }) =>
            ruleScopes.some(isInRuleScope) &&
            labelConditions.every((condition) => object && conditionHolds(condition, readField(object, 'labels'))) &&
            filters.every((filter) => object && evaluateFilter(filter, object)),
        )
        .flatMap(({ quests }) => quests);
    },
  };
}
