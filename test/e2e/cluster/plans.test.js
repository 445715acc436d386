import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { kubeconfigFor } from '../../../scripts/lib/workspace.js';
import { HANDOVER, plane, test } from '../../support/fixtures.js';
import { printedCommand } from '../../support/printed-commands.js';
import { parseLines } from '../../support/sandbox.js';

const oldOwner = { owner: 'old' };

test('a plan applies only its recorded changes, and only to objects that still match', async ({ cluster }) => {
  const names = ['plain', 'annotated', 'deleted', 'recreated', 'done', 'drifted', 'unlabelled', 'unmatched'];
  await cluster.seed(Object.fromEntries(names.map((name) => [name, { ...oldOwner, env: 'prod' }])), {
    labels: { app: 'web' },
  });
  expect((await cluster.run(`cm -l app=web --match env=prod ${HANDOVER} --save-plan plan`)).code).toBe(0);
  expect([new Set(Object.values(await cluster.owners())), cluster.journals()]).toEqual([new Set(['old']), []]);

  await cluster.meddle('annotated', { annotations: { note: 'theirs' } });
  await Promise.all([cluster.remove('deleted'), cluster.remove('recreated')]);
  await cluster.seed(
    { recreated: { ...oldOwner, env: 'prod' }, later: { ...oldOwner, env: 'prod' } },
    { labels: { app: 'web' } },
  );
  await cluster.meddle('done', { annotations: { owner: 'new' }, labels: null });
  await cluster.meddle('drifted', { annotations: { owner: 'theirs' } });
  await cluster.meddle('unlabelled', { labels: null });
  await cluster.meddle('unmatched', { annotations: { env: 'dev' } });

  const { code, results } = await cluster.records('--apply-plan plan');
  expect([code, results]).toEqual([
    1,
    {
      plain: 'changed',
      annotated: 'changed',
      deleted: 'skipped',
      recreated: 'skipped',
      done: 'unchanged',
      drifted: 'failed',
      unlabelled: 'skipped',
      unmatched: 'skipped',
    },
  ]);
  expect(await cluster.owners()).toMatchObject({
    plain: 'new',
    recreated: 'old',
    later: 'old',
    drifted: 'theirs',
    unlabelled: 'old',
    unmatched: 'old',
  });
  expect((await cluster.records('--apply-plan plan')).results).toMatchObject({
    plain: 'unchanged',
    annotated: 'unchanged',
  });
});

test('--apply-plan exits 1 if none of the objects of the plan exist', async ({ cluster }) => {
  await cluster.seed({ a: oldOwner });
  await cluster.run(`cm ${HANDOVER} --save-plan plan`);
  await cluster.remove('a');
  await cluster.seed({ a: oldOwner });
  expect(await cluster.run('--apply-plan plan')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('[all-objects-missing]'),
  });
});

test('a planned rename fails if the new key was removed since, so that the value is not lost', async ({ cluster }) => {
  await cluster.seed({ a: { before: 'v', after: 'v' } });
  await cluster.run('cm --all --rename before=after --save-plan plan');
  await cluster.meddle('a', { annotations: { after: null } });
  expect([(await cluster.records('--apply-plan plan')).results, await cluster.annotations()]).toEqual([
    { a: 'failed' },
    { a: { before: 'v' } },
  ]);
});

test('--save-plan overwrites only plan files, and saves nothing if --max-matches is exceeded', async ({ cluster }) => {
  await cluster.seed({ a: oldOwner });
  const save = async (flags) => (await cluster.run(`cm ${HANDOVER} ${flags}`)).code;
  expect([await save('--save-plan plan --max-matches 0'), existsSync(cluster.path('plan'))]).toEqual([3, false]);
  expect([await save('--save-plan plan'), await save('--save-plan plan'), await save('--journal journal')]).toEqual([
    0, 0, 0,
  ]);
  expect([
    await save('--save-plan journal'),
    await save('--save-plan kubeconfig'),
    await save('--save-plan absent/plan'),
  ]).toEqual([2, 2, 2]);
});

test('finishing the run of a plan changes an object that could not be read the first time', async ({ cluster }) => {
  await cluster.seed({ a: oldOwner, b: oldOwner });
  await cluster.run(`cm ${HANDOVER} --save-plan plan`);
  const proxy = await cluster.proxy(
    (request) => request.name === 'a' && request.method === 'GET' && request.attempt === 1 && request.refuse(403),
  );
  const { stderr } = await cluster.run('--apply-plan plan');
  expect(proxy.faults()).toHaveLength(1);
  expect((await cluster.shell(printedCommand('finish', { stderr }))).stderr).toContain('a further step of the run');
  expect(await cluster.owners()).toEqual({ a: 'new', b: 'new' });
});

