import { type Diagnostic, diagnostic, errorDiagnostic, reason, warning } from '../model/diagnostics/diagnostic.ts';
import type { Advisor } from '../plan/advisor.ts';
import type { RuleScope } from '../rules/compiled-rule.ts';
import type { Candidate, Evaluator } from '../rules/evaluator.ts';
import { ruleScopeTestFor } from '../sources/manifests/manifest-scope.ts';
import type { ManifestNamespaceMatcher, NamespaceMatch } from '../sources/manifests/namespace-manifests.ts';
import { type CommandScope, namespaceOfCommand } from '../sources/source.ts';

/** Reports each manifest that a rule would select, if the manifests showed that its namespace matches the selector. */
export function unknownNamespaceAdvisor(
  matcher: ManifestNamespaceMatcher,
  evaluator: Evaluator,
  commandScope: CommandScope,
): Advisor {
  if (matcher.scopesWithSelector.length === 0) return {};

  function diagnosticFor(match: NamespaceMatch, scope: RuleScope, { ref }: Candidate): Diagnostic | undefined {
    const affected = { objects: [ref] };
    if (match === 'ambiguous') return errorDiagnostic('namespace-labels-ambiguous', {}, affected);
    if (match === 'unknown') {
      const cause = reason('namespace-labels-unknown', { hasNamespace: Boolean(ref.namespace) });
      return diagnostic(matcher.isCheck ? 'error' : 'warning', cause, affected);
    }
    const isTypeNamed = commandScope.targets.length > 0 || scope.types.length > 0;
    return match === 'cluster-scoped' && isTypeNamed
      ? warning('cluster-scoped-left-out', { type: ref.kind })
      : undefined;
  }

  return {
    checkObject(candidate, evaluation) {
      const isInScope = ruleScopeTestFor(candidate.ref, namespaceOfCommand(commandScope));
      const problems = new Map<RuleScope, Diagnostic>();
      for (const scope of matcher.scopesWithSelector.filter(isInScope)) {
        const problem = diagnosticFor(matcher.matchOf(scope, candidate), scope, candidate);
        if (problem) problems.set(scope, problem);
      }
      if (problems.size === 0) return undefined;

      const isInRuleScope = (scope: RuleScope) => problems.has(scope) || candidate.isInRuleScope(scope);
      const ifItMatched = evaluator.evaluate({ ...candidate, isInRuleScope });
      const selectingRules = new Set(evaluation?.ruleResults.map(({ rule }) => rule));
      const isLeftOut = ifItMatched?.ruleResults.some(({ rule }) => !selectingRules.has(rule));
      return isLeftOut
        ? [...new Map([...problems.values()].map((problem) => [problem.code, problem])).values()]
        : undefined;
    },
  };
}
