import { withChanges } from '../model/change.ts';
import { type Field, readField } from '../model/field.ts';
import type { KubeObject, ObjectRef, Strings } from '../model/object.ts';
import type { Decision, Step, Verdict } from '../model/verdict.ts';
import { askedAnnotations } from '../select/selection.ts';
import { type ShownItem, shownOf } from '../select/shown.ts';
import { combined } from './combine.ts';
import type { CompiledRule, Reach } from './compiled.ts';
import { decide, type Policy } from './decide.ts';
import { computesValues, withValues } from './values.ts';

/** An object, with what only its source can tell about it. */
export interface Subject {
  ref: ObjectRef;
  object: KubeObject;
  /** Whether the field selector holds for it, which only a server evaluates. */
  inScope: boolean;
  isWithin: (reach: Reach) => boolean;
  mediate?: Mediator;
  lineage?: Lineage;
}

/** For a run that inherits: an object's Namespace, of which manifests may hold several, or why it could not be read. */
export type Lineage = Subject[] | { problem: string };

/** Stands between a rule and what is not simply a whole object, such as a kustomize patch. */
export type Mediator = (
  rule: CompiledRule,
  object: KubeObject,
  decideOn: (object: KubeObject) => Decision | undefined,
) => Decision | undefined;

/** Decides about an object from the object alone, so that it can be asked again after a conflict. */
export interface Judge {
  /** Nothing for an object that is not selected. */
  verdictOn: (subject: Subject) => Verdict | undefined;
  /** The annotations that any of the rules asks about. */
  askedOf: (subject: Subject) => Strings;
}

/** Gives the result of the rules one after another, as one set of changes. */
export function judgeBy(rules: CompiledRule[], policy: Policy): Judge {
  const askedBy = (some: CompiledRule[], object: KubeObject): Strings =>
    Object.assign({}, ...some.map(({ selection }) => askedAnnotations(selection, object)));
  const namespaceSteps = new WeakMap<Subject, Step[]>();

  /** The rule at `index` as it applies to this object, if it can. */
  function ruleFor({ ref, isWithin, mediate, lineage }: Subject, object: KubeObject, index: number) {
    const { table, reach } = rules[index] as CompiledRule;
    const rule = table ? table.ruleFor(object, ref, isWithin) : isWithin(reach) && rules[index];
    if (!rule || !(mediate || rule.selection.matches(object))) return undefined;
    if (!computesValues(rule)) return rule;
    const namespace = () =>
      lineage && 'problem' in lineage ? lineage : (lineage ?? []).map((one) => annotationsBefore(index, one));
    return withValues(rule, { object, namespace });
  }

  /** A Namespace hands down what the earlier rules leave it with, as it would to a later command. */
  function annotationsBefore(index: number, namespace: Subject): Strings {
    if (!namespaceSteps.has(namespace)) {
      const verdict = verdictOn({ ...namespace, mediate: undefined });
      namespaceSteps.set(namespace, verdict && verdict.result !== 'failed' ? verdict.steps : []);
    }
    const changes = namespaceSteps.get(namespace)?.flatMap((step) => (step.rule < index ? step.changes : []));
    return readField(withChanges(namespace.object, changes ?? []), 'annotations');
  }

  function verdictOn(subject: Subject): Verdict | undefined {
    if (!subject.inScope) return undefined;
    // Most objects are selected by no rule, and get no further than this.
    for (let index = 0; index < rules.length; index++) {
      const rule = ruleFor(subject, subject.object, index);
      if (rule) return verdictFrom(index, rule, subject);
    }
    return undefined;
  }

  function verdictFrom(first: number, firstRule: CompiledRule, subject: Subject): Verdict | undefined {
    const { object: original, mediate } = subject;
    const steps: Step[] = [];
    const decisions: Decision[] = [];
    let object = original;
    for (let index = first; index < rules.length; index++) {
      const rule = index === first ? firstRule : ruleFor(subject, object, index);
      if (!rule) continue;
      const decision = mediate
        ? mediate(rule, object, (seen) => (rule.selection.matches(seen) ? decide(rule, seen, policy) : undefined))
        : decide(rule, object, policy);
      if (!decision) continue;
      const { changes, result } = decision;
      decisions.push(decision);
      steps.push({ rule: index, name: rule.name, changes, finds: rule.isQuery, ...rule.grounds });
      if (result === 'failed') break;
      if (changes.length > 0 && index + 1 < rules.length) object = withChanges(object, changes);
    }
    if (steps.length === 0) return undefined;

    const selectors = steps.map(({ rule }) => rules[rule] as CompiledRule);
    return { annotations: askedBy(selectors, original), steps, ...combined(decisions, steps.at(-1)?.name) };
  }

  return { verdictOn, askedOf: ({ object }) => askedBy(rules, object) };
}

/** Adds what is to be shown of each match to a judge's verdicts. */
export function showing(judge: Judge, items: ShownItem[], field: Field = 'annotations'): Judge {
  if (items.length === 0) return judge;
  return {
    ...judge,
    verdictOn(subject) {
      const verdict = judge.verdictOn(subject);
      return verdict && { ...verdict, shown: shownOf(items, field, subject.object) };
    },
  };
}
