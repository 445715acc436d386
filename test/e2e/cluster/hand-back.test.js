import { expect, vi } from 'vitest';
import { HANDOVER, test } from '../../support/fixtures.js';
import { configMap, workload } from '../../support/objects.js';

const apply = (cluster, object, manager = 'helm') =>
  cluster.kubectl(`apply --server-side --field-manager=${manager} -f -`, JSON.stringify(object));
const managersOf = async (cluster, what) =>
  Object.fromEntries(
    (await cluster.get(`${what} --show-managed-fields`)).metadata.managedFields.map(
      ({ manager, operation, fieldsV1 }) => [`${manager} ${operation}`, fieldsV1],
    ),
  );
const isHandBack = ({ isPatch, body }) => isPatch && body.metadata.managedFields !== undefined;

test.for([HANDOVER, '--all --remove owner', '--all --rename owner=team --set-label tier=db --overwrite'])(
  'after %s and its undo, the appliers own what they owned',
  async (edit, { cluster }) => {
    await apply(cluster, configMap('a', { owner: 'old' }, { labels: { tier: 'web' } }));
    await apply(cluster, configMap('a', { owner: 'old' }), 'pipeline');
    const before = await managersOf(cluster, 'cm a');
    await cluster.run(`cm ${edit}`);
    expect(await managersOf(cluster, 'cm a')).not.toEqual(before);
    expect((await cluster.run('--undo last')).code).toBe(0);
    expect(await managersOf(cluster, 'cm a')).toEqual(before);
  },
);

test("after an undo, the applier's next change meets no conflict, and the undo can be undone", async ({ cluster }) => {
  const deployment = (owner) => workload('Deployment', 'web', { template: { owner } });
  await apply(cluster, deployment('old'));
  await cluster.run(`deploy --pod-template ${HANDOVER} --journal edit`);
  await expect(apply(cluster, deployment('next'))).rejects.toThrow('conflict');
  await cluster.run('--undo edit --journal undo');
  expect((await cluster.records('--undo undo --journal redo')).results).toEqual({ web: 'changed' });
  await cluster.run('--undo redo');
  expect(await apply(cluster, deployment('next'))).toContain('serverside-applied');
});

test('only a key that an applier owned costs a second patch, which survives a conflict', async ({ cluster }) => {
  await apply(cluster, configMap('applied', { owner: 'old' }));
  await cluster.seed({ plain: { owner: 'old' } });
  const proxy = await cluster.proxy(
    (request) => isHandBack(request) && request.attempt === 3 && cluster.meddle('applied', { labels: { a: 'b' } }),
  );
  await cluster.run(`cm ${HANDOVER}`);
  expect((await cluster.run('--undo last')).code).toBe(0);
  expect(proxy.requests.filter(isHandBack).map(({ name, status }) => [name, status])).toEqual([
    ['applied', 409],
    ['applied', 200],
  ]);
  expect(Object.keys(await managersOf(cluster, 'cm applied')).sort()).toEqual(['helm Apply', 'someone-else Update']);
});

test('an undo that could not hand a key back fails, and finishing it does that', async ({ cluster }) => {
  await apply(cluster, configMap('a', { owner: 'old' }));
  const proxy = await cluster.proxy((request) => isHandBack(request) && request.attempt === 3 && request.refuse(403));
  await cluster.run(`cm ${HANDOVER}`);
  const { code, stderr } = await cluster.run('--undo last');
  expect([code, stderr, proxy.faults().length]).toEqual([1, expect.stringContaining('not handed back'), 1]);
  expect((await cluster.shell(/To finish: (.*)/.exec(stderr)[1])).code).toBe(0);
  expect(await apply(cluster, configMap('a', { owner: 'next' }))).toContain('serverside-applied');
});

test('--keep-managers leaves a key with its applier, as it says, and can be undone', async ({ cluster }) => {
  await apply(cluster, configMap('a', { owner: 'old' }));
  const before = await managersOf(cluster, 'cm a');
  const { code, stderr } = await cluster.run(`cm ${HANDOVER} --keep-managers`);
  expect([code, await cluster.owners(), await managersOf(cluster, 'cm a')]).toEqual([0, { a: 'new' }, before]);
  expect(stderr).toMatch(/"helm" keeps an edited key.*To undo: .* --keep-managers\n/s);
  expect(stderr).not.toContain('takes the key');

  expect((await cluster.run('--undo last')).code).toBe(0);
  expect([await cluster.owners(), await managersOf(cluster, 'cm a')]).toEqual([{ a: 'old' }, before]);
  await cluster.run(`cm ${HANDOVER} --keep-managers`);
  await apply(cluster, configMap('a', { owner: 'next' }));
  expect(await cluster.owners()).toEqual({ a: 'next' });
});

