import { diagnostic } from '../model/diagnostics/diagnostic.ts';
import type { Advisor } from '../plan/advisor.ts';
import type { RuleEvaluator } from '../rules/evaluator.ts';
import type { ManifestTarget } from '../sources/manifests/manifest-target.ts';

/** Warns when the rules cannot evaluate a patch or Helm values by what they say, whether a rule selects them or not. */
export function patchAdvisor(evaluator: RuleEvaluator): Advisor<ManifestTarget> {
  return {
    checkObject(candidate) {
      const warnings = evaluator.warnings(candidate);
      if (warnings.length === 0) return undefined;
      // Several rules can raise the same warning for one object, and it should be counted once.
      const causes = new Map(warnings.map((cause) => [JSON.stringify(cause), cause]));
      // `-k` shows what an edit of a kustomization's patch does. No build shows that for a patch of Flux or Argo CD.
      const { manifest } = candidate.writeTarget;
      const isInsideObject = manifest !== undefined && !manifest.isPatch;
      return [...causes.values()]
        .filter(({ code }) => isInsideObject || code !== 'patch-depends-on-base')
        .map((cause) => diagnostic('warning', cause, { objects: [candidate.ref] }));
    },
  };
}
