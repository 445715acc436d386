import { expect, test } from 'vitest';
import { BatchRunner } from '../../src/apply/batches.ts';
import { WriteScheduler } from '../../src/apply/write-scheduler.ts';

const refOf = (name) => ({ apiVersion: 'v1', kind: 'Pod', name, context: name === name.toUpperCase() ? 'up' : 'low' });
const unready = { is: 'unready', cause: 'starting' };

/** Each letter is an object, and its case is its context. `healthAt` gives nothing for a healthy one. */
async function roll(names, { healthAt = () => {}, fails = '', earlier = '', size = 2, podProblem } = {}) {
  const schedule = new WriteScheduler({ concurrency: 8 });
  let now = 0;
  const clock = {
    now: () => now,
    sleep: async (ms) => {
      now += ms;
    },
  };
  const polls = [];
  async function check(edited) {
    const refs = edited.map(({ ref }) => ref);
    polls.push(refs.map(({ name }) => name).join(''));
    return Promise.all(
      refs.map(async (ref) => ({ ref, health: (await healthAt(ref.name, now, schedule)) ?? { is: 'healthy' } })),
    );
  }
  const lines = [];
  const options = {
    size,
    timeoutMs: 300_000,
    check,
    clock,
    findPodProblem: async () => podProblem,
    earlier: [...earlier].map((name) => ({ ref: refOf(name), changes: [] })),
    onWait: (line) => lines.push(line),
  };
  const batches = new BatchRunner(schedule, options);
  const writtenAt = {};
  const work = {
    async write({ outcome: { ref } }) {
      writtenAt[ref.name] = now;
      return { ref, changes: [], result: fails.includes(ref.name) ? 'failed' : 'changed' };
    },
    skip: ({ outcome: { ref } }, reason) => ({ ref, result: 'skipped', reason }),
  };
  const outcomes = [];
  const tasks = [...names].map((name) => ({ outcome: { ref: refOf(name) } }));
  for await (const outcome of batches.run(tasks, (batch) => schedule.run(batch, work))) outcomes.push(outcome);
  const results = outcomes.map(({ result }) => result[0]).join('');
  return { lines, results, outcomes, polls, writtenAt, now, batches, ...batches.findings };
}

test('batches end with their context, and the last is waited for too', async () => {
  expect(await roll('abcDE')).toMatchObject({ results: 'ccccc', polls: ['ab', 'c', 'DE'], problems: [] });
});

test('the next batch starts when the slowest is healthy, and only that one is polled again', async () => {
  const run = await roll('abc', { healthAt: (name, now) => (name === 'b' && now < 1000 ? unready : undefined) });
  expect(run).toMatchObject({ polls: ['ab', 'b', 'b', 'c'], writtenAt: { a: 0, b: 0, c: 1250 } });
});

test('at the timeout the object is named and stays changed, after few polls', async () => {
  const run = await roll('abc', { healthAt: (name) => (name === 'b' ? unready : undefined) });
  expect(run).toMatchObject({ results: 'ccs', now: 300_000 });
  expect(run.problems[0].hints).toEqual(['pod/b (context low): after 300s, starting']);
  expect(run.outcomes[1].reason).toBe('it is not healthy: after 300s, starting');
  expect(run.polls.length).toBeLessThan(70);
});

test('a broken object ends the wait at once, and alone is blamed', async () => {
  const run = await roll('abc', { healthAt: (name) => (name === 'a' ? { is: 'broken', cause: 'dead' } : unready) });
  expect(run).toMatchObject({ results: 'ccs', now: 0, problems: [{ hints: ['pod/a (context low): dead'] }] });
});

test('a failed patch stops the run', async () => {
  expect((await roll('abc', { fails: 'a' })).results).toBe('fcs');
});

test('an exempt object is noted, and holds nothing up', async () => {
  const run = await roll('ab', { size: 1, healthAt: () => ({ is: 'exempt', cause: 'it is paused' }) });
  expect(run).toMatchObject({
    results: 'cc',
    problems: [],
    warnings: [{ message: expect.stringMatching(/^2 objects/) }],
  });
});

test('a stop ends a wait whose read never returns', async () => {
  const run = await roll('abc', { healthAt: (_name, _now, schedule) => new Promise(() => schedule.stop('signal')) });
  expect(run).toMatchObject({ results: 'ccs', problems: [] });
});

test("an earlier step's unhealthy object holds up the first write", async () => {
  const run = await roll('bc', { earlier: 'a', healthAt: () => unready });
  expect([run.results, run.batches.isHeldByEarlier]).toEqual(['ss', true]);
});

test('a line says "waiting for" only if the run waits, and names only what it waits for', async () => {
  const healthAt = (name, now) => {
    if (name === 'b') return now < 2000 ? unready : undefined;
    return name === 'd' ? { is: 'unknown', cause: 'no status' } : undefined;
  };
  expect((await roll('abcd', { healthAt })).lines).toEqual([
    'Batch 1 of 2: waiting for pod/b (context low)',
    'Batch 2 of 2: healthy: pod/c (context low); health not known: pod/d (context low)',
  ]);
});

test("a stopped batch adds its pods' problem", async () => {
  const run = await roll('a', { healthAt: () => unready, podProblem: 'pod a-1: CrashLoopBackOff' });
  expect(run.outcomes[0].reason).toBe('it is not healthy: after 300s, starting; pod a-1: CrashLoopBackOff');
});
