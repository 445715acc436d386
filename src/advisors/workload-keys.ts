import { warning } from '../model/diagnostics/diagnostic.ts';
import { type Field, hasPodTemplate, readAnnotationsOrLabels } from '../model/field.ts';
import { patternMatchesKey } from '../model/keys.ts';
import type { Advisor } from '../plan/advisor.ts';
import type { CompiledRule } from '../rules/compiled-rule.ts';

/** With `--pod-template`, `--match` reads the template. Warns when it requires a key that only the workloads have. */
export function workloadKeyAdvisor(rules: CompiledRule[]): Advisor {
  const conditions = rules.flatMap(({ selection }) => (selection.spec.podTemplate ? selection.conditions : []));
  const patternsOnNoTemplate = new Set(conditions.flatMap(({ pattern, negated }) => (negated ? [] : pattern)));
  if (patternsOnNoTemplate.size === 0) return {};
  const workloadKeyByPattern = new Map<string, string>();
  return {
    checkObject({ object }) {
      if (!hasPodTemplate(object)) return undefined;
      for (const pattern of patternsOnNoTemplate) {
        const findKey = (field: Field) =>
          Object.keys(readAnnotationsOrLabels(object, field)).find((key) => patternMatchesKey(pattern, key));
        if (findKey('template.annotations')) patternsOnNoTemplate.delete(pattern);
        const workloadKey = findKey('annotations');
        if (workloadKey) workloadKeyByPattern.set(pattern, workloadKey);
      }
      return undefined;
    },
    checkPlan: () =>
      [...workloadKeyByPattern].flatMap(([pattern, key]) =>
        patternsOnNoTemplate.has(pattern) ? warning('key-only-on-workload', { key }) : [],
      ),
  };
}
