import type { BuiltObject } from '../builds/build.ts';
import { isKnownClusterScoped } from '../manifests/read/guess-resource.ts';
import { immutableFieldAt } from '../model/annotation-maps/immutable.ts';
import { fieldKeyPath } from '../model/change.ts';
import { warning } from '../model/diagnostics/diagnostic.ts';
import { feedsPodTemplate, isInPodTemplate } from '../model/pod-template.ts';
import type { Advisor } from '../plan/advisor.ts';
import { type CompiledRule, scopesOfRules } from '../rules/compiled-rule.ts';
import type { Evaluator } from '../rules/evaluator.ts';
import { ruleScopeTestFor } from '../sources/manifests/manifest-scope.ts';
import { type CommandScope, namespaceOfCommand } from '../sources/source.ts';
import { nonStringValueAdvisor } from './non-string-values.ts';
import { unsearchedKeyAdvisor } from './unsearched-keys.ts';

/** The advisors for what builds print. */
export function advisorsForBuilds(
  rules: CompiledRule[],
  evaluator: Evaluator,
  commandScope: CommandScope,
): Advisor<BuiltObject>[] {
  const selectsByNamespace =
    namespaceOfCommand(commandScope) !== undefined || scopesOfRules(rules).some(({ namespaces }) => namespaces);
  return [
    ...(selectsByNamespace ? [noNamespaceAdvisor(rules, evaluator, commandScope)] : []),
    nonStringValueAdvisor<BuiltObject>(({ nonStringEntries }) => nonStringEntries),
    templateAdvisor,
    unsearchedKeyAdvisor(rules, { isLive: false }),
  ];
}

/** Warns of each object that a rule would select if the object were in the namespace that the rule looks in. */
function noNamespaceAdvisor(rules: CompiledRule[], evaluator: Evaluator, commandScope: CommandScope): Advisor {
  const namespace = namespaceOfCommand(commandScope);
  const scopesWithTypes = scopesOfRules(rules).filter(({ types }) => types.length > 0);
  return {
    checkObject(candidate, evaluation) {
      const { ref } = candidate;
      if (ref.namespace) return undefined;
      const isInRuleScope = ruleScopeTestFor(ref, namespace);
      // On a cluster too, a namespace leaves out a cluster-scoped object, unless its type is named.
      const isTypeNamed = commandScope.targets.length > 0 || scopesWithTypes.some(isInRuleScope);
      if (isKnownClusterScoped(ref) && !isTypeNamed) return undefined;
      const inAnyNamespace = evaluator.evaluate({ ...candidate, matchesFieldSelector: true, isInRuleScope });
      const selectingRules = new Set(evaluation?.ruleResults.map(({ rule }) => rule));
      const isLeftOut = inAnyNamespace?.ruleResults.some(({ rule }) => !selectingRules.has(rule));
      return isLeftOut ? [warning('built-without-namespace', {}, { objects: [ref] })] : undefined;
    },
  };
}

/** Warns when an edit changes a template, because the next apply then restarts pods, or fails. */
const templateAdvisor: Advisor = {
  checkObject({ ref, object }, evaluation) {
    if (evaluation?.result !== 'planned') return undefined;
    const { apiVersion, kind } = ref;
    return evaluation.changes.flatMap((change) => {
      const immutableField = immutableFieldAt(apiVersion, kind, fieldKeyPath(kind, change));
      if (immutableField) return warning('next-apply-may-fail', { kind, immutableField }, { objects: [ref] });
      // A CronJob starts new pods for each run anyway.
      const restarts = kind !== 'CronJob' && (isInPodTemplate(object, change) || feedsPodTemplate(object, change));
      return restarts ? warning('next-apply-restarts-pods', {}, { objects: [ref] }) : [];
    });
  },
};
