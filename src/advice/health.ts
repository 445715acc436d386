import type { Notice } from '../errors.ts';
import { type Checkup, causeOf, isAmiss } from '../model/health.ts';
import { fullName, type ObjectRef } from '../model/object.ts';
import type { Outcome, Result } from '../model/verdict.ts';
import { counted } from '../wording.ts';

const MOST_NAMED = 20;

/** Names the objects that are unhealthy before a batched run. Those that have the change may show what it does. */
export async function healthAdvice(
  outcomes: Outcome[],
  check: (refs: ObjectRef[]) => Promise<Checkup[]>,
): Promise<Notice[]> {
  const amiss = async (wanted: Result) => {
    const checkups = await check(outcomes.flatMap(({ result, ref }) => (result === wanted ? ref : [])));
    return checkups.filter(({ health }) => isAmiss(health));
  };
  return [
    ...naming(await amiss('planned'), 'unhealthy before the change', 'One that stays so after it stops the run.'),
    ...naming(await amiss('unchanged'), 'not healthy, with the change made already'),
  ];
}

/** Names each object with its cause, after `2 objects are …`. */
export function naming(checkups: Checkup[], predicate: string, ...advice: string[]): Notice[] {
  if (checkups.length === 0) return [];
  const lines = checkups.slice(0, MOST_NAMED).map(({ ref, health }) => `${fullName(ref)}: ${causeOf(health)}`);
  if (checkups.length > MOST_NAMED) lines.push(`and ${checkups.length - MOST_NAMED} more`);
  const subject = counted(checkups.length, 'object is', 'objects are');
  return [{ message: `${subject} ${predicate}`, hints: [...lines, ...advice] }];
}
