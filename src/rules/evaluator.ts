import { isPlaceholder } from '../model/annotation-maps/placeholder.ts';
import { objectAfterChanges } from '../model/change.ts';
import type { Decision, Evaluation, RuleResult } from '../model/decision.ts';
import type { Reason } from '../model/diagnostics/diagnostic.ts';
import { type FieldKey, readAnnotationsOrLabels } from '../model/field.ts';
import type { KubeObject, ObjectRef, StringMap } from '../model/object.ts';
import { type WrittenForm, writtenFormAfterChanges } from '../model/written-form.ts';
import { selectedAnnotations, selectionNamesKey } from '../select/selection.ts';
import { applyRule, type EvaluationOptions } from './apply-rule.ts';
import { combineDecisions } from './combine-decisions.ts';
import { type CompiledRule, type RuleScope, scopesOfRules } from './compiled-rule.ts';
import { computesValues, withComputedValues } from './computed-values.ts';
import { evaluateAsWritten } from './patches/evaluate-as-written.ts';

/** An object that the rules may select, with the facts about it that only its source knows. */
export interface Candidate {
  ref: ObjectRef;
  object: KubeObject;
  /** Whether the object matches the field selector. The source says so, because only an API server can evaluate one. */
  matchesFieldSelector: boolean;
  isInRuleScope: (ruleScope: RuleScope) => boolean;
  /** Present for a patch, a nested map in a file, and a manifest with unquoted values. */
  writtenForm?: WrittenForm;
  /** The object's Namespace, or why it could not be read. Present only if a rule needs it. */
  namespaceLookup?: NamespaceLookup;
}

/** An object's Namespace, or why it could not be read. It is a list because manifests may define a Namespace twice. */
export type NamespaceLookup = Candidate[] | { problem: Reason };

/** Decides what should happen to an object. It uses only the candidate, so it can be called again after a conflict. */
export interface Evaluator {
  /** Returns `undefined` if the object is not selected. */
  evaluate: (candidate: Candidate) => Evaluation | undefined;
  /** The object's annotations that the conditions of any rule name. */
  selectedAnnotations: (candidate: Candidate) => StringMap;
}

/** The labels that a Namespace has when the rule with this scope begins. An earlier rule may have changed them. */
export type NamespaceLabelsForRule = (ruleScope: RuleScope, namespace: Candidate) => StringMap;

export interface RuleEvaluator extends Evaluator {
  namespaceLabelsForRule: NamespaceLabelsForRule;
  /** Why the rules may evaluate a patch or Helm values wrongly. There can be warnings even if no rule selects them. */
  warnings: (candidate: Candidate) => Reason[];
}

