import { isPlaceholder } from '../model/annotation-maps/placeholder.ts';
import { warning } from '../model/diagnostics/diagnostic.ts';
import { hasPodTemplate } from '../model/field.ts';
import type { Advisor } from '../plan/advisor.ts';
import type { CompiledRule } from '../rules/compiled-rule.ts';

/** Warns about objects that a rule with `--pod-template` ignores because they have no pod template. */
export function noPodTemplateAdvisor(rules: CompiledRule[]): Advisor {
  const templateRules = rules.filter(({ selection }) => selection.spec.podTemplate);
  if (templateRules.length === 0) return {};
  return {
    checkObject({ ref, object, matchesFieldSelector, isInRuleScope }) {
      if (isPlaceholder(object)) return undefined;
      const isInScope =
        matchesFieldSelector && templateRules.some(({ table, ruleScope }) => table || isInRuleScope(ruleScope));
      return isInScope && !hasPodTemplate(object) ? [warning('no-pod-template', {}, { objects: [ref] })] : undefined;
    },
  };
}
