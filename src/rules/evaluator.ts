import { objectAfterChanges } from '../model/change.ts';
import type { Decision, Evaluation, RuleResult } from '../model/decision.ts';
import type { Reason } from '../model/diagnostics/diagnostic.ts';
import { readAnnotationsOrLabels } from '../model/field.ts';
import type { KubeObject, ObjectRef, StringMap } from '../model/object.ts';
import { selectedAnnotations } from '../select/selection.ts';
import { applyRule, type EvaluationOptions } from './apply-rule.ts';
import { combineDecisions } from './combine-decisions.ts';
import type { CompiledRule, RuleScope } from './compiled-rule.ts';
import { computesValues, withComputedValues } from './computed-values.ts';

/** An object that the rules may select, with the facts about it that only its source knows. */
export interface Candidate {
  ref: ObjectRef;
  object: KubeObject;
  /** Whether the object matches the field selector. The source says so, because only an API server can evaluate one. */
  matchesFieldSelector: boolean;
  isInRuleScope: (ruleScope: RuleScope) => boolean;
  /** Applies a rule to a candidate that is not a whole object, such as a kustomize patch. Absent for a whole object. */
  evaluatePartialObject?: PartialObjectEvaluator;
  /** The object's Namespace, or why it could not be read. Present only if a rule uses `--inherit`. */
  namespaceLookup?: NamespaceLookup;
}

/** An object's Namespace, or why it could not be read. It is a list because manifests may define a Namespace twice. */
export type NamespaceLookup = Candidate[] | { problem: Reason };

/**
 * Applies a rule to something that is not a whole object, such as a kustomize patch. `applyIfSelected` applies the rule
 * in the ordinary way. Both functions return `undefined` if the rule does not select the object.
 */
export type PartialObjectEvaluator = (
  rule: CompiledRule,
  object: KubeObject,
  applyIfSelected: (object: KubeObject) => Decision | undefined,
) => Decision | undefined;

/** Decides what should happen to an object. It uses only the candidate, so it can be called again after a conflict. */
export interface Evaluator {
  /** Returns `undefined` if the object is not selected. */
  evaluate: (candidate: Candidate) => Evaluation | undefined;
  /** The object's annotations that the conditions of any rule name. */
  selectedAnnotations: (candidate: Candidate) => StringMap;
}

/** Applies the rules in order, each to the result of the earlier ones, and combines their changes. */
export function evaluatorForRules(rules: CompiledRule[], options: EvaluationOptions): Evaluator {
  const ruleResultsByNamespace = new WeakMap<Candidate, RuleResult[]>();

  function evaluate(candidate: Candidate): Evaluation | undefined {
    if (!candidate.matchesFieldSelector) return undefined;
    // No rule selects most objects, so this loop rejects them before anything is allocated.
    for (let index = 0; index < rules.length; index++) {
      const rule = ruleForObject(candidate, candidate.object, index);
      if (rule) return applyRulesFrom(index, rule, candidate);
    }
    return undefined;
  }

  /** The rule at `index`, with its table row and computed values filled in. `undefined` if the rule does not apply. */
  function ruleForObject(candidate: Candidate, object: KubeObject, index: number): CompiledRule | undefined {
    const { ref, isInRuleScope, evaluatePartialObject, namespaceLookup = [] } = candidate;
    const { table, ruleScope } = rules[index] as CompiledRule;
    const rule = table ? table.matchingRowRule(object, ref, isInRuleScope) : isInRuleScope(ruleScope) && rules[index];
    if (!rule) return undefined;
    // The evaluator of a partial object decides by itself whether the rule selects that object.
    if (!evaluatePartialObject && !rule.selection.matches(object)) return undefined;
    if (!computesValues(rule)) return rule;
    const namespaceAnnotations = () =>
      'problem' in namespaceLookup
        ? namespaceLookup
        : namespaceLookup.map((namespace) => annotationsBeforeRule(index, namespace));
    return withComputedValues(rule, { object, namespaceAnnotations });
  }

  /** `--inherit` sees what earlier rules changed in the Namespace, as it would if each rule were a separate command. */
  function annotationsBeforeRule(index: number, namespace: Candidate): StringMap {
    let ruleResults = ruleResultsByNamespace.get(namespace);
    if (!ruleResults) {
      const evaluation = evaluate({ ...namespace, evaluatePartialObject: undefined });
      ruleResults = evaluation && evaluation.result !== 'failed' ? evaluation.ruleResults : [];
      ruleResultsByNamespace.set(namespace, ruleResults);
    }
    const earlierChanges = ruleResults.flatMap(({ rule, changes }) => (rule < index ? changes : []));
    return readAnnotationsOrLabels(objectAfterChanges(namespace.object, earlierChanges), 'annotations');
  }

  function applyRulesFrom(firstIndex: number, firstRule: CompiledRule, candidate: Candidate): Evaluation | undefined {
    const ruleResults: RuleResult[] = [];
    const decisions: Decision[] = [];
    let { object } = candidate;
    for (let index = firstIndex; index < rules.length; index++) {
      const rule = index === firstIndex ? firstRule : ruleForObject(candidate, object, index);
      const decision = rule && decide(rule, object, candidate);
      if (!rule || !decision) continue;
      const { changes, result } = decision;
      decisions.push(withRuleNameInReason(decision, rule.name));
      ruleResults.push({ rule: index, name: rule.name, changes, isFinding: rule.isQuery, ...rule.inputs });
      if (result === 'failed') break;
      if (changes.length > 0 && index + 1 < rules.length) object = objectAfterChanges(object, changes);
    }
    if (ruleResults.length === 0) return undefined;

    const selectingRules = ruleResults.map(({ rule }) => rules[rule] as CompiledRule);
    return {
      selectedAnnotations: annotationsNamedBy(selectingRules, candidate.object),
      ruleResults,
      ...combineDecisions(decisions),
    };
  }

  function decide(rule: CompiledRule, object: KubeObject, { evaluatePartialObject }: Candidate): Decision | undefined {
    if (!evaluatePartialObject) return applyRule(rule, object, options);
    return evaluatePartialObject(rule, object, (adjusted) =>
      rule.selection.matches(adjusted) ? applyRule(rule, adjusted, options) : undefined,
    );
  }

  return { evaluate, selectedAnnotations: ({ object }) => annotationsNamedBy(rules, object) };
}

function annotationsNamedBy(rules: CompiledRule[], object: KubeObject): StringMap {
  return Object.assign({}, ...rules.map(({ selection }) => selectedAnnotations(selection, object)));
}

function withRuleNameInReason(decision: Decision, ruleName: string | undefined): Decision {
  return decision.reason && ruleName ? { ...decision, reason: { ...decision.reason, rule: ruleName } } : decision;
}
