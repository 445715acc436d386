import { expect, test } from 'vitest';
import { BatchRunner } from '../../src/apply/batches.ts';
import { WriteScheduler } from '../../src/apply/write-scheduler.ts';
import { reason } from '../../src/model/diagnostics/diagnostic.ts';
import { describeBatchEvent } from '../../src/report/batch-progress.ts';
import { reasonText } from '../../src/report/diagnostics.ts';

const unready = { is: 'unready', why: { is: 'job-not-started' } };
const broken = { is: 'broken', why: { is: 'progress-deadline-exceeded' } };

function refFor(name) {
  return { apiVersion: 'v1', kind: 'Pod', name, context: name === name.toUpperCase() ? 'upper' : 'lower' };
}

/**
 * Runs batches with a fake clock. Each letter of `names` is one object, and upper-case letters are in a second context.
 * An object is healthy when `healthAt` returns nothing. `initials` has the first letter of each result.
 */
async function runBatches(names, { healthAt = () => {}, failing = '', earlier = '', size = 2, failingPod } = {}) {
  const scheduler = new WriteScheduler({ concurrency: 8 });
  let now = 0;
  const polls = [];
  const progressLines = [];
  const runner = new BatchRunner(scheduler, {
    size,
    timeoutMs: 300_000,
    earlier: [...earlier].map((name) => ({ ref: refFor(name), changes: [] })),
    clock: {
      now: () => now,
      sleep: async (ms) => {
        now += ms;
      },
    },
    checkHealth(objects) {
      polls.push(objects.map(({ ref }) => ref.name).join(''));
      const check = async ({ ref }) => ({
        ref,
        health: (await healthAt(ref.name, now, scheduler)) ?? { is: 'healthy' },
      });
      return Promise.all(objects.map(check));
    },
    findFailingPod: async () => failingPod,
    onProgress: (event) => progressLines.push(describeBatchEvent(event)),
  });

  const writtenAt = {};
  const writer = {
    async write({ preview, edit }) {
      const { name } = preview.ref;
      writtenAt[name] = now;
      return { result: { ...preview, result: failing.includes(name) ? 'failed' : 'changed' }, edit };
    },
    skip: ({ preview, edit }, why) => ({ result: { ...preview, result: 'skipped', reason: why }, edit }),
  };
  const items = [...names].map((name) => ({ preview: { ref: refFor(name), changes: [] }, edit: { patchDetails: {} } }));
  const results = [];
  for await (const result of runner.run(items, (batch) => scheduler.run(batch, writer))) results.push(result);
  const initials = results.map(({ result }) => result[0]).join('');
  const { diagnostics, isBlockedByEarlierStep } = runner;
  return { progressLines, initials, results, polls, writtenAt, now, diagnostics, isBlockedByEarlierStep };
}

test('a new context starts a new batch, and the last batch is checked too', async () => {
  expect(await runBatches('abcDE')).toMatchObject({ initials: 'ccccc', polls: ['ab', 'c', 'DE'], diagnostics: [] });
});

test('the next batch starts when the slowest object is healthy, and only that object is polled again', async () => {
  const run = await runBatches('abc', { healthAt: (name, now) => (name === 'b' && now < 1000 ? unready : undefined) });
  expect(run).toMatchObject({ polls: ['ab', 'b', 'b', 'c'], writtenAt: { a: 0, b: 0, c: 1250 } });
});

test('an object that is not ready at the timeout stays changed, and stops the run', async () => {
  const run = await runBatches('abc', { healthAt: (name) => (name === 'b' ? unready : undefined) });
  expect(run).toMatchObject({ initials: 'ccs', now: 300_000 });
  expect(run.diagnostics).toMatchObject([
    { code: 'batch-unhealthy', severity: 'error', objects: [{ name: 'b' }], details: { timeoutSeconds: 300 } },
  ]);
  expect(reasonText(run.results[1].reason)).toBe('it is not healthy: after 300s, it has not started');
  expect(reasonText(run.results[2].reason)).toBe('not reached, because batch 1 is not healthy');
  expect(run.polls.length).toBeLessThan(70);
});

test('a broken object ends the wait immediately, and is the only object reported', async () => {
  const run = await runBatches('abc', { healthAt: (name) => (name === 'a' ? broken : unready) });
  expect(run).toMatchObject({ initials: 'ccs', now: 0, diagnostics: [{ objects: [{ name: 'a' }] }] });
});

test('a failed patch stops the run', async () => {
  const run = await runBatches('abc', { failing: 'a' });
  expect(run.initials).toBe('fcs');
  expect(run.results[2].reason).toEqual({ code: 'batch-not-reached', details: { stoppedAt: 1, why: 'patch-failed' } });
});

test('a paused object gets a warning, and the run continues', async () => {
  const run = await runBatches('ab', { size: 1, healthAt: () => ({ is: 'exempt', why: { is: 'paused' } }) });
  const warning = { code: 'health-not-checked', severity: 'warning' };
  expect(run).toMatchObject({ initials: 'cc', diagnostics: [warning, warning] });
});

test('an interruption ends the wait, even if a read never returns', async () => {
  const healthAt = (_name, _now, scheduler) => new Promise(() => scheduler.stop(reason('interrupted', {})));
  expect(await runBatches('abc', { healthAt })).toMatchObject({ initials: 'ccs', diagnostics: [] });
});

test('nothing is written while an object of an earlier step is unhealthy', async () => {
  expect(await runBatches('bc', { earlier: 'a', healthAt: () => unready })).toMatchObject({
    initials: 'ss',
    isBlockedByEarlierStep: true,
    diagnostics: [{ details: { isFromEarlierStep: true } }],
  });
});

test('a progress line says "waiting for" only if the run waits, and names only the unready objects', async () => {
  const healthAt = (name, now) => {
    if (name === 'b') return now < 2000 ? unready : undefined;
    return name === 'd' ? { is: 'unknown', why: { is: 'health-not-reported' } } : undefined;
  };
  expect((await runBatches('abcd', { healthAt })).progressLines).toEqual([
    'Batch 1 of 2: waiting for pod/b (context lower)',
    'Batch 2 of 2: healthy: pod/c (context lower); health not known: pod/d (context lower)',
  ]);
});

test("the reason for an unhealthy workload names one of the workload's failing pods", async () => {
  const failingPod = { name: 'a-1', why: { is: 'container-waiting', container: 'app', reason: 'CrashLoopBackOff' } };
  const run = await runBatches('a', { healthAt: () => broken, failingPod });
  expect(reasonText(run.results[0].reason)).toBe(
    'it is not healthy: it exceeded its progress deadline; pod a-1: container app is waiting: CrashLoopBackOff',
  );
});