test('finishing a run with --map uses a row that matched only after a conflict', async ({ cluster }) => {
  await cluster.seed({ a: oldOwner });
  cluster.write('map.csv', 'old,new\nother,newer\n');
  const proxy = await cluster.proxy((request) => {
    if (request.isPatch && request.attempt === 1) return cluster.meddle('a', { annotations: { owner: 'other' } });
    return request.isPatch && request.attempt === 2 && request.refuse(403);
  });
  expect((await cluster.run('cm --map owner=map.csv --journal journal')).code).toBe(1);
  await cluster.run('--apply-plan journal');
  expect(await cluster.owners()).toEqual({ a: 'newer' });
  expect([proxy.conflicts().length, proxy.faults().length]).toEqual([1, 1]);
});

test('finishing a run skips objects that an earlier step changed and someone else changed back', async ({
  cluster,
}) => {
  await cluster.seed({ x: oldOwner, y: oldOwner });
  const proxy = await cluster.proxy(
    (request) => request.isPatch && request.name === 'y' && request.attempt === 1 && request.refuse(403),
  );
  await cluster.run(`cm ${HANDOVER} --journal journal`);
  expect(proxy.faults()).toHaveLength(1);
  await cluster.meddle('x', { annotations: oldOwner });
  expect(await cluster.records('--apply-plan journal')).toMatchObject({
    code: 0,
    results: { x: 'skipped', y: 'changed' },
  });
  await cluster.meddle('y', { annotations: oldOwner });
  expect((await cluster.records('--apply-plan journal')).results).toEqual({ x: 'skipped', y: 'skipped' });
  expect(await cluster.owners()).toEqual({ x: 'old', y: 'old' });
});

test('the failure for a drifted object names the key, its current value and its recorded value', async ({
  cluster,
}) => {
  await cluster.seed({ a: { a: '1', b: '1' } });
  await cluster.run('cm a --overwrite --set a=2 --set b=2 --save-plan plan');
  await cluster.meddle('a', { annotations: { a: '2', b: 'theirs' } });
  expect((await cluster.records('--apply-plan plan')).records[0].reason).toBe(
    'annotation b has drifted: it is "theirs", and was recorded as "1"',
  );
});

test('a plan with several contexts is applied and undone in the context of each object', async ({ cluster }) => {
  await cluster.seed({ a: oldOwner, b: oldOwner });
  await cluster.run(`cm ${HANDOVER} --save-plan plan`);
  const proxies = { east: await cluster.proxy(), west: await cluster.proxy() };
  const contexts = Object.entries(proxies).map(([context, { server }]) => ({ context, server }));
  const configs = contexts.map(({ context, server }) => kubeconfigFor({ ...plane, server }, { name: context }));
  const env = { KUBECONFIG: configs.map((config, index) => cluster.write(`config-${index}`, config)).join(':') };
  const [{ server, context, ...header }, a, b] = parseLines(cluster.read('plan'));
  const lines = [
    { ...header, version: 2, contexts },
    { ...a, context: 'west' },
    { ...b, context: 'east' },
  ];
  cluster.write('plan', lines.map((line) => JSON.stringify(line)).join('\n'));

  for (const args of ['--apply-plan plan --journal journal', '--undo journal']) {
    expect((await cluster.records(args, { env })).records).toMatchObject([
      { context: 'east', name: 'b', result: 'changed' },
      { context: 'west', name: 'a', result: 'changed' },
    ]);
  }
  const patched = (proxy) => proxy.patches().map(({ name }) => name);
  expect([patched(proxies.west), patched(proxies.east)]).toEqual([
    ['a', 'a'],
    ['b', 'b'],
  ]);
});

test('the summaries of a plan and of its undo name the context', async ({ cluster }) => {
  await cluster.seed({ a: { owner: 'a' } });
  await cluster.run('cm --match owner=a --set owner=b --save-plan plan');
  expect((await cluster.run('--apply-plan plan')).stderr).toContain('of 1 object in the plan, in context local.');
  expect((await cluster.run('--undo last')).stderr).toContain('from the journal, in context local.');
});
