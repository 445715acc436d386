import { setImmediate as nextTurn } from 'node:timers/promises';
import { createContext, Script } from 'node:vm';
import { countWithNoun } from '../text/wording.ts';
import { RunError, systemErrorCode } from '../util/errors.ts';
import { worstCaseOf } from './regex-cost.ts';

/** How long regular expressions may keep the event loop, and so every signal, waiting. */
const LIMIT_MS = 2000;
const PAUSE_AFTER_MS = 50;
/** Well under a second. */
const HARMLESS_STEPS = 2e8;
const REHEARSAL_ITEMS = 500;
const MEMO = { entries: 10_000, valueLength: 1000 };

/** The time that regular expressions have taken in this turn of the event loop. */
let spentMs: number | undefined;
let watches = 0;
let watchdog: { script: Script; context: { work?: () => unknown } } | undefined;

export class SlowRegex extends RunError {}

/**
 * Puts a time limit on `use`, which runs `regex` over a value and has no other effect. A watchdog costs a thread for
 * each call, so it is kept for the values that could be slow, and their results are remembered.
 */
export function guarded<Result>(regex: RegExp, name: string, use: (value: string) => Result): typeof use {
  const worstCase = worstCaseOf(regex);
  const memo = new Map<string, Result>();

  function watched(value: string): Result {
    const known = memo.get(value);
    if (known !== undefined) return known;
    const result = withTimeout(() => timed(use, value), LIMIT_MS);
    if (result === undefined) throw tooSlow(name, value);
    if (memo.size === MEMO.entries) memo.clear();
    if (value.length <= MEMO.valueLength) memo.set(value, result);
    return result;
  }

  return (value) => {
    if (spentInThisTurn() >= LIMIT_MS) throw tooSlow(name, value);
    return worstCase(value.length) <= HARMLESS_STEPS ? timed(use, value) : watched(value);
  };
}

/**
 * Visits a long list, pausing for signals. Once values have needed a watchdog, it runs `rehearse` on the next few
 * hundred items under a single one, so that `visit` finds their results remembered. A rehearsal may be cut off
 * anywhere, so it must have no effects.
 */
export async function forEachInTime<Item>(
  items: Item[],
  rehearse: (item: Item) => void,
  visit: (item: Item) => void,
): Promise<void> {
  let rehearsed = { items: 0, watches };
  for (let index = 0; index < items.length; index++) {
    while (needsPause()) await nextTurn();
    if (index >= rehearsed.items && watches > rehearsed.watches) {
      withTimeout(() => items.slice(index, index + REHEARSAL_ITEMS).map(rehearse), PAUSE_AFTER_MS);
      rehearsed = { items: index + REHEARSAL_ITEMS, watches };
    }
    visit(items[index] as Item);
  }
}

/** Lets signals in, and renews the time limit, if regular expressions have been busy. */
export async function pauseForSignals(): Promise<void> {
  while (needsPause()) await nextTurn();
}

function needsPause(): boolean {
  return (spentMs ?? 0) > PAUSE_AFTER_MS;
}

function timed<Result>(use: (value: string) => Result, value: string): Result {
  const start = performance.now();
  const result = use(value);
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

/** `vm` is the only way to stop a running match. The script is a constant, and the pattern stays data. */
function withTimeout<Result>(work: () => Result, ms: number): Result | undefined {
  watchdog ??= { script: new Script('work()'), context: createContext() };
  // A rehearsal is watched as a whole.
  if (watchdog.context.work) return work();
  // Asked first, so that the timeout cannot strike inside setImmediate.
  const timeout = Math.max(1, Math.ceil(Math.min(ms, LIMIT_MS - spentInThisTurn())));
  watchdog.context.work = work;
  watches++;
  try {
    return watchdog.script.runInContext(watchdog.context, { timeout });
  } catch (error) {
    if (systemErrorCode(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return undefined;
    throw error;
  } finally {
    watchdog.context.work = undefined;
  }
}

/** The value is not quoted, as it may be a Secret's. */
function tooSlow(name: string, value: string): SlowRegex {
  return new SlowRegex(
    `${name} passed its limit of ${LIMIT_MS / 1000} seconds, on a value of ${countWithNoun(value.length, 'character')}`,
    'Let it match a text in only one way: write (a+)+ as a+, and leave out a leading .* or anchor it with ^.',
  );
}
