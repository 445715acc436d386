import { setMaxListeners } from 'node:events';
import pLimit from 'p-limit';
import type { WaitForRateLimit } from '../cluster/client.ts';
import { type Clock, pace, systemClock } from './rate-limit.ts';

export interface Timing {
  /** Tasks under way at once. */
  concurrency: number;
  /** The most requests in a second, of those that ask for their turn. */
  perSecond?: number;
  clock?: Clock;
}

export interface Work<Task, Result> {
  write: (task: Task) => Promise<Result>;
  /** The result of a task that was not started, as the schedule had stopped. */
  skip: (task: Task, why: string) => Result;
  /** Tasks with the same key are written one at a time. */
  keyOf?: (task: Task) => unknown;
  /** The key of earlier tasks that have to end before this one starts. */
  waitsFor?: (task: Task) => unknown;
}

/** When writes start. It can be stopped, and a write that has started is always awaited. */
export class WriteScheduler {
  /** Spaces requests evenly, where there is a rate. */
  readonly turn?: WaitForRateLimit;
  readonly #stop = new AbortController();
  readonly #concurrency: number;

  constructor({ concurrency, perSecond, clock = systemClock }: Timing) {
    this.#concurrency = concurrency;
    // Every request that waits listens.
    setMaxListeners(0, this.signal);
    this.turn = perSecond === undefined ? undefined : pace(perSecond, clock, this.signal);
  }

  /** Aborts at the stop, so that a write under way tries nothing further. */
  get signal(): AbortSignal {
    return this.#stop.signal;
  }

  /** Starts nothing more. The first reason stands. */
  stop(why: string): void {
    this.#stop.abort(why);
  }

  stopOn(signal: AbortSignal, why: string): void {
    if (signal.aborted) this.stop(why);
    signal.addEventListener('abort', () => this.stop(why));
  }

  /** Writes the tasks concurrently, and yields their results in the order given. */
  async *run<Task, Result>(
    tasks: Task[],
    { write, skip, keyOf, waitsFor }: Work<Task, Result>,
  ): AsyncGenerator<Result> {
    const limit = pLimit(this.#concurrency);
    const start = async (task: Task) => (this.signal.aborted ? skip(task, this.signal.reason) : write(task));
    const lastOfKey = new Map<unknown, Promise<Result>>();
    const results = tasks.map((task) => {
      const key = keyOf ? keyOf(task) : task;
      const earlier = [key, waitsFor?.(task)].flatMap((one) => lastOfKey.get(one) ?? []);
      const result = earlier.length > 0 ? Promise.all(earlier).then(() => limit(start, task)) : limit(start, task);
      lastOfKey.set(key, result);
      return result;
    });
    for (const result of results) yield await result;
  }
}
