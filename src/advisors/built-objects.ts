import type { BuiltObject } from '../builds/build.ts';
import { immutableFieldAt } from '../model/annotation-maps/immutable.ts';
import { fieldKeyPath } from '../model/change.ts';
import { warning } from '../model/diagnostics/diagnostic.ts';
import { feedsPodTemplate, isInPodTemplate } from '../model/pod-template.ts';
import type { Advisor } from '../plan/advisor.ts';
import { type CompiledRule, scopesOfRules } from '../rules/compiled-rule.ts';
import type { Evaluator } from '../rules/evaluator.ts';
import { ruleScopeTestFor } from '../sources/manifests/manifest-scope.ts';
import { nonStringValueAdvisor } from './non-string-values.ts';
import { unsearchedKeyAdvisor } from './unsearched-keys.ts';

/** The advisors for what builds print. `namespace` is the value of `-n`. */
export function advisorsForBuilds(
  rules: CompiledRule[],
  evaluator: Evaluator,
  namespace: string | undefined,
): Advisor<BuiltObject>[] {
  const selectsByNamespace = namespace !== undefined || scopesOfRules(rules).some(({ namespaces }) => namespaces);
  return [
    ...(selectsByNamespace ? [noNamespaceAdvisor(evaluator, namespace)] : []),
    nonStringValueAdvisor<BuiltObject>(({ nonStringEntries }) => nonStringEntries),
    templateAdvisor,
    unsearchedKeyAdvisor(rules, { isLive: false }),
  ];
}

/** Warns of each object that a rule would select if the object were in the namespace that the rule looks in. */
function noNamespaceAdvisor(evaluator: Evaluator, namespace: string | undefined): Advisor {
  return {
    checkObject(candidate, evaluation) {
      const { ref } = candidate;
      if (ref.namespace) return undefined;
      const isInRuleScope = ruleScopeTestFor(ref, namespace);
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
