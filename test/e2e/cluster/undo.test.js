import { readFileSync, rmSync, statSync } from 'node:fs';
import { expect } from 'vitest';
import { HANDOVER, test } from '../../support/fixtures.js';
import { printedCommand } from '../../support/printed-commands.js';
import { parseLines } from '../../support/sandbox.js';

const old = { owner: 'old' };

test('the printed undo command restores the exact earlier state, and can itself be undone', async ({ cluster }) => {
  const before = { a: { ...old, empty: '', 'x.io/a': '1' }, b: old };
  await cluster.seed(before);
  const edit = await cluster.run([
    ...`cm ${HANDOVER} --remove empty --set added=1 --rename x.io/*=y.io/* --to-label owner --journal`.split(' '),
    "it's a journal",
  ]);
  const after = await cluster.annotations();

  expect((await cluster.shell(`${printedCommand('undo', edit)} --dry-run`)).stdout).toContain(
    '  - owner: new\n  + owner: old\n',
  );
  expect(await cluster.annotations()).toEqual(after);
  const undo = await cluster.shell(printedCommand('undo', edit));
  expect([await cluster.annotations(), (await cluster.get('cm a')).metadata.labels]).toEqual([before, undefined]);
  await cluster.shell(printedCommand('undo', undo));
  expect(await cluster.annotations()).toEqual(after);
});

test("undo never reverts someone else's change", async ({ cluster }) => {
  await cluster.seed({ changed: old, drifted: old, denied: old });
  const proxy = await cluster.proxy((request) => request.isPatch && request.name === 'denied' && request.refuse(403));
  await cluster.run(`cm ${HANDOVER}`);
  await cluster.meddle('drifted', { annotations: { owner: 'theirs' } });
  await cluster.meddle('denied', { annotations: { owner: 'new' } });
  const { code, results, stderr } = await cluster.records('--undo last');
  expect(stderr).not.toContain('To finish');
  expect([code, results]).toEqual([1, { changed: 'changed', drifted: 'failed' }]);
  expect(await cluster.owners()).toEqual({ changed: 'old', drifted: 'theirs', denied: 'new' });
  expect(proxy.faults()).toHaveLength(1);
});

test('--undo last takes the newest run on this server that changed something and was not an undo', async ({
  cluster,
}) => {
  await cluster.seed({ a: old, b: old });
  expect((await cluster.run('--undo last')).code).toBe(2);
  await cluster.run(`cm a ${HANDOVER}`);
  const { stderr } = await cluster.run(`cm b ${HANDOVER} --journal elsewhere`);
  await cluster.run(`cm b ${HANDOVER} --journal nothing`);
  await cluster.run('cm a --set x=y --as limited');
  await cluster.proxy();
  await cluster.run('cm a --set other-server=1');
  cluster.configure();

  expect(await cluster.records('--undo last')).toMatchObject({
    results: { b: 'changed' },
    stderr: expect.stringContaining(`Undoing the run ${/the run (\w+)/.exec(stderr)[1]} `),
  });
  expect((await cluster.records('--undo last')).results).toEqual({ b: 'unchanged' });
  rmSync(cluster.path('elsewhere'));
  expect(await cluster.run('--undo last')).toMatchObject({ code: 2, stderr: expect.stringContaining('no longer at') });
  expect(await cluster.owners()).toEqual({ a: 'new', b: 'old' });
});

test('--undo last does not take an older run if the newest run used --no-journal', async ({ cluster }) => {
  await cluster.seed({ a: old, b: old });
  await cluster.run(`cm a ${HANDOVER}`);
  await cluster.run(`cm b ${HANDOVER} --no-journal`);
  expect(await cluster.run('--undo last')).toMatchObject({ code: 2, stderr: expect.stringContaining('--no-journal') });
  expect(await cluster.owners()).toEqual({ a: 'new', b: 'new' });
});

test('the journal is written before the first patch, and only its owner can read it', async ({ cluster }) => {
  await cluster.seed({ a: old });
  let atFirstPatch;
  await cluster.proxy(({ isPatch }) => {
    if (isPatch) atFirstPatch = cluster.journals().map((file) => [statSync(file).mode & 0o777, cluster.read(file)]);
  });
  await cluster.run(`cm ${HANDOVER}`);
  expect(atFirstPatch).toEqual([[0o600, expect.stringContaining('"from":"old","to":"new"')]]);
});

test('no object is changed if the journal cannot be created', async ({ cluster }) => {
  await cluster.seed({ a: old, b: old });
  const env = { XDG_STATE_HOME: cluster.write('file', 'kept') };
  for (const flags of ['', '--journal file', '--journal file/below', '--journal absent/journal']) {
    expect(await cluster.run(`cm ${HANDOVER} ${flags}`, { env })).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/--journal.*--no-journal/),
    });
  }
  expect((await cluster.run(`cm ${HANDOVER}`, { env: { XDG_STATE_HOME: '/proc/no/folder' } })).code).toBe(2);
  expect([await cluster.owners(), cluster.read('file')]).toEqual([{ a: 'old', b: 'old' }, 'kept']);
  expect((await cluster.run(`cm a ${HANDOVER} --journal journal`, { env })).code).toBe(0);
  expect([(await cluster.run(`cm b ${HANDOVER} --no-journal`)).code, cluster.journals()]).toEqual([0, []]);
});

