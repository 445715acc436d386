import { expect, vi } from 'vitest';
import { countOf, HANDOVER, many, test } from '../../support/fixtures.js';
import { printedCommand } from '../../support/printed-commands.js';
import { parseLines } from '../../support/sandbox.js';

/** Starts an edit of ten objects. The proxy delays the first two patches until `release` is called. */
async function startBlockedEdit(cluster) {
  await cluster.seed(many(10));
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  const proxy = await cluster.proxy((request) => request.isPatch && released);
  const run = cluster.launch(`cm ${HANDOVER} --concurrency 2 -o jsonl`);
  await vi.waitUntil(() => proxy.patches().length === 2, 30_000);
  const signal = async (name) => {
    run.child.kill(name);
    await vi.waitUntil(() => run.output.stderr.includes('Waiting for the patches in flight'), 30_000);
  };
  return { ...run, proxy, release, signal };
}

test.for([
  ['SIGINT', 130],
  ['SIGTERM', 143],
])(
  'after %s, the run waits for the patches that it has sent and sends no more',
  async ([name, exitCode], { cluster }) => {
    const run = await startBlockedEdit(cluster);
    await run.signal(name);
    run.release();
    const { code, stdout, stderr } = await run.done;

    expect([code, run.proxy.patches().length, countOf(await cluster.owners(), 'new')]).toEqual([exitCode, 2, 2]);
    expect(parseLines(stdout).map(({ result }) => result)).toEqual([
      ...Array(2).fill('changed'),
      ...Array(8).fill('skipped'),
    ]);
    expect(stderr).toContain('Interrupted. 2 changed, 8 skipped');

    const finish = printedCommand('finish', { stderr });
    expect((await cluster.shell(finish)).stderr).toContain('8 changed, 2 unchanged');
  },
);

test('a second signal ends the run immediately', async ({ cluster }) => {
  const run = await startBlockedEdit(cluster);
  await run.signal('SIGINT');
  run.child.kill('SIGINT');
  expect((await run.done).code).toBe(130);
});

test('a signal during the search ends the run, and nothing is written', async ({ cluster }) => {
  const proxy = await cluster.proxy((request) => request.isList && request.hang(run.child.kill('SIGTERM')));
  const run = cluster.launch(`cm ${HANDOVER}`);
  expect(await run.done).toEqual({ code: 143, stdout: '', stderr: 'Interrupted. Nothing was written.\n' });
  expect(proxy.faults()).toHaveLength(1);
});

test('an edit finishes when its output is closed', async ({ cluster }) => {
  await cluster.seed(many(50));
  const run = cluster.launch(`cm ${HANDOVER}`);
  run.child.stdout.destroy();
  expect(await run.done).toMatchObject({ code: 0, stderr: expect.stringMatching(/^50 changed/) });
  expect((await cluster.shell('kubectl annotate-where --undo last --qps 200 2>&1 | head -n 1')).code).toBe(0);
  expect(countOf(await cluster.owners(), 'old')).toBe(50);
});

test('after kill -9, undo restores even the patch whose reply never came', async ({ cluster }) => {
  await cluster.seed(many(10));
  const proxy = await cluster.proxy(async (request) => {
    if (!request.isPatch || request.name !== 'item-004' || request.attempt > 1) return;
    await request.forward();
    request.hang(run.child.kill('SIGKILL'));
  });
  const run = cluster.launch(`cm ${HANDOVER} --concurrency 1`);
  await run.done;
  expect(countOf(await cluster.owners(), 'new')).toBe(5);
  expect(await cluster.run('--undo last')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('5 changed, 5 unchanged'),
  });
  expect(countOf(await cluster.owners(), 'old')).toBe(10);
  expect(proxy.faults()).toHaveLength(1);
});

test('after kill -9 before any patch was stored, undo keeps the same value if someone else set it', async ({
  cluster,
}) => {
  await cluster.seed(many(2));
  const proxy = await cluster.proxy((request) => request.isPatch && request.hang(run.child.kill('SIGKILL')));
  const run = cluster.launch(`cm ${HANDOVER} --concurrency 1`);
  await run.done;
  await cluster.meddle('item-000', { annotations: { owner: 'new' } });
  expect(await cluster.records('--undo last')).toMatchObject({
    code: 0,
    records: [{ result: 'skipped', reason: expect.stringContaining('"someone-else"') }, { result: 'unchanged' }],
  });
  expect([proxy.faults().length, await cluster.owners()]).toEqual([1, { 'item-000': 'new', 'item-001': 'old' }]);
});

test.for([
  ["a gateway's 503", (request) => request.send({ status: 503, body: 'upstream connect error' })],
  ["the server's 503", (request) => request.refuse(503)],
])(
  'after %s and a signal, the outcome is unknown, and undo reverses the patch if it is stored later',
  async ([, fail], { cluster }) => {
    await cluster.seed({ a: { owner: 'old' } });
    let isDown = true;
    const proxy = await cluster.proxy(
      (request) => request.isPatch && isDown && fail(request, run.child.kill('SIGINT')),
    );
    const run = cluster.launch(`cm ${HANDOVER}`);
    expect(await run.done).toMatchObject({ code: 130, stderr: expect.stringContaining('the outcome is unknown') });
    isDown = false;
    expect((await proxy.faults()[0].forward()).status).toBe(200);
    expect([(await cluster.run('--undo last')).code, await cluster.owners()]).toEqual([0, { a: 'old' }]);
  },
);

test('a run that is still in progress cannot be undone or finished by another command', async ({ cluster }) => {
  const run = await startBlockedEdit(cluster);
  for (const args of [
    ['--undo', 'last'],
    ['--apply-plan', cluster.journals()[0]],
  ]) {
    expect(await cluster.run(args)).toMatchObject({ code: 2, stderr: expect.stringContaining('still going') });
  }
  run.release();
  expect([(await run.done).code, countOf(await cluster.owners(), 'new')]).toEqual([0, 10]);
  expect([(await cluster.run('--undo last')).code, countOf(await cluster.owners(), 'old')]).toEqual([0, 10]);
});
