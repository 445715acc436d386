import type { Outcome, Result } from '../model/decision.ts';
import { type EditedObject, healthCause, isUnhealthy, type ObjectHealth } from '../model/health/health.ts';
import { fullName } from '../model/object.ts';
import { countWithNoun, listFirstFew } from '../text/wording.ts';
import type { Notice } from '../util/errors.ts';
import { groupBy } from '../util/group-by.ts';

export const MOST_NAMED = 20;

/** The warnings before a batched run: which objects are unhealthy already, and whose health it will not be able to tell. */
export async function healthAdvice(
  outcomes: Outcome[],
  check: (edited: EditedObject[]) => Promise<ObjectHealth[]>,
  { hasWaitFor }: { hasWaitFor: boolean },
): Promise<Notice[]> {
  const checkThose = (wanted: Result) => check(outcomes.filter(({ result }) => result === wanted));
  const planned = await checkThose('planned');
  const unchanged = await checkThose('unchanged');
  // The filter of --wait-for describes an object after the change, so it is normal for it to be false now.
  const unhealthy = planned.filter(hasWaitFor ? ({ health }) => health.is === 'broken' : isUnhealthy);
  return [
    ...naming(unhealthy, 'unhealthy before the change', 'One that stays so after it stops the run.'),
    ...naming(unchanged.filter(isUnhealthy), 'not healthy, with the change made already'),
    ...warnOfUnverifiable(planned.filter(({ whyUnverifiable }) => whyUnverifiable)),
  ];
}

function warnOfUnverifiable(checkups: ObjectHealth[]): Notice[] {
  if (checkups.length === 0) return [];
  const lines = [...groupBy(checkups, ({ whyUnverifiable }) => whyUnverifiable)].map(([why, group]) => {
    const names = group.map(({ ref }) => fullName(ref));
    return `${listFirstFew(names, 3)}: ${why}`;
  });
  return [
    {
      message: `--batch cannot know the health of ${countWithNoun(checkups.length, 'object')} after the change`,
      hints: [
        ...lines,
        'The run goes on at once, unless a status shows a problem. To say what healthy means, add --wait-for FILTER.',
      ],
    },
  ];
}

/** Names each object with its cause, after `2 objects are …`. */
export function naming(checkups: ObjectHealth[], predicate: string, ...advice: string[]): Notice[] {
  if (checkups.length === 0) return [];
  const lines = checkups.slice(0, MOST_NAMED).map(({ ref, health }) => `${fullName(ref)}: ${healthCause(health)}`);
  if (checkups.length > MOST_NAMED) lines.push(`and ${checkups.length - MOST_NAMED} more`);
  const candidate = countWithNoun(checkups.length, 'object is', 'objects are');
  return [{ message: `${candidate} ${predicate}`, hints: [...lines, ...advice] }];
}
