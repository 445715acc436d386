import type { Advisor } from '../plan/advisor.ts';
import type { CompiledRule } from '../rules/compiled-rule.ts';
import type { Evaluator } from '../rules/evaluator.ts';
import type { ShownItem } from '../select/shown-items.ts';
import { brokenJsonAdvisor } from './broken-json.ts';
import { missingMapFileRowsAdvisor } from './missing-map-file-rows.ts';
import { misspelledFieldAdvisor } from './misspelled-fields.ts';
import { misspelledKeyAdvisor } from './misspelled-keys.ts';
import { misspelledPathAdvisor } from './misspelled-paths.ts';
import { noItemsFoundAdvisor } from './no-items-found.ts';
import { noPodTemplateAdvisor } from './no-pod-template.ts';
import { nothingToInheritAdvisor } from './nothing-to-inherit.ts';
import { overlappingEditsAdvisor } from './overlapping-edits.ts';
import { reformattedValueAdvisor } from './reformatted-values.ts';
import { unsafeToRepeatAdvisor } from './unsafe-to-repeat.ts';
import { unusedRowsAdvisor } from './unused-rows.ts';
import { workloadKeyAdvisor } from './workload-keys.ts';

interface RuleAdvisorOptions {
  /** True for objects in a cluster, and false for manifests. */
  isLive: boolean;
  /** The keys and paths that `--show` or `--count-by` names. */
  shown: ShownItem[];
}

/** The advisors that warn when rules may not do what the user meant, in a cluster or in manifests. */
export function advisorsForRules(
  rules: CompiledRule[],
  evaluator: Evaluator,
  { isLive, shown }: RuleAdvisorOptions,
): Advisor[] {
  return [
    misspelledKeyAdvisor(rules, shown),
    misspelledPathAdvisor(rules),
    misspelledFieldAdvisor(rules),
    unusedRowsAdvisor(rules),
    overlappingEditsAdvisor(rules),
    missingMapFileRowsAdvisor(rules),
    reformattedValueAdvisor(),
    noPodTemplateAdvisor(rules),
    workloadKeyAdvisor(rules),
    nothingToInheritAdvisor(),
    noItemsFoundAdvisor(),
    brokenJsonAdvisor(),
    unsafeToRepeatAdvisor(rules, evaluator, { isLive }),
  ];
}
