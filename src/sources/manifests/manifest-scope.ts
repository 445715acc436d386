import { guessResource } from '../../manifests/read/guess-resource.ts';
import { type Diagnostic, diagnostic, reason, warning } from '../../model/diagnostics/diagnostic.ts';
import { type ObjectRef, typeName } from '../../model/object.ts';
import type { ResourceArgument } from '../../model/resource.ts';
import type { RuleScope } from '../../rules/compiled-rule.ts';
import type { Candidate } from '../../rules/evaluator.ts';
import { resolveResourceArgument } from '../../select/resources.ts';
import { hasDifferentValues, type SearchSummary } from '../source.ts';

/** Returns a test of whether a rule's scope includes the manifest. A rule that names a context includes no manifest. */
export function ruleScopeTestFor(ref: ObjectRef, commandNamespace: string | undefined): Candidate['isInRuleScope'] {
  const isOfType = typeTest(ref);
  return ({ context, namespaces, types }: RuleScope) =>
    context === undefined &&
    (namespaces?.some(
      (namespace) => namespace === (commandNamespace ?? namespace) && matchesNamespace(namespace, ref),
    ) ??
      true) &&
    types.every((list) => list.some(({ type }) => isOfType(type)));
}

const typeTestCache = new Map<string, Map<string, boolean>>();

/** Returns a test of whether the object is of a given type. Every rule asks this, so answers are cached for each kind. */
function typeTest(ref: ObjectRef): (type: string) => boolean {
  const kind = `${ref.apiVersion} ${ref.kind}`;
  const answers = typeTestCache.get(kind) ?? new Map<string, boolean>();
  typeTestCache.set(kind, answers);
  return (type) => {
    if (!answers.has(type)) answers.set(type, matchesResourceArgument({ type }, ref));
    return answers.get(type) === true;
  };
}

/** A manifest with no namespace matches every namespace, as it can be applied to any. A map outside any object matches none. */
export function matchesNamespace(namespace: string | undefined, ref: ObjectRef): boolean {
  return !namespace || (ref.namespace ? ref.namespace === namespace : ref.kind !== '');
}

export function matchesResourceArgument(target: ResourceArgument, ref: ObjectRef): boolean {
  return (
    ref.kind !== '' &&
    (target.name ?? ref.name) === ref.name &&
    resolveResourceArgument(target, [guessResource(ref)]).length > 0
  );
}

/** With no type and no name on the command line, every manifest matches. */
export function matchesResourceArguments(targets: ResourceArgument[], ref: ObjectRef): boolean {
  return targets.length === 0 || targets.some((target) => matchesResourceArgument(target, ref));
}

/** For a type or a name on the command line that no manifest matches. */
export function unmatchedArgumentDiagnostic({ type, name }: ResourceArgument, ignoreNotFound: boolean): Diagnostic {
  return name === undefined
    ? warning('type-not-in-manifests', { type })
    : diagnostic(ignoreNotFound ? 'warning' : 'error', reason('name-not-in-manifests', { type, name }));
}

/** Manifests are printed in the order in which they were read. */
export function keepOrderOfMatches(targets: ResourceArgument[]): SearchSummary['sortMatches'] {
  return (matches, refOf) => {
    const refs = matches.map(refOf);
    const namespaces = hasDifferentValues(refs.flatMap((ref) => ref.namespace ?? []));
    const kinds = targets.length === 0 || hasDifferentValues(refs.map(typeName));
    return { matches, variesBy: { namespaces, kinds } };
  };
}
