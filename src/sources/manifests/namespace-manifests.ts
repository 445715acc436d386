import { isKnownClusterScoped } from '../../manifests/read/guess-resource.ts';
import { type Diagnostic, diagnostic, reason } from '../../model/diagnostics/diagnostic.ts';
import type { StringMap } from '../../model/object.ts';
import type { RuleScope } from '../../rules/compiled-rule.ts';
import type { Candidate, NamespaceLabelsForRule } from '../../rules/evaluator.ts';

/** The API server gives every Namespace this label, so a manifest does not have to. */
const NAME_LABEL = 'kubernetes.io/metadata.name';

/** Whether a manifest is in a namespace that a rule's selector matches, or why the manifests do not say. */
export type NamespaceMatch = 'matches' | 'does not match' | 'cluster-scoped' | 'unknown' | 'ambiguous';

/** Evaluates the namespace selectors of a run on files or builds, by the Namespace manifests. */
export class ManifestNamespaceMatcher {
  readonly scopesWithSelector: RuleScope[];
  readonly isCheck: boolean;
  readonly #hasScopeWithoutSelector: boolean;
  readonly #labelsForRule: NamespaceLabelsForRule;

  constructor(ruleScopes: RuleScope[], labelsForRule: NamespaceLabelsForRule, isCheck: boolean) {
    this.scopesWithSelector = ruleScopes.filter(({ namespaceSelector }) => namespaceSelector);
    this.isCheck = isCheck;
    this.#hasScopeWithoutSelector = this.scopesWithSelector.length < ruleScopes.length;
    this.#labelsForRule = labelsForRule;
  }

  matchOf(scope: RuleScope, { ref, namespaceLookup = [] }: Pick<Candidate, 'ref' | 'namespaceLookup'>): NamespaceMatch {
    if (!scope.namespaceSelector) return 'matches';
    if (isKnownClusterScoped(ref)) return 'cluster-scoped';
    return 'problem' in namespaceLookup ? 'unknown' : this.#matchOfNamespace(scope, namespaceLookup);
  }

  /** Adds the namespace selectors to the candidate's test of rule scopes. */
  narrowScope(candidate: Candidate): void {
    if (this.scopesWithSelector.length === 0) return;
    const { ref, namespaceLookup, isInRuleScope } = candidate;
    candidate.isInRuleScope = (scope) =>
      isInRuleScope(scope) && this.matchOf(scope, { ref, namespaceLookup }) === 'matches';
  }

  /** Reports each selector that matches none of the Namespace manifests. */
  checkSelectors(namespaces: Candidate[]): Diagnostic[] {
    const textsOf = (scopes: RuleScope[]) => new Set(scopes.flatMap((scope) => scope.namespaceSelector?.text ?? []));
    const matched = textsOf(
      this.scopesWithSelector.filter((scope) =>
        namespaces.some((namespace) => scope.namespaceSelector?.matches(this.#labelsOf(scope, namespace))),
      ),
    );
    const severity = this.isCheck && matched.size === 0 && !this.#hasScopeWithoutSelector ? 'error' : 'warning';
    return [...textsOf(this.scopesWithSelector)]
      .filter((selector) => !matched.has(selector))
      .map((selector) => diagnostic(severity, reason('no-namespace-selected', { selector })));
  }

  /** A patch has only some of the labels, and may not be applied. So a manifest is evaluated with and without each patch. */
  #matchOfNamespace(scope: RuleScope, manifests: Candidate[]): NamespaceMatch {
    const patches = manifests.filter(({ writtenForm }) => writtenForm?.isPatch);
    const possibleLabels = manifests
      .filter((manifest) => !patches.includes(manifest))
      .map((manifest) => this.#labelsOf(scope, manifest))
      .flatMap((labels) => [labels, ...patches.map((patch) => this.#labelsAfterPatch(scope, labels, patch))]);
    const answers = new Set(possibleLabels.map((labels) => scope.namespaceSelector?.matches(labels)));
    if (answers.size !== 1) return answers.size === 0 ? 'unknown' : 'ambiguous';
    return answers.has(true) ? 'matches' : 'does not match';
  }

  #labelsAfterPatch(scope: RuleScope, labels: StringMap, patch: Candidate): StringMap {
    const isDeleted = (label: string) =>
      patch.writtenForm?.deletedKeys.some(({ field, key }) => field === 'labels' && key === label);
    const kept = Object.entries(labels).filter(([label]) => !isDeleted(label));
    return { ...Object.fromEntries(kept), ...this.#labelsOf(scope, patch) };
  }

  #labelsOf(scope: RuleScope, namespace: Candidate): StringMap {
    return { ...this.#labelsForRule(scope, namespace), [NAME_LABEL]: namespace.ref.name };
  }
}
