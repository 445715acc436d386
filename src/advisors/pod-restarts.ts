import { warning } from '../model/diagnostics/diagnostic.ts';
import { feedsPodTemplate, isInPodTemplate } from '../model/pod-template.ts';
import type { Advisor } from '../plan/advisor.ts';

/** Warns when an edit changes a pod template, because the workload then replaces its pods. */
export function podRestartAdvisor(details: { isSpreadOverTime: boolean }): Advisor {
  return {
    checkObject({ ref, object }, evaluation) {
      if (evaluation?.result !== 'planned') return undefined;
      const changesTemplate = evaluation.changes.some(
        (change) => isInPodTemplate(object, change) || feedsPodTemplate(object, change),
      );
      return changesTemplate ? [warning('pods-restart', details, { objects: [ref] })] : undefined;
    },
  };
}
