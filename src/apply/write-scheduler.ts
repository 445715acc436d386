import { setMaxListeners } from 'node:events';
import pLimit from 'p-limit';
import type { WaitForRateLimit } from '../cluster/client.ts';
import type { Reason } from '../model/diagnostics/diagnostic.ts';
import { type Clock, createRateLimiter, systemClock } from './rate-limit.ts';

export interface SchedulerOptions {
  /** How many tasks may run at the same time. */
  concurrency: number;
  /** The value of `--qps`. It applies to the requests that call `waitForRateLimit`. */
  perSecond?: number;
  clock?: Clock;
}

export interface TaskHandlers<Task, Result> {
  write: (task: Task) => Promise<Result>;
  /** Gives the result of a task that was not started, because the scheduler had been stopped. */
  skip: (task: Task, why: Reason) => Result;
  /** Tasks with the same key run one after another. */
  keyOf?: (task: Task) => unknown;
  /** The key of the earlier tasks that must end before this task starts. */
  waitsFor?: (task: Task) => unknown;
}

/** Decides when each write starts. After a stop it starts no more writes, but it waits for those that have started. */
export class WriteScheduler {
  /** Absent if there is no `--qps`. */
  readonly waitForRateLimit?: WaitForRateLimit;
  readonly #stop = new AbortController();
  readonly #concurrency: number;

  constructor({ concurrency, perSecond, clock = systemClock }: SchedulerOptions) {
    this.#concurrency = concurrency;
    // Every waiting request adds a listener, and Node would warn of a leak after ten.
    setMaxListeners(0, this.signal);
    this.waitForRateLimit = perSecond === undefined ? undefined : createRateLimiter(perSecond, clock, this.signal);
  }

  /** Aborts when the scheduler is stopped, so that a running write does not retry. Its `reason` is the stop's `Reason`. */
  get signal(): AbortSignal {
    return this.#stop.signal;
  }

  /** Only the first call has an effect. */
  stop(why: Reason): void {
    this.#stop.abort(why);
  }

  stopOn(signal: AbortSignal, why: Reason): void {
    if (signal.aborted) this.stop(why);
    signal.addEventListener('abort', () => this.stop(why));
  }

  /** Runs the tasks concurrently, and yields their results in the order of the tasks. */
  async *run<Task, Result>(
    tasks: Task[],
    { write, skip, keyOf, waitsFor }: TaskHandlers<Task, Result>,
  ): AsyncGenerator<Result> {
    const limit = pLimit(this.#concurrency);
    const start = async (task: Task) => (this.signal.aborted ? skip(task, this.signal.reason) : write(task));
    const lastResultByKey = new Map<unknown, Promise<Result>>();
    const results = tasks.map((task) => {
      const key = keyOf ? keyOf(task) : task;
      const earlier = [key, waitsFor?.(task)].flatMap((earlierKey) => lastResultByKey.get(earlierKey) ?? []);
      const result = earlier.length > 0 ? Promise.all(earlier).then(() => limit(start, task)) : limit(start, task);
      lastResultByKey.set(key, result);
      return result;
    });
    for (const result of results) yield await result;
  }
}