test('a plan carries --keep-managers, also to an applier that comes during the write', async ({ cluster }) => {
  await cluster.seed({ a: { owner: 'old' } });
  const proxy = await cluster.proxy(
    (request) => request.isPatch && request.attempt === 1 && apply(cluster, configMap('a', { owner: 'old' })),
  );
  await cluster.run(`cm ${HANDOVER} --keep-managers --save-plan plan`);
  expect(JSON.parse(cluster.read('plan').split('\n')[0])).toMatchObject({ version: 2, keepManagers: true });
  expect([(await cluster.run('--apply-plan plan')).code, proxy.conflicts().length]).toEqual([0, 1]);
  expect(await apply(cluster, configMap('a', { owner: 'next' }))).toContain('serverside-applied');
});

test('finishing a run hands back the key that --keep-managers could not', async ({ cluster }) => {
  await apply(cluster, configMap('a', { owner: 'old' }));
  await cluster.proxy((request) => isHandBack(request) && request.attempt === 2 && request.refuse(403));
  const { code, stderr } = await cluster.run(`cm ${HANDOVER} --keep-managers`);
  expect([code, stderr]).toEqual([1, expect.stringContaining('not handed back')]);
  expect((await cluster.shell(/To finish: (.*)/.exec(stderr)[1])).code).toBe(0);
  expect(await apply(cluster, configMap('a', { owner: 'next' }))).toContain('serverside-applied');
});

test.for(['directly', 'by a plan'])(
  '--keep-managers gives a key that is renamed %s to its applier',
  async (how, { cluster }) => {
    await apply(cluster, configMap('a', { owner: 'old' }));
    const before = await managersOf(cluster, 'cm a');
    const rename = 'cm --all --rename owner=team';
    if (how === 'by a plan') await cluster.run(`${rename} --save-plan plan`);
    const edit = `${how === 'directly' ? rename : '--apply-plan plan'} --keep-managers`;
    await cluster.run(edit);
    expect([(await cluster.run('--undo last')).code, await managersOf(cluster, 'cm a')]).toEqual([0, before]);
    await cluster.run(edit);
    await apply(cluster, configMap('a', { team: 'next' }));
    expect(await cluster.annotations()).toEqual({ a: { team: 'next' } });
  },
);

/** Kills the command when its first request of some kind arrives, which the server then never sees. */
async function killAt(cluster, isMeant, args) {
  let run;
  await cluster.proxy((request) => isMeant(request) && run.child.kill('SIGKILL') && request.hang());
  run = cluster.launch(args);
  await run.done;
}

test.for([`cm ${HANDOVER}`, 'cm --match owner --set owner=new', '--apply-plan plan'])(
  'after a kill between the two patches, %s hands the key back when it is run again',
  async (edit, { cluster }) => {
    await apply(cluster, configMap('a', { owner: 'old' }));
    await cluster.run(`cm ${HANDOVER} --save-plan plan`);
    await killAt(cluster, isHandBack, `${edit} --keep-managers`);
    expect((await cluster.run(`${edit} --keep-managers`)).code).toBe(0);
    expect(await apply(cluster, configMap('a', { owner: 'next' }))).toContain('serverside-applied');
  },
);

test("after a kill before any patch, an undo leaves the applier's own write", async ({ cluster }) => {
  await apply(cluster, configMap('a', { owner: 'old' }));
  await killAt(cluster, ({ isPatch }) => isPatch, `cm ${HANDOVER} --keep-managers`);
  await apply(cluster, configMap('a', { owner: 'new' }));
  expect([(await cluster.records('--undo last')).results, await cluster.owners()]).toEqual([
    { a: 'skipped' },
    { a: 'new' },
  ]);
});

test('after a kill during the second patch, an undo still knows that the run made the change', async ({ cluster }) => {
  await apply(cluster, configMap('a', { owner: 'old' }));
  await killAt(cluster, (request) => isHandBack(request) && request.forward(), `cm ${HANDOVER} --keep-managers`);
  await vi.waitFor(async () => expect(Object.keys(await managersOf(cluster, 'cm a'))).toEqual(['helm Apply']), 10_000);
  expect([(await cluster.run('--undo last')).code, await cluster.owners()]).toEqual([0, { a: 'old' }]);
});
