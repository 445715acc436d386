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
 * Lets requests start one at a time, at even intervals. A retry goes to the front of the queue, because the longer it
 * waits, the more likely its object changes again. A request that was cancelled while it waited uses no interval.
 */
export function createRateLimiter(perSecond: number, clock: Clock, signal: AbortSignal): WaitForRateLimit {
  const queue: { isCancelled: () => boolean; release: () => void }[] = [];
  let nextStart = 0;
  let isReleasing = false;

  async function releaseQueue(): Promise<void> {
    isReleasing = true;
    for (let first = queue[0]; first; first = queue[0]) {
      const isCancelled = signal.aborted || first.isCancelled();
      const wait = nextStart - clock.now();
      if (wait > 0 && !isCancelled) {
        await clock.sleep(wait, signal);
        continue;
      }
      if (!isCancelled) nextStart = clock.now() + 1000 / perSecond;
      queue.shift()?.release();
    }
    isReleasing = false;
  }

  return (isRetry, isCancelled) =>
    new Promise((release) => {
      queue[isRetry ? 'unshift' : 'push']({ isCancelled, release });
      if (!isReleasing) releaseQueue();
    });
}
