import { setTimeout as sleep } from 'node:timers/promises';

/** Returns a function that lets its callers through one at a time, evenly spaced, or all at once after a signal. */
export function pace(perSecond: number, signal: AbortSignal): () => Promise<void> {
  const interval = 1000 / perSecond;
  let nextTurn = 0;
  return async () => {
    const now = performance.now();
    const turn = Math.max(now, nextTurn);
    nextTurn = turn + interval;
    if (turn > now) await sleep(turn - now, undefined, { signal }).catch(() => {});
  };
}
