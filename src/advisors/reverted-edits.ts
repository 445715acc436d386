import type { Code, Diagnostic } from '../model/diagnostics/diagnostic.ts';
import type { Advisor } from '../plan/advisor.ts';
import { competingManagerAdvisor } from './competing-managers.ts';
import { deploymentToolAdvisor, isFieldManagerOfTool } from './deployment-tools.ts';

/** For a warning: the other warnings of the same object that describe its cause better. */
const BETTER_WARNINGS: Partial<Record<Code, Code[]>> = {
  // These tools deploy charts, so their objects have Helm's label too.
  'helm-managed': ['argocd-managed', 'flux-managed', 'kapp-managed'],
  'flux-managed': ['flux-removes-key'],
  // By default, Argo CD deploys with `kubectl apply`.
  'key-in-last-applied': ['argocd-managed'],
};

/** Warns when another client may revert an edit. One tool often leaves several marks, and gets one message for them. */
export function revertedEditAdvisor(fieldManager: string): Advisor {
  const advisors = [competingManagerAdvisor(fieldManager), deploymentToolAdvisor()];
  return {
    checkObject(candidate, evaluation) {
      if (evaluation?.result !== 'planned') return undefined;
      const warnings = advisors.flatMap((advisor) => advisor.checkObject?.(candidate, evaluation) ?? []);
      return warnings.map((warning) =>
        warnings.some((other) => describesCauseBetter(other, warning))
          ? { ...warning, redundancy: 'another warning has the same cause' }
          : warning,
      );
    },
  };
}

function describesCauseBetter(other: Diagnostic, { code }: Diagnostic): boolean {
  if (other.code === 'applier-owns-key') return isFieldManagerOfTool(other.details.manager, code);
  if (other.code === 'applier-keeps-key')
    return other.details.managers.some((name) => isFieldManagerOfTool(name, code));
  return BETTER_WARNINGS[code]?.includes(other.code) ?? false;
}
