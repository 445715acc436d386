import type { KeySearch } from '../../manifests/leftovers/leftover-finder.ts';
import { manifestRef } from '../../manifests/read/manifest.ts';
import { readAnnotationsOrLabels } from '../../model/field.ts';
import type { ObjectRef } from '../../model/object.ts';
import { type CompiledRule, type RuleScope, requiredKeyConditions, scopesOfRules } from '../../rules/compiled-rule.ts';
import { conditionHolds } from '../../select/match.ts';
import { evaluateFilter } from '../../select/where/evaluate.ts';
import type { CommandScope } from '../source.ts';
import { matchesNamespace, matchesResourceArgument, ruleScopeTestFor } from './manifest-scope.ts';

const NO_OBJECT = { apiVersion: '', kind: '', metadata: { name: '' } };

/** The keys that the rules select by. An object that TYPE, -n, -l or --where excludes is not searched for leftovers. */
export function keySearchFor(
  rules: CompiledRule[],
  commandScope: CommandScope,
  mayMatchNamespaceSelector: (scope: RuleScope, ref: ObjectRef) => boolean,
): KeySearch {
  const { targets } = commandScope;
  const namespace = commandScope.allNamespaces ? undefined : commandScope.namespace;
  const selections = rules
    .filter(({ ruleScope }) => ruleScope.context === undefined)
    .map((rule) => ({
      ...rule.selection,
      ruleScopes: scopesOfRules([rule]),
      wantedKeys: requiredKeyConditions(rule).map((condition) => ({
        condition,
        field: rule.selection.field,
        nested: rule.nested ?? false,
      })),
    }))
    .filter(({ wantedKeys }) => wantedKeys.length > 0);

  return {
    wantedKeys: selections.flatMap(({ wantedKeys }) => wantedKeys),
    wantedKeysFor(object, file) {
      const ref = manifestRef(object ?? NO_OBJECT, file);
      if (!matchesNamespace(namespace, ref)) return [];
      if (targets.length > 0 && !targets.some((target) => matchesResourceArgument(target, ref))) return [];
      const isInRuleScope = ruleScopeTestFor(ref, namespace);
      return selections
        .filter(
          ({ ruleScopes, labelConditions, filters }) =>
            ruleScopes.some((scope) => isInRuleScope(scope) && mayMatchNamespaceSelector(scope, ref)) &&
            labelConditions.every(
              (condition) => object && conditionHolds(condition, readAnnotationsOrLabels(object, 'labels')),
            ) &&
            filters.every((filter) => object && evaluateFilter(filter, object)),
        )
        .flatMap(({ wantedKeys }) => wantedKeys);
    },
  };
}
