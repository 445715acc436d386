import { expect, vi } from 'vitest';
import { HANDOVER, test } from '../../support/fixtures.js';
import { configMap, workload } from '../../support/objects.js';
import { printedCommand } from '../../support/printed-commands.js';

const serverSideApply = (cluster, object, manager = 'helm') =>
  cluster.kubectl(`apply --server-side --field-manager=${manager} -f -`, JSON.stringify(object));
const managersOf = async (cluster, resource) =>
  Object.fromEntries(
    (await cluster.get(`${resource} --show-managed-fields`)).metadata.managedFields.map(
      ({ manager, operation, fieldsV1 }) => [`${manager} ${operation}`, fieldsV1],
    ),
  );
/** Handing a key back to its applier takes a second patch, which writes managedFields. */
const isHandBack = ({ isPatch, body }) => isPatch && body.metadata.managedFields !== undefined;

test.for([HANDOVER, '--all --remove owner', '--all --rename owner=team --set-label tier=db --overwrite'])(
  'after %s and its undo, each applier owns the same keys as before',
  async (edit, { cluster }) => {
    await serverSideApply(cluster, configMap('a', { owner: 'old' }, { labels: { tier: 'web' } }));
    await serverSideApply(cluster, configMap('a', { owner: 'old' }), 'pipeline');
    const before = await managersOf(cluster, 'cm a');
    await cluster.run(`cm ${edit}`);
    expect(await managersOf(cluster, 'cm a')).not.toEqual(before);
    expect((await cluster.run('--undo last')).code).toBe(0);
    expect(await managersOf(cluster, 'cm a')).toEqual(before);
  },
);

test("after an undo, the applier's next apply has no conflict, even if the undo was undone and repeated", async ({
  cluster,
}) => {
  const deployment = (owner) => workload('Deployment', 'web', { template: { owner } });
  await serverSideApply(cluster, deployment('old'));
  await cluster.run(`deploy --pod-template ${HANDOVER} --journal edit`);
  await expect(serverSideApply(cluster, deployment('next'))).rejects.toThrow('conflict');
  await cluster.run('--undo edit --journal undo');
  expect((await cluster.records('--undo undo --journal redo')).results).toEqual({ web: 'changed' });
  await cluster.run('--undo redo');
  expect(await serverSideApply(cluster, deployment('next'))).toContain('serverside-applied');
});

