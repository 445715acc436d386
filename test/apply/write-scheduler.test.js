import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { WriteScheduler } from '../../src/apply/write-scheduler.ts';

/** A writer whose writes end only when the test says so. */
function startTasks(tasks, timing, keyOf, waitsFor) {
  const scheduler = new WriteScheduler(timing);
  const ends = new Map();
  const results = [];
  const work = {
    write: (task) => new Promise((resolve) => ends.set(task, () => resolve(`wrote ${task}`))),
    skip: (task, why) => `skipped ${task}: ${why}`,
    keyOf,
    waitsFor,
  };
  const done = (async () => {
    for await (const result of scheduler.run(tasks, work)) results.push(result);
    return results;
  })();
  async function end(...ended) {
    await nextTurn();
    for (const task of ended) ends.get(task)();
    await nextTurn();
    return [...ends.keys()].join('');
  }
  return { scheduler, end, done };
}

test('it keeps to the concurrency, and yields in the order given', async () => {
  const { end, done } = startTasks([...'abc'], { concurrency: 2 });
  expect([await end(), await end('b'), await end('c', 'a')]).toEqual(['ab', 'abc', 'abc']);
  expect(await done).toEqual(['wrote a', 'wrote b', 'wrote c']);
});

test('tasks with the same key run one after another, and do not delay other tasks', async () => {
  const { end } = startTasks([...'aAb'], { concurrency: 3 }, (task) => task.toLowerCase());
  expect([await end(), await end('a')]).toEqual(['ab', 'abA']);
});

test('a task starts only after the task that it waits for', async () => {
  const { end } = startTasks([...'abc'], { concurrency: 3 }, undefined, (task) => (task === 'b' ? 'a' : undefined));
  expect([await end(), await end('a')]).toEqual(['ac', 'acb']);
});

test('a stop awaits what has started, and gives its first reason for the rest', async () => {
  const { scheduler, end, done } = startTasks([...'abc'], { concurrency: 1 });
  await end();
  scheduler.stop('enough');
  scheduler.stop('later');
  await end('a');
  expect(await done).toEqual(['wrote a', 'skipped b: enough', 'skipped c: enough']);
});

test('at a rate, requests are evenly spaced, a retry goes first, and a cancelled request uses no time', async () => {
  let now = 0;
  const clock = {
    now: () => now,
    async sleep(ms) {
      await nextTurn();
      now += ms;
    },
  };
  const { waitForRateLimit } = new WriteScheduler({ concurrency: 1, perSecond: 4, clock });
  const asks = [['a'], ['b'], ['cancelled', false, true], ['c'], ['retry', true]];
  const turns = await Promise.all(
    asks.map(([name, isRetry = false, isCancelled = false]) =>
      waitForRateLimit(isRetry, () => isCancelled).then(() => [name, now]),
    ),
  );
  expect(Object.fromEntries(turns)).toEqual({ a: 0, retry: 250, b: 500, cancelled: 500, c: 750 });
});
