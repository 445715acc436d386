import { type Diagnostic, warning } from '../model/diagnostics/diagnostic.ts';
import { type EditedObject, isUnhealthy, type ObjectHealth } from '../model/health/health.ts';
import type { Advisor } from '../plan/advisor.ts';

/** Before a run with `--batch`, warns about objects that are already unhealthy, or whose health cannot be known. */
export function healthAdvisor(
  checkHealth: (objects: EditedObject[]) => Promise<ObjectHealth[]>,
  { hasWaitFor }: { hasWaitFor: boolean },
): Pick<Required<Advisor>, 'checkPlan'> {
  return {
    async checkPlan(matches) {
      const planned = await checkHealth(matches.filter(({ result }) => result === 'planned'));
      const unchanged = await checkHealth(matches.filter(({ result }) => result === 'unchanged'));
      // The filter of --wait-for describes an object after the change, so it is normal for the filter to be false now.
      const unhealthy = planned.filter(hasWaitFor ? ({ health }) => health.is === 'broken' : isUnhealthy);
      return [
        ...unhealthyWarnings(unhealthy, { hasChangeAlready: false }),
        ...unhealthyWarnings(unchanged.filter(isUnhealthy), { hasChangeAlready: true }),
        ...planned.flatMap(({ ref, whyUnverifiable }) =>
          whyUnverifiable ? warning('health-unknown', { why: whyUnverifiable }, { objects: [ref] }) : [],
        ),
      ];
    },
  };
}

function unhealthyWarnings(objects: ObjectHealth[], { hasChangeAlready }: { hasChangeAlready: boolean }): Diagnostic[] {
  return objects.flatMap(({ ref, health }) =>
    health.is === 'healthy'
      ? []
      : warning('unhealthy-before-run', { why: health.why, hasChangeAlready }, { objects: [ref] }),
  );
}
