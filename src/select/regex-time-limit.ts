import { setImmediate as nextEventLoopTurn } from 'node:timers/promises';
import { createContext, Script } from 'node:vm';
import { countWithNoun } from '../text/wording.ts';
import { RunError, systemErrorCode } from '../util/errors.ts';
import { worstCaseStepsOf } from './regex-cost.ts';

/** How long regular expressions may block the event loop. Ctrl-C has no effect while the event loop is blocked. */
const TIME_LIMIT_MS = 2000;
const PAUSE_AFTER_MS = 50;
/** This many backtracking steps take much less than a second, so they need no timeout. */
const MAX_STEPS_WITHOUT_TIMEOUT = 2e8;
const ITEMS_PER_WARM_UP = 500;
const CACHE_LIMITS = { entries: 10_000, valueLength: 1000 };

/** The time that regular expressions have taken in this turn of the event loop. */
let spentMs: number | undefined;
let timeoutsStarted = 0;
let timeoutRunner: { script: Script; context: { work?: () => unknown } } | undefined;

/** A user's regular expression ran for longer than the time limit. */
export class RegexTimeoutError extends RunError {}

/**
 * Adds a time limit to `runRegex`, a function that runs `regex` on a value and has no side effects. Each timeout
 * starts a thread, so a timeout is used only for values that could be slow, and the results for those are cached.
 * `description` is how the error message refers to the regular expression.
 */
export function withRegexTimeLimit<Result>(
  regex: RegExp,
  description: string,
  runRegex: (value: string) => Result,
): typeof runRegex {
  const worstCaseSteps = worstCaseStepsOf(regex);
  const cache = new Map<string, Result>();

  function runSlowValue(value: string): Result {
    const cachedResult = cache.get(value);
    if (cachedResult !== undefined) return cachedResult;
    const result = runWithTimeout(() => runAndCountTime(runRegex, value), TIME_LIMIT_MS);
    if (result === undefined) throw timeLimitError(description, value);
    if (cache.size === CACHE_LIMITS.entries) cache.clear();
    if (value.length <= CACHE_LIMITS.valueLength) cache.set(value, result);
    return result;
  }

  return (value) => {
    if (spentInThisTurn() >= TIME_LIMIT_MS) throw timeLimitError(description, value);
    const isAlwaysFast = worstCaseSteps(value.length) <= MAX_STEPS_WITHOUT_TIMEOUT;
    return isAlwaysFast ? runAndCountTime(runRegex, value) : runSlowValue(value);
  };
}

/**
 * Calls `visit` for each item, and pauses now and then so that signals are handled.
 *
 * One timeout for each item would be slow. So after an item has needed a timeout, `warmCache` runs the regular
 * expressions on the next few hundred items under one shared timeout, and `visit` then finds the results in the cache.
 * The timeout can stop `warmCache` at any point, so `warmCache` must have no side effects.
 */
export async function forEachWithRegexTimeLimit<Item>(
  items: Item[],
  warmCache: (item: Item) => void,
  visit: (item: Item) => void,
): Promise<void> {
  let lastWarmUp = { endIndex: 0, timeoutsStarted };
  for (let index = 0; index < items.length; index++) {
    while (needsPause()) await nextEventLoopTurn();
    if (index >= lastWarmUp.endIndex && timeoutsStarted > lastWarmUp.timeoutsStarted) {
      runWithTimeout(() => items.slice(index, index + ITEMS_PER_WARM_UP).map(warmCache), PAUSE_AFTER_MS);
      lastWarmUp = { endIndex: index + ITEMS_PER_WARM_UP, timeoutsStarted };
    }
    visit(items[index] as Item);
  }
}

/**
 * If regular expressions have run for a while, lets the event loop handle signals. The time limit then starts again.
 */
export async function pauseForSignals(): Promise<void> {
  while (needsPause()) await nextEventLoopTurn();
}

function needsPause(): boolean {
  return (spentMs ?? 0) > PAUSE_AFTER_MS;
}

function runAndCountTime<Result>(runRegex: (value: string) => Result, value: string): Result {
  const start = performance.now();
  const result = runRegex(value);
  spentMs = spentInThisTurn() + performance.now() - start;
  return result;
}

function spentInThisTurn(): number {
  if (spentMs === undefined) {
    setImmediate(() => {
      spentMs = undefined;
    });
  }
  spentMs ??= 0;
  return spentMs;
}

/**
 * Returns undefined if the time runs out. The timeout of `node:vm` is the only way to stop a regular expression that
 * is running. The script is a constant, so a user's pattern is never run as code.
 */
function runWithTimeout<Result>(work: () => Result, maxMs: number): Result | undefined {
  timeoutRunner ??= { script: new Script('work()'), context: createContext() };
  // During a cache warm-up, one timeout is already running for all of the items.
  if (timeoutRunner.context.work) return work();
  // `spentInThisTurn` may call setImmediate. Calling it before the timeout starts means that it cannot be stopped
  // halfway.
  const timeout = Math.max(1, Math.ceil(Math.min(maxMs, TIME_LIMIT_MS - spentInThisTurn())));
  timeoutRunner.context.work = work;
  timeoutsStarted++;
  try {
    return timeoutRunner.script.runInContext(timeoutRunner.context, { timeout });
  } catch (error) {
    if (systemErrorCode(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return undefined;
    throw error;
  } finally {
    timeoutRunner.context.work = undefined;
  }
}

/** The message gives only the length of the value, because the value may come from a Secret. */
function timeLimitError(description: string, value: string): RegexTimeoutError {
  return new RegexTimeoutError(
    `${description} ran longer than its limit of ${TIME_LIMIT_MS / 1000} seconds, on a value of ${countWithNoun(value.length, 'character')}`,
    'Simplify the regular expression so that it can match a text in only one way. For example, write (a+)+ as a+, and remove a leading .* or put ^ before it.',
  );
}
