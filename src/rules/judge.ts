import { withChanges } from '../model/change.ts';
import type { KubeObject, ObjectRef, Strings } from '../model/object.ts';
import type { Decision, Step, Verdict } from '../model/verdict.ts';
import { askedAnnotations } from '../select/selection.ts';
import { combined } from './combine.ts';
import type { CompiledRule, Reach } from './compile.ts';
import { decide, type Policy } from './decide.ts';

/** An object, with what only its source can tell about it. */
export interface Subject {
  ref: ObjectRef;
  object: KubeObject;
  /** Whether the field selector holds for it, which only a server evaluates. */
  inScope: boolean;
  isWithin: (reach: Reach) => boolean;
  mediate?: Mediator;
}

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

/** Gives the result of the rules one after another, as one set of changes. `countedKey` is shown besides those asked about. */
export function judgeBy(rules: CompiledRule[], policy: Policy, countedKey?: string): Judge {
  const askedBy = (some: CompiledRule[], object: KubeObject): Strings =>
    Object.assign({}, ...some.map(({ selection }) => askedAnnotations(selection, object, countedKey)));

  function verdictOn({ object: original, inScope, isWithin, mediate }: Subject): Verdict | undefined {
    if (!inScope) return undefined;
    const taken: (Decision & Step)[] = [];
    let object = original;
    for (let index = 0; index < rules.length; index++) {
      const rule = rules[index] as CompiledRule;
      if (!isWithin(rule.reach)) continue;
      const decision = mediate
        ? mediate(rule, object, (seen) => decide(rule, seen, policy))
        : decide(rule, object, policy);
      if (!decision) continue;
      taken.push({ ...decision, rule: index, name: rule.name });
      if (decision.result === 'failed') break;
      if (decision.changes.length > 0 && index + 1 < rules.length) object = withChanges(object, decision.changes);
    }
    if (taken.length === 0) return undefined;

    const selectors = taken.map(({ rule }) => rules[rule] as CompiledRule);
    const steps = taken.map(({ rule, name, changes }) => ({ rule, name, changes }));
    return { ...combined(taken), annotations: askedBy(selectors, original), steps };
  }

  return { verdictOn, askedOf: ({ object }) => askedBy(rules, object) };
}