test('undo reverses a patch that the server stored after the run had reported an unknown outcome', async ({
  cluster,
}) => {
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
  expect(proxy.faults()).toHaveLength(2);
});

test('--undo last skips a run whose patches were all refused, and prints the context of the run that it takes', async ({
  cluster,
}) => {
  await cluster.seed({ a: old, b: old });
  const proxy = await cluster.proxy((request) => request.isPatch && request.name === 'b' && request.refuse(403));
  await cluster.run(`cm a ${HANDOVER}`);
  await cluster.run(`cm b ${HANDOVER}`);
  expect([proxy.faults().length, cluster.journals().length]).toEqual([1, 2]);
  expect(await cluster.records('--undo last')).toMatchObject({
    results: { a: 'changed' },
    stderr: expect.stringContaining(`in context "local" (${proxy.server})`),
  });
});

test('if the state folder is read-only, both an edit and --undo last print a warning', async ({ cluster, skip }) => {
  const runWithReadOnlyState = (args) =>
    cluster.exec(['unshare', '-rm', 'sh', '-c', `mount --bind -o ro state state && kubectl annotate-where ${args}`]);
  await cluster.seed({ a: old, b: old, c: old });
  await cluster.run(`cm a ${HANDOVER}`);
  if ((await runWithReadOnlyState('--version').catch(() => ({}))).code !== 0)
    skip('a private mount namespace is not available');
  for (const args of [`cm b ${HANDOVER} --no-journal`, `cm c ${HANDOVER} --journal journal`]) {
    expect((await runWithReadOnlyState(args)).stderr).toContain(
      '--undo last will not find this run, and may reverse an older one',
    );
  }
  expect((await runWithReadOnlyState('--undo last --dry-run')).stderr).toContain('this may not be the last run');
});

test('--undo last does not take an older run if a full disk left the newest .link file empty', async ({ cluster }) => {
  await cluster.seed({ a: old, b: old });
  await cluster.run(`cm a ${HANDOVER}`);
  await cluster.run(`cm b ${HANDOVER} --journal journal`);
  const link = cluster.journals().find((file) => file.endsWith('.link'));
  cluster.write(link, '');
  expect([(await cluster.run('--undo last')).code, await cluster.owners()]).toEqual([2, { a: 'new', b: 'new' }]);
});

test('a second undo keeps a value that someone has set again', async ({ cluster }) => {
  await cluster.seed({ a: old });
  await cluster.run(`cm ${HANDOVER}`);
  await cluster.run('--undo last');
  await cluster.meddle('a', { annotations: { owner: 'new' } });
  expect([(await cluster.records('--undo last')).results, await cluster.owners()]).toEqual([
    { a: 'failed' },
    { a: 'new' },
  ]);
});

test('runs under different field managers are undone one after another', async ({ cluster }) => {
  await cluster.seed({ a: old });
  await cluster.run(`cm ${HANDOVER} --field-manager one --journal first`);
  await cluster.run('cm --match owner --set owner=newer --field-manager two --journal second');
  await cluster.run('--undo second --field-manager two');
  expect([(await cluster.run('--undo first')).code, await cluster.owners()]).toEqual([0, { a: 'old' }]);
});

test('a patch that was computed again is not sent if it cannot be written to the journal', async ({ cluster }) => {
  await cluster.seed({ a: old });
  const proxy = await cluster.proxy(
    (request) => request.isPatch && cluster.meddle('a', { annotations: { owner: 'old'.padEnd(8000, 'x') } }),
  );
  const { code, stderr } = await cluster.shell(
    "trap '' XFSZ; ulimit -f 4; kubectl annotate-where cm --all --replace owner=/old/new/ --journal journal",
  );
  expect([code, stderr, proxy.patches().length]).toEqual([1, expect.stringContaining('cannot write the journal'), 1]);
  expect(readFileSync(cluster.path('journal')).length).toBe(4096);
});

test('undo works even if the selection in the journal cannot be parsed', async ({ cluster }) => {
  await cluster.seed({ a: old });
  await cluster.run(`cm ${HANDOVER} --journal journal`);
  cluster.write('journal', cluster.read('journal').replace('"owner=old"', '"owner=~("'));
  expect((await cluster.run('--apply-plan journal')).code).toBe(2);
  expect([(await cluster.run('--undo journal')).code, await cluster.owners()]).toEqual([0, { a: 'old' }]);
});

test('a journal of one rule on one cluster has version 1, and records the number of changes and which run an undo reversed', async ({
  cluster,
}) => {
  await cluster.seed({ a: old, b: old });
  await cluster.run(`cm ${HANDOVER} --journal journal`);
  await cluster.run('--undo journal --journal undo');
  const [edit, undo] = ['journal', 'undo'].map((file) => parseLines(cluster.read(file)));
  expect([edit[0].version, edit.at(-1).changed, undo[0]]).toMatchObject([1, 2, { version: 1, undoes: [edit[0].id] }]);
});
