import type { Hunt } from '../manifests/left-over/left-over.ts';
import { manifestRef } from '../manifests/manifest.ts';
import { readField } from '../model/field.ts';
import { type CompiledRule, reachesOf, soughtBy } from '../rules/compiled.ts';
import { holds } from '../select/match.ts';
import { evaluate } from '../select/where/evaluate.ts';
import { isIn, isTarget, withinTest } from './manifest-reach.ts';
import type { Extent } from './source.ts';

const NO_OBJECT = { apiVersion: '', kind: '', metadata: { name: '' } };

/** The keys that rules select by, and the objects that the user has not left out by TYPE, -n, -l or --where. */
export function huntFor(rules: CompiledRule[], extent: Extent, nested: boolean): Hunt {
  const { targets } = extent;
  const namespace = extent.allNamespaces ? undefined : extent.namespace;
  const seekers = rules
    .filter(({ reach }) => reach.context === undefined)
    .map((rule) => ({
      ...rule.selection,
      reaches: reachesOf([rule]),
      quests: soughtBy(rule).map((condition) => ({ condition, field: rule.selection.field })),
    }))
    .filter(({ quests }) => quests.length > 0);

  return {
    nested,
    quests: seekers.flatMap(({ quests }) => quests),
    questsFor(object, file) {
      const ref = manifestRef(object ?? NO_OBJECT, file);
      if (!isIn(namespace, ref) || (targets.length > 0 && !targets.some((target) => isTarget(target, ref)))) return [];
      const isWithin = withinTest(ref, namespace);
      return seekers
        .filter(
          ({ reaches, labelConditions, filters }) =>
            reaches.some(isWithin) &&
            labelConditions.every((condition) => object && holds(condition, readField(object, 'labels'))) &&
            filters.every((filter) => object && evaluate(filter, object)),
        )
        .flatMap(({ quests }) => quests);
    },
  };
}
