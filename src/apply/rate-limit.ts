import { setTimeout as sleep } from 'node:timers/promises';
import type { WaitForRateLimit } from '../cluster/client.ts';

export interface Clock {
  now: () => number;
  /** Ends early, with no error, when the signal aborts. */
  sleep: (ms: number, signal: AbortSignal) => Promise<void>;
}

export const systemClock: Clock = {
  now: () => performance.now(),
  sleep: (ms, signal) => sleep(ms, undefined, { signal }).catch(() => {}),
};

/**
 * Lets requests through one at a time, evenly spaced. A retry goes first, before what it has just read is stale
 * again, and a request that will not be sent after all costs no time.
 */
export function pace(perSecond: number, clock: Clock, signal: AbortSignal): WaitForRateLimit {
  const waiting: { isMoot: () => boolean; release: () => void }[] = [];
  let nextTurn = 0;
  let serving = false;

  async function serve(): Promise<void> {
    serving = true;
    for (let first = waiting[0]; first; first = waiting[0]) {
      const isMoot = signal.aborted || first.isMoot();
      const wait = nextTurn - clock.now();
      if (wait > 0 && !isMoot) {
        await clock.sleep(wait, signal);
        continue;
      }
      if (!isMoot) nextTurn = clock.now() + 1000 / perSecond;
      waiting.shift()?.release();
    }
    serving = false;
  }

  return (isRetry, isMoot) =>
    new Promise((release) => {
      waiting[isRetry ? 'unshift' : 'push']({ isMoot, release });
      if (!serving) serve();
    });
}
