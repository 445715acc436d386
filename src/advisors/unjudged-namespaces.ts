import { type Diagnostic, diagnostic, errorDiagnostic, reason, warning } from '../model/diagnostics/diagnostic.ts';
import type { Advisor } from '../plan/advisor.ts';
import type { RuleScope } from '../rules/compiled-rule.ts';
import type { Candidate, Evaluator } from '../rules/evaluator.ts';
import { ruleScopeTestFor } from '../sources/manifests/manifest-scope.ts';
import type { ManifestNamespaceJudge, NamespaceFit } from '../sources/manifests/namespace-manifests.ts';
import { type CommandScope, namespaceOfCommand } from '../sources/source.ts';

/** Reports each manifest that a rule would select, if the manifests showed that its namespace fits the selector. */
export function unjudgedNamespaceAdvisor(
  judge: ManifestNamespaceJudge,
  evaluator: Evaluator,
  commandScope: CommandScope,
): Advisor {
  if (judge.scopesWithSelector.length === 0) return {};

  function diagnosticFor(fit: NamespaceFit, scope: RuleScope, { ref }: Candidate): Diagnostic | undefined {
    const affected = { objects: [ref] };
    if (fit === 'ambiguous') return errorDiagnostic('namespace-labels-ambiguous', {}, affected);
    if (fit === 'unknown') {
      const cause = reason('namespace-labels-unknown', { hasNamespace: Boolean(ref.namespace) });
      return diagnostic(judge.isCheck ? 'error' : 'warning', cause, affected);
    }
    const isTypeNamed = commandScope.targets.length > 0 || scope.types.length > 0;
    return fit === 'cluster-scoped' && isTypeNamed ? warning('cluster-scoped-left-out', { type: ref.kind }) : undefined;
  }

  return {
    checkObject(candidate, evaluation) {
      const isInScope = ruleScopeTestFor(candidate.ref, namespaceOfCommand(commandScope));
      const doubts = new Map<RuleScope, Diagnostic>();
      for (const scope of judge.scopesWithSelector.filter(isInScope)) {
        const doubt = diagnosticFor(judge.fitOf(scope, candidate), scope, candidate);
        if (doubt) doubts.set(scope, doubt);
      }
      if (doubts.size === 0) return undefined;

      const isInRuleScope = (scope: RuleScope) => doubts.has(scope) || candidate.isInRuleScope(scope);
      const ifItFitted = evaluator.evaluate({ ...candidate, isInRuleScope });
      const selectingRules = new Set(evaluation?.ruleResults.map(({ rule }) => rule));
      const isLeftOut = ifItFitted?.ruleResults.some(({ rule }) => !selectingRules.has(rule));
      return isLeftOut ? [...new Map([...doubts.values()].map((doubt) => [doubt.code, doubt])).values()] : undefined;
    },
  };
}
