import { rmSync, statSync } from 'node:fs';
import { expect } from 'vitest';
import { HANDOVER, test } from '../support/fixtures.js';

const old = { owner: 'old' };

test('the printed command restores the exact earlier state, and can itself be undone', async ({ cluster }) => {
  const before = { a: { ...old, empty: '', 'x.io/a': '1' }, b: old };
  await cluster.seed(before);
  const edit = await cluster.run([
    ...`cm ${HANDOVER} --remove empty --set added=1 --rename x.io/*=y.io/* --to-label owner --journal`.split(' '),
    "it's a journal",
  ]);
  const after = await cluster.annotations();
  const undoCommand = ({ stderr }) => /To undo: (.*)/.exec(stderr)[1];

  expect((await cluster.shell(`${undoCommand(edit)} --dry-run`)).stdout).toContain('  - owner: new\n  + owner: old\n');
  expect(await cluster.annotations()).toEqual(after);
  const undo = await cluster.shell(undoCommand(edit));
  expect([await cluster.annotations(), (await cluster.get('cm a')).metadata.labels]).toEqual([before, undefined]);
  await cluster.shell(undoCommand(undo));
  expect(await cluster.annotations()).toEqual(after);
});

test("undo never reverts someone else's change", async ({ cluster }) => {
  await cluster.seed({ changed: old, drifted: old, denied: old });
  await cluster.proxy((request) => request.isPatch && request.name === 'denied' && request.refuse(403));
  await cluster.run(`cm ${HANDOVER}`);
  await cluster.meddle('drifted', { annotations: { owner: 'theirs' } });
  await cluster.meddle('denied', { annotations: { owner: 'new' } });
  const { code, results, stderr } = await cluster.records('--undo last');
  expect(stderr).not.toContain('To finish');
  expect([code, results]).toEqual([1, { changed: 'changed', drifted: 'failed' }]);
  expect(await cluster.owners()).toEqual({ changed: 'old', drifted: 'theirs', denied: 'new' });
});

test('last is the newest run on this server that changed something and was no undo', async ({ cluster }) => {
  await cluster.seed({ a: old, b: old });
  expect((await cluster.run('--undo last')).code).toBe(2);
  await cluster.run(`cm a ${HANDOVER}`);
  await cluster.run(`cm b ${HANDOVER} --journal elsewhere`);
  await cluster.run(`cm b ${HANDOVER} --journal nothing`);
  await cluster.run('cm a --set x=y --as limited');
  await cluster.proxy();
  await cluster.run('cm a --set other-server=1');
  cluster.configure();

  expect(await cluster.records('--undo last')).toMatchObject({
    results: { b: 'changed' },
    stderr: expect.stringContaining(cluster.path('elsewhere')),
  });
  expect((await cluster.records('--undo last')).results).toEqual({ b: 'unchanged' });
  rmSync(cluster.path('elsewhere'));
  expect(await cluster.run('--undo last')).toMatchObject({ code: 2, stderr: expect.stringContaining('no longer at') });
  expect(await cluster.owners()).toEqual({ a: 'new', b: 'old' });
});

test('last does not reach past a run that kept no journal', async ({ cluster }) => {
  await cluster.seed({ a: old, b: old });
  await cluster.run(`cm a ${HANDOVER}`);
  await cluster.run(`cm b ${HANDOVER} --no-journal`);
  expect(await cluster.run('--undo last')).toMatchObject({ code: 2, stderr: expect.stringContaining('--no-journal') });
  expect(await cluster.owners()).toEqual({ a: 'new', b: 'new' });
});

test('the journal is on disk, private, before the first patch', async ({ cluster }) => {
  await cluster.seed({ a: old });
  let atFirstPatch;
  await cluster.proxy(({ isPatch }) => {
    if (isPatch) atFirstPatch = cluster.journals().map((file) => [statSync(file).mode & 0o777, cluster.read(file)]);
  });
  await cluster.run(`cm ${HANDOVER}`);
  expect(atFirstPatch).toEqual([[0o600, expect.stringContaining('"from":"old","to":"new"')]]);
});

test('without a place for the journal nothing is written', async ({ cluster }) => {
  await cluster.seed({ a: old, b: old });
  const env = { XDG_STATE_HOME: cluster.write('file', 'kept') };
  for (const flags of ['', '--journal file', '--journal file/below', '--journal absent/journal']) {
    expect(await cluster.run(`cm ${HANDOVER} ${flags}`, { env })).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/--journal.*--no-journal/),
    });
  }
  expect([await cluster.owners(), cluster.read('file')]).toEqual([{ a: 'old', b: 'old' }, 'kept']);
  expect((await cluster.run(`cm a ${HANDOVER} --journal journal`, { env })).code).toBe(0);
  expect([(await cluster.run(`cm b ${HANDOVER} --no-journal`)).code, cluster.journals()]).toEqual([0, []]);
});

test('a patch that lands after it was given up on is undone', async ({ cluster }) => {
  await cluster.seed({ a: old });
  const proxy = await cluster.proxy(
    (request) => request.isPatch && request.attempt <= 2 && request.refuse(request.attempt === 1 ? 502 : 403),
  );
  expect((await cluster.records(`cm ${HANDOVER}`)).records[0].reason).toContain('outcome is unknown');
  await proxy.patches()[0].forward();
  expect([(await cluster.records('--undo last')).results, await cluster.owners()]).toEqual([
    { a: 'changed' },
    { a: 'old' },
  ]);
});
