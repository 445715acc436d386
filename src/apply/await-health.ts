import type { EditedObject, ObjectHealth } from '../model/health/health.ts';
import { unlessInterrupted } from '../util/signals.ts';
import type { Clock } from './rate-limit.ts';

const FIRST_INTERVAL_MS = 500;
const LONGEST_INTERVAL_MS = 5000;

export interface WaitOptions {
  check: (edited: EditedObject[]) => Promise<ObjectHealth[]>;
  timeoutMs: number;
  clock: Clock;
  signal: AbortSignal;
  /** Called before each sleep. */
  onUnready: (unready: ObjectHealth[]) => void;
}

/**
 * Polls until none is unready, one is broken or the time is up, and returns the last that was seen of each. After a
 * signal it returns nothing. It does not watch, as that would need a further permission.
 */
export async function awaitHealth(edited: EditedObject[], options: WaitOptions): Promise<ObjectHealth[] | undefined> {
  const { check, clock, signal } = options;
  const deadline = clock.now() + options.timeoutMs;
  const settled: ObjectHealth[] = [];
  let left = edited;
  for (let interval = FIRST_INTERVAL_MS; !signal.aborted; interval = Math.min(interval * 1.5, LONGEST_INTERVAL_MS)) {
    const checkups = await unlessInterrupted(check(left), signal);
    if (!checkups) break;
    const unready: ObjectHealth[] = [];
    for (const checkup of checkups) (checkup.health.is === 'unready' ? unready : settled).push(checkup);
    // The rest of the batch has not had its time, and so is not to blame.
    if (checkups.some(({ health }) => health.is === 'broken')) return settled;
    const timeLeft = deadline - clock.now();
    if (unready.length === 0 || timeLeft <= 0) return [...settled, ...unready];
    options.onUnready(unready);
    const unreadyRefs = new Set(unready.map(({ ref }) => ref));
    left = left.filter(({ ref }) => unreadyRefs.has(ref));
    await clock.sleep(Math.min(interval, timeLeft), signal);
  }
  return undefined;
}
