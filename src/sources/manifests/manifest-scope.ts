import { guessResource } from '../../manifests/read/kinds.ts';
import type { ObjectRef } from '../../model/object.ts';
import type { ResourceArgument } from '../../model/resource.ts';
import type { RuleScope } from '../../rules/compiled.ts';
import type { Candidate } from '../../rules/evaluator.ts';
import { resolveTarget } from '../../select/resources.ts';

/** `named` is the command line's namespace. A manifest belongs to no context. */
export function withinTest(ref: ObjectRef, named: string | undefined): Candidate['isInRuleScope'] {
  const isOfType = typeTest(ref);
  return ({ context, namespaces, types }: RuleScope) =>
    context === undefined &&
    (namespaces?.some((one) => one === (named ?? one) && isIn(one, ref)) ?? true) &&
    types.every((list) => list.some(({ type }) => isOfType(type)));
}

const typeAnswers = new Map<string, Map<string, boolean>>();

/** Every rule asks this of every object, so the answers are kept for each kind. */
function typeTest(ref: ObjectRef): (type: string) => boolean {
  const kind = `${ref.apiVersion} ${ref.kind}`;
  const answers = typeAnswers.get(kind) ?? new Map<string, boolean>();
  typeAnswers.set(kind, answers);
  return (type) => {
    if (!answers.has(type)) answers.set(type, isTarget({ type }, ref));
    return answers.get(type) === true;
  };
}

/** A manifest with no namespace may be applied to any. A map outside any object is in none. */
export function isIn(namespace: string | undefined, ref: ObjectRef): boolean {
  return !namespace || (ref.namespace ? ref.namespace === namespace : ref.kind !== '');
}

export function isTarget(target: ResourceArgument, ref: ObjectRef): boolean {
  return (
    ref.kind !== '' && (target.name ?? ref.name) === ref.name && resolveTarget(target, [guessResource(ref)]).length > 0
  );
}
