import type { Checkup } from '../model/health.ts';
import type { ObjectRef } from '../model/object.ts';
import { unlessInterrupted } from '../signals.ts';
import type { Clock } from './pace.ts';

const FIRST_INTERVAL_MS = 500;
const LONGEST_INTERVAL_MS = 5000;

export interface Vigil {
  check: (refs: ObjectRef[]) => Promise<Checkup[]>;
  timeoutMs: number;
  clock: Clock;
  signal: AbortSignal;
  /** Called before each sleep. */
  onUnready: (unready: Checkup[]) => void;
}

/**
 * Polls until none is unready, one is broken or the time is up, and returns the last that was seen of each. After a
 * signal it returns nothing. It does not watch, as that would need a further permission.
 */
export async function awaitHealth(refs: ObjectRef[], vigil: Vigil): Promise<Checkup[] | undefined> {
  const { check, clock, signal } = vigil;
  const deadline = clock.now() + vigil.timeoutMs;
  const settled: Checkup[] = [];
  let left = refs;
  for (let interval = FIRST_INTERVAL_MS; !signal.aborted; interval = Math.min(interval * 1.5, LONGEST_INTERVAL_MS)) {
    const checkups = await unlessInterrupted(check(left), signal);
    if (!checkups) break;
    const unready: Checkup[] = [];
    for (const checkup of checkups) (checkup.health.is === 'unready' ? unready : settled).push(checkup);
    // The rest of the batch has not had its time, and so is not to blame.
    if (checkups.some(({ health }) => health.is === 'broken')) return settled;
    const timeLeft = deadline - clock.now();
    if (unready.length === 0 || timeLeft <= 0) return [...settled, ...unready];
    vigil.onUnready(unready);
    left = unready.map(({ ref }) => ref);
    await clock.sleep(Math.min(interval, timeLeft), signal);
  }
  return undefined;
}