test('an undo sends a second patch only for a key that an applier owned, and retries it after a conflict', async ({
  cluster,
}) => {
  await serverSideApply(cluster, configMap('applied', { owner: 'old' }));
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

test('an undo fails if it cannot hand a key back to its applier, and finishing the undo hands it back', async ({
  cluster,
}) => {
  await serverSideApply(cluster, configMap('a', { owner: 'old' }));
  const proxy = await cluster.proxy((request) => isHandBack(request) && request.attempt === 3 && request.refuse(403));
  await cluster.run(`cm ${HANDOVER}`);
  const { code, stderr } = await cluster.run('--undo last');
  expect([code, stderr, proxy.faults().length]).toEqual([1, expect.stringContaining('not handed back'), 1]);
  expect((await cluster.shell(printedCommand('finish', { stderr }))).code).toBe(0);
  expect(await serverSideApply(cluster, configMap('a', { owner: 'next' }))).toContain('serverside-applied');
});

test('--keep-managers lets the applier keep an edited key, warns about that, and can be undone', async ({
  cluster,
}) => {
  await serverSideApply(cluster, configMap('a', { owner: 'old' }));
  const before = await managersOf(cluster, 'cm a');
  const { code, stderr } = await cluster.run(`cm ${HANDOVER} --keep-managers`);
  expect([code, await cluster.owners(), await managersOf(cluster, 'cm a')]).toEqual([0, { a: 'new' }, before]);
  expect(stderr).toMatch(/"helm" keeps ownership .*\[applier-keeps-key\].*To undo: .* --keep-managers\n/s);
  expect(stderr).not.toContain('[applier-owns-key]');

  expect((await cluster.run('--undo last')).code).toBe(0);
  expect([await cluster.owners(), await managersOf(cluster, 'cm a')]).toEqual([{ a: 'old' }, before]);
  await cluster.run(`cm ${HANDOVER} --keep-managers`);
  await serverSideApply(cluster, configMap('a', { owner: 'next' }));
  expect(await cluster.owners()).toEqual({ a: 'next' });
});

test('a plan stores --keep-managers, which also covers an applier that takes the key during the write', async ({
  cluster,
}) => {
  await cluster.seed({ a: { owner: 'old' } });
  const proxy = await cluster.proxy(
    (request) => request.isPatch && request.attempt === 1 && serverSideApply(cluster, configMap('a', { owner: 'old' })),
  );
  await cluster.run(`cm ${HANDOVER} --keep-managers --save-plan plan`);
  expect(JSON.parse(cluster.read('plan').split('\n')[0])).toMatchObject({ version: 2, keepManagers: true });
  expect([(await cluster.run('--apply-plan plan')).code, proxy.conflicts().length]).toEqual([0, 1]);
  expect(await serverSideApply(cluster, configMap('a', { owner: 'next' }))).toContain('serverside-applied');
});

test('if --keep-managers fails to hand a key back to its applier, finishing the run hands it back', async ({
  cluster,
}) => {
  await serverSideApply(cluster, configMap('a', { owner: 'old' }));
  await cluster.proxy((request) => isHandBack(request) && request.attempt === 2 && request.refuse(403));
  const { code, stderr } = await cluster.run(`cm ${HANDOVER} --keep-managers`);
  expect([code, stderr]).toEqual([1, expect.stringContaining('not handed back')]);
  expect((await cluster.shell(printedCommand('finish', { stderr }))).code).toBe(0);
  expect(await serverSideApply(cluster, configMap('a', { owner: 'next' }))).toContain('serverside-applied');
});

test.for(['directly', 'by a plan'])(
  'when a key is renamed %s, --keep-managers makes its applier the owner of the new key',
  async (how, { cluster }) => {
    await serverSideApply(cluster, configMap('a', { owner: 'old' }));
    const before = await managersOf(cluster, 'cm a');
    const rename = 'cm --all --rename owner=team';
    if (how === 'by a plan') await cluster.run(`${rename} --save-plan plan`);
    const edit = `${how === 'directly' ? rename : '--apply-plan plan'} --keep-managers`;
    await cluster.run(edit);
    expect([(await cluster.run('--undo last')).code, await managersOf(cluster, 'cm a')]).toEqual([0, before]);
    await cluster.run(edit);
    await serverSideApply(cluster, configMap('a', { team: 'next' }));
    expect(await cluster.annotations()).toEqual({ a: { team: 'next' } });
  },
);

/** Runs the command and kills it at the first request that `shouldKill` accepts. That request gets no reply. */
async function runAndKillAtRequest(cluster, shouldKill, args) {
  let run;
  await cluster.proxy((request) => shouldKill(request) && run.child.kill('SIGKILL') && request.hang());
  run = cluster.launch(args);
  await run.done;
}

test.for([`cm ${HANDOVER}`, 'cm --match owner --set owner=new', '--apply-plan plan'])(
  'if %s is killed before it hands a key back, running it again hands the key back',
  async (edit, { cluster }) => {
    await serverSideApply(cluster, configMap('a', { owner: 'old' }));
    await cluster.run(`cm ${HANDOVER} --save-plan plan`);
    await runAndKillAtRequest(cluster, isHandBack, `${edit} --keep-managers`);
    expect((await cluster.run(`${edit} --keep-managers`)).code).toBe(0);
    expect(await serverSideApply(cluster, configMap('a', { owner: 'next' }))).toContain('serverside-applied');
  },
);

test('if a run is killed before its first patch, an undo skips the same change made by the applier', async ({
  cluster,
}) => {
  await serverSideApply(cluster, configMap('a', { owner: 'old' }));
  await runAndKillAtRequest(cluster, ({ isPatch }) => isPatch, `cm ${HANDOVER} --keep-managers`);
  await serverSideApply(cluster, configMap('a', { owner: 'new' }));
  expect([(await cluster.records('--undo last')).results, await cluster.owners()]).toEqual([
    { a: 'skipped' },
    { a: 'new' },
  ]);
});

test('if a run is killed while it hands a key back, an undo still reverses its change', async ({ cluster }) => {
  await serverSideApply(cluster, configMap('a', { owner: 'old' }));
  await runAndKillAtRequest(
    cluster,
    (request) => isHandBack(request) && request.forward(),
    `cm ${HANDOVER} --keep-managers`,
  );
  await vi.waitFor(async () => expect(Object.keys(await managersOf(cluster, 'cm a'))).toEqual(['helm Apply']), 10_000);
  expect([(await cluster.run('--undo last')).code, await cluster.owners()]).toEqual([0, { a: 'old' }]);
});
