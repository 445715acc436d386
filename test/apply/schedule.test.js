import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Schedule } from '../../src/apply/schedule.ts';

/** A writer whose writes end only when the test says so. */
function stage(tasks, timing, keyOf) {
  const schedule = new Schedule(timing);
  const ends = new Map();
  const results = [];
  const work = {
    write: (task) => new Promise((resolve) => ends.set(task, () => resolve(`wrote ${task}`))),
    skip: (task, why) => `skipped ${task}: ${why}`,
    keyOf,
  };
  const done = (async () => {
    for await (const result of schedule.run(tasks, work)) results.push(result);
    return results;
  })();
  async function end(...ended) {
    await nextTurn();
    for (const task of ended) ends.get(task)();
    await nextTurn();
    return [...ends.keys()].join('');
  }
  return { schedule, end, done };
}

test('it keeps to the concurrency, and yields in the order given', async () => {
  const { end, done } = stage([...'abc'], { concurrency: 2 });
  expect([await end(), await end('b'), await end('c', 'a')]).toEqual(['ab', 'abc', 'abc']);
  expect(await done).toEqual(['wrote a', 'wrote b', 'wrote c']);
});

test('tasks with one key take turns, and hold up no other', async () => {
  const { end } = stage([...'aAb'], { concurrency: 3 }, (task) => task.toLowerCase());
  expect([await end(), await end('a')]).toEqual(['ab', 'abA']);
});

test('a stop awaits what has started, and gives its first reason for the rest', async () => {
  const { schedule, end, done } = stage([...'abc'], { concurrency: 1 });
  await end();
  schedule.stop('enough');
  schedule.stop('later');
  await end('a');
  expect(schedule.state).toEqual({ is: 'stopped', why: 'enough' });
  expect(await done).toEqual(['wrote a', 'skipped b: enough', 'skipped c: enough']);
});

test('a pause starts nothing, says why, and then goes on', async () => {
  const { schedule, end } = stage([...'ab'], { concurrency: 1 });
  let resume;
  const held = new Promise((resolve) => {
    resume = resolve;
  });
  await end();
  schedule.pause('a rollout', () => held);
  expect([await end('a'), schedule.state]).toEqual(['a', { is: 'paused', why: 'a rollout' }]);
  resume();
  expect([await end(), schedule.state]).toEqual(['ab', { is: 'running' }]);
});

test('a stop ends a pause', async () => {
  const { schedule, end, done } = stage([...'ab'], { concurrency: 1 });
  await end();
  schedule.pause('a rollout', (signal) => new Promise((resolve) => signal.addEventListener('abort', resolve)));
  await end('a');
  schedule.stop('a signal');
  expect(await done).toEqual(['wrote a', 'skipped b: a signal']);
});

test('at a rate, turns are evenly spaced, a retry goes first, and a moot one costs no time', async () => {
  let now = 0;
  const clock = {
    now: () => now,
    async sleep(ms) {
      await nextTurn();
      now += ms;
    },
  };
  const { turn } = new Schedule({ concurrency: 1, perSecond: 4, clock });
  const asks = [['a'], ['b'], ['moot', false, true], ['c'], ['retry', true]];
  const turns = await Promise.all(
    asks.map(([name, isRetry = false, isMoot = false]) => turn(isRetry, () => isMoot).then(() => [name, now])),
  );
  expect(Object.fromEntries(turns)).toEqual({ a: 0, retry: 250, b: 500, moot: 500, c: 750 });
});
