import { warning } from '../model/diagnostics/diagnostic.ts';
import { getFieldByPath, isRecord } from '../model/object.ts';
import { specPath } from '../model/spec.ts';
import type { Advisor } from '../plan/advisor.ts';
import type { CompiledRule } from '../rules/compiled-rule.ts';
import { closestSpelling } from '../text/wording.ts';

/** Warns when `:=null` names a field that no object has, beside a similar one. No patch is sent, so no schema checks it. */
export function misspelledFieldAdvisor(rules: CompiledRule[]): Advisor {
  const removals = rules
    .flatMap(({ edits }) => edits)
    .filter(({ field, action }) => field === 'spec' && action === 'remove');
  if (removals.length === 0) return {};
  const namesInParentByKey = new Map(removals.map(({ key }) => [key, new Set<string>()]));

  return {
    checkObject({ object }) {
      for (const [key, names] of namesInParentByKey) {
        const parent = getFieldByPath(object, specPath(key).slice(0, -1));
        for (const name of isRecord(parent) ? Object.keys(parent) : []) names.add(name);
      }
      return undefined;
    },
    checkPlan: () =>
      [...namesInParentByKey].flatMap(([key, names]) => {
        const name = specPath(key).at(-1) as string;
        const similarName = !names.has(name) && closestSpelling(name, [...names]);
        return similarName ? warning('removed-field-not-found', { path: `.spec.${key}`, similarName }) : [];
      }),
  };
}