/** Applies the rules in order, each to the result of the earlier ones, and combines their changes. */
export function evaluatorForRules(rules: CompiledRule[], options: EvaluationOptions): RuleEvaluator {
  const ruleResultsByNamespace = new WeakMap<Candidate, RuleResult[]>();
  const indexByScope = new Map(rules.flatMap((rule, index) => scopesOfRules([rule]).map((scope) => [scope, index])));

  function evaluate(candidate: Candidate): Evaluation | undefined {
    if (!candidate.matchesFieldSelector) return undefined;
    // No rule selects most objects, so this loop rejects them before anything is allocated.
    for (let index = 0; index < rules.length; index++) {
      const rule = ruleForObject(candidate, candidate.object, index);
      if (rule) return applyRulesFrom(index, rule, candidate).evaluation;
    }
    return undefined;
  }

  function warnings(candidate: Candidate): Reason[] {
    // Only a patch, or a table that reads labels, can cause a warning. Other candidates are not evaluated again.
    if (!candidate.writtenForm || !(candidate.writtenForm.isPatch || rules.some(({ table }) => table))) return [];
    return applyRulesFrom(0, ruleForObject(candidate, candidate.object, 0), candidate).warnings;
  }

  /** The rule at `index`, with its table row and computed values filled in. `undefined` if the rule does not apply. */
  function ruleForObject(candidate: Candidate, object: KubeObject, index: number): CompiledRule | undefined {
    const { ref, isInRuleScope, writtenForm, namespaceLookup = [] } = candidate;
    const { table, ruleScope, nested } = rules[index] as CompiledRule;
    if (!nested && isPlaceholder(object)) return undefined;
    const rule = table ? table.matchingRowRule(object, ref, isInRuleScope) : isInRuleScope(ruleScope) && rules[index];
    if (!rule) return undefined;
    // A nested rule selects a map only by a key that is present, or by its place. A table row may ask for neither.
    if (nested && !rule.namesAnnotationMap && rule.selection.conditions.every(({ negated }) => negated))
      return undefined;
    const isSelectedByValues = !writtenForm || (!writtenForm.isPatch && writtenForm.deletedKeys.length === 0);
    if (isSelectedByValues && !rule.selection.matches(object)) return undefined;
    if (!computesValues(rule)) return rule;
    const namespaceAnnotations = () =>
      'problem' in namespaceLookup
        ? namespaceLookup
        : namespaceLookup.map((namespace) =>
            readAnnotationsOrLabels(namespaceBeforeRule(index, namespace), 'annotations'),
          );
    return withComputedValues(rule, { object, namespaceAnnotations });
  }

  /** A rule sees what earlier rules changed in the Namespace, as it would if each rule were a separate command. */
  function namespaceBeforeRule(index: number, namespace: Candidate): KubeObject {
    let ruleResults = ruleResultsByNamespace.get(namespace);
    if (!ruleResults) {
      const evaluation = evaluate(namespace);
      ruleResults = evaluation && evaluation.result !== 'failed' ? evaluation.ruleResults : [];
      ruleResultsByNamespace.set(namespace, ruleResults);
    }
    const earlierChanges = ruleResults.flatMap(({ rule, changes }) => (rule < index ? changes : []));
    return objectAfterChanges(namespace.object, earlierChanges);
  }

  function namespaceLabelsForRule(ruleScope: RuleScope, namespace: Candidate): StringMap {
    return readAnnotationsOrLabels(namespaceBeforeRule(indexByScope.get(ruleScope) ?? 0, namespace), 'labels');
  }

  function applyRulesFrom(
    firstIndex: number,
    firstRule: CompiledRule | undefined,
    candidate: Candidate,
  ): { evaluation?: Evaluation; warnings: Reason[] } {
    const ruleResults: RuleResult[] = [];
    const decisions: Decision[] = [];
    const warnings: Reason[] = [];
    let { object, writtenForm } = candidate;
    for (let index = firstIndex; index < rules.length; index++) {
      const rule = index === firstIndex ? firstRule : ruleForObject(candidate, object, index);
      if (!rule) continue;
      const { decision, warnings: ruleWarnings } = writtenForm
        ? evaluateAsWritten(rule, object, writtenForm, options)
        : { decision: applyRule(rule, object, options), warnings: [] };
      warnings.push(...ruleWarnings);
      if (!decision) continue;
      const { changes, result } = decision;
      decisions.push(withRuleNameInReason(decision, rule.name));
      ruleResults.push({ rule: index, name: rule.name, changes, isFinding: rule.isQuery, ...rule.inputs });
      if (result === 'failed') break;
      if (changes.length === 0 || index + 1 === rules.length) continue;
      object = objectAfterChanges(object, changes);
      writtenForm &&= writtenFormAfterChanges(writtenForm, changes);
    }
    if (ruleResults.length === 0) return { warnings };

    const selectingRules = ruleResults.map(({ rule }) => rules[rule] as CompiledRule);
    const deletedKeys = candidate.writtenForm?.deletedKeys;
    const evaluation = {
      selectedAnnotations: annotationsNamedBy(selectingRules, candidate.object),
      selectedDeletions: deletedKeys && deletionsNamedBy(selectingRules, deletedKeys),
      ruleResults,
      ...combineDecisions(decisions, { isLive: options.isLive, deletedKeys }),
    };
    return { evaluation, warnings };
  }

  return {
    evaluate,
    warnings,
    namespaceLabelsForRule,
    selectedAnnotations: ({ object }) => annotationsNamedBy(rules, object),
  };
}

function deletionsNamedBy(rules: CompiledRule[], deletedKeys: FieldKey[]): string[] {
  const isNamed = (key: string) => rules.some(({ nested, selection }) => nested && selectionNamesKey(selection, key));
  return deletedKeys.flatMap(({ field, key }) => (field === 'annotations' && isNamed(key) ? key : []));
}

function annotationsNamedBy(rules: CompiledRule[], object: KubeObject): StringMap {
  return Object.assign({}, ...rules.map(({ selection }) => selectedAnnotations(selection, object)));
}

function withRuleNameInReason(decision: Decision, ruleName: string | undefined): Decision {
  return decision.reason && ruleName ? { ...decision, reason: { ...decision.reason, rule: ruleName } } : decision;
}
