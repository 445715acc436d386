import type { EditedObject, ObjectHealth } from '../model/health/health.ts';
import { unlessInterrupted } from '../util/signals.ts';
import type { Clock } from './rate-limit.ts';

const FIRST_INTERVAL_MS = 500;
const LONGEST_INTERVAL_MS = 5000;
const INTERVAL_GROWTH = 1.5;

export interface HealthWaitOptions {
  checkHealth: (objects: EditedObject[]) => Promise<ObjectHealth[]>;
  timeoutMs: number;
  clock: Clock;
  signal: AbortSignal;
  /** Is called before each pause between polls, with the objects that are not ready yet. */
  onUnready: (unready: ObjectHealth[]) => void;
}

/**
 * Polls until all objects are ready, one is broken, or the timeout passes. Returns the last known health of the
 * objects, or nothing if the signal aborts. It polls because a watch would need the `watch` permission too.
 */
export async function awaitHealth(
  objects: EditedObject[],
  { checkHealth, timeoutMs, clock, signal, onUnready }: HealthWaitOptions,
): Promise<ObjectHealth[] | undefined> {
  const deadline = clock.now() + timeoutMs;
  const finished: ObjectHealth[] = [];
  let remaining = objects;
  let intervalMs = FIRST_INTERVAL_MS;
  while (!signal.aborted) {
    const results = await unlessInterrupted(checkHealth(remaining), signal);
    if (!results) break;
    const unready: ObjectHealth[] = [];
    for (const result of results) (result.health.is === 'unready' ? unready : finished).push(result);
    // A broken object ends the wait early. Unready objects are not reported then, because they might still recover.
    if (results.some(({ health }) => health.is === 'broken')) return finished;
    const timeLeftMs = deadline - clock.now();
    if (unready.length === 0 || timeLeftMs <= 0) return [...finished, ...unready];

    onUnready(unready);
    const unreadyRefs = new Set(unready.map(({ ref }) => ref));
    remaining = remaining.filter(({ ref }) => unreadyRefs.has(ref));
    await clock.sleep(Math.min(intervalMs, timeLeftMs), signal);
    intervalMs = Math.min(intervalMs * INTERVAL_GROWTH, LONGEST_INTERVAL_MS);
  }
  return undefined;
}
