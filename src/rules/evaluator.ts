import { withChanges } from '../model/change.ts';
import type { Decision, Evaluation, RuleResult } from '../model/decision.ts';
import { type Field, readField } from '../model/field.ts';
import type { KubeObject, ObjectRef, StringMap } from '../model/object.ts';
import { askedAnnotations } from '../select/selection.ts';
import { type ShownItem, shownValuesOf } from '../select/shown.ts';
import { applyRule, type Policy } from './apply-rule.ts';
import { combined } from './combine.ts';
import type { CompiledRule, RuleScope } from './compiled.ts';
import { computesValues, withValues } from './values.ts';

/** An object, with what only its source can tell about it. */
export interface Candidate {
  ref: ObjectRef;
  object: KubeObject;
  /** Whether the field selector holds for it, which only a server evaluates. */
  matchesFieldSelector: boolean;
  isInRuleScope: (ruleScope: RuleScope) => boolean;
  mediate?: PartialObjectEvaluator;
  namespaceLookup?: NamespaceLookup;
}

/** For a run that inherits: an object's Namespace, of which manifests may hold several, or why it could not be read. */
export type NamespaceLookup = Candidate[] | { problem: string };

/** Stands between a rule and what is not simply a whole object, such as a kustomize patch. */
export type PartialObjectEvaluator = (
  rule: CompiledRule,
  object: KubeObject,
  decideOn: (object: KubeObject) => Decision | undefined,
) => Decision | undefined;

/** Decides about an object from the object alone, so that it can be asked again after a conflict. */
export interface Evaluator {
  /** Nothing for an object that is not selected. */
  evaluate: (candidate: Candidate) => Evaluation | undefined;
  /** The annotations that any of the rules asks about. */
  askedAnnotations: (candidate: Candidate) => StringMap;
}

/** Gives the result of the rules one after another, as one set of changes. */
export function evaluatorForRules(rules: CompiledRule[], policy: Policy): Evaluator {
  const askedBy = (some: CompiledRule[], object: KubeObject): StringMap =>
    Object.assign({}, ...some.map(({ selection }) => askedAnnotations(selection, object)));
  const namespaceSteps = new WeakMap<Candidate, RuleResult[]>();

  /** The rule at `index` as it applies to this object, if it can. */
  function ruleFor({ ref, isInRuleScope, mediate, namespaceLookup }: Candidate, object: KubeObject, index: number) {
    const { table, ruleScope } = rules[index] as CompiledRule;
    const rule = table ? table.ruleFor(object, ref, isInRuleScope) : isInRuleScope(ruleScope) && rules[index];
    if (!rule || !(mediate || rule.selection.matches(object))) return undefined;
    if (!computesValues(rule)) return rule;
    const namespace = () =>
      namespaceLookup && 'problem' in namespaceLookup
        ? namespaceLookup
        : (namespaceLookup ?? []).map((one) => annotationsBefore(index, one));
    return withValues(rule, { object, namespace });
  }

  /** A Namespace hands down what the earlier rules leave it with, as it would to a later command. */
  function annotationsBefore(index: number, namespace: Candidate): StringMap {
    if (!namespaceSteps.has(namespace)) {
      const evaluation = verdictOn({ ...namespace, mediate: undefined });
      namespaceSteps.set(namespace, evaluation && evaluation.result !== 'failed' ? evaluation.steps : []);
    }
    const changes = namespaceSteps.get(namespace)?.flatMap((step) => (step.rule < index ? step.changes : []));
    return readField(withChanges(namespace.object, changes ?? []), 'annotations');
  }

  function verdictOn(candidate: Candidate): Evaluation | undefined {
    if (!candidate.matchesFieldSelector) return undefined;
    // Most objects are selected by no rule, and get no further than this.
    for (let index = 0; index < rules.length; index++) {
      const rule = ruleFor(candidate, candidate.object, index);
      if (rule) return verdictFrom(index, rule, candidate);
    }
    return undefined;
  }

  function verdictFrom(first: number, firstRule: CompiledRule, candidate: Candidate): Evaluation | undefined {
    const { object: original, mediate } = candidate;
    const steps: RuleResult[] = [];
    const decisions: Decision[] = [];
    let object = original;
    for (let index = first; index < rules.length; index++) {
      const rule = index === first ? firstRule : ruleFor(candidate, object, index);
      if (!rule) continue;
      const decision = mediate
        ? mediate(rule, object, (seen) => (rule.selection.matches(seen) ? applyRule(rule, seen, policy) : undefined))
        : applyRule(rule, object, policy);
      if (!decision) continue;
      const { changes, result } = decision;
      decisions.push(decision);
      steps.push({ rule: index, name: rule.name, changes, isFinding: rule.isQuery, ...rule.inputs });
      if (result === 'failed') break;
      if (changes.length > 0 && index + 1 < rules.length) object = withChanges(object, changes);
    }
    if (steps.length === 0) return undefined;

    const selectors = steps.map(({ rule }) => rules[rule] as CompiledRule);
    return { annotations: askedBy(selectors, original), steps, ...combined(decisions, steps.at(-1)?.name) };
  }

  return { evaluate: verdictOn, askedAnnotations: ({ object }) => askedBy(rules, object) };
}

/** Adds what is to be shown of each match to a judge's verdicts. */
export function showing(evaluator: Evaluator, items: ShownItem[], field: Field = 'annotations'): Evaluator {
  if (items.length === 0) return evaluator;
  return {
    ...evaluator,
    evaluate(candidate) {
      const evaluation = evaluator.evaluate(candidate);
      return evaluation && { ...evaluation, shown: shownValuesOf(items, field, candidate.object) };
    },
  };
}
