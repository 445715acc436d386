import { expect } from 'vitest';
import { HANDOVER, test } from '../../support/fixtures.js';

/** Runs an edit. `interfere` changes the object after the plugin has listed it and before the first patch arrives. */
async function editWithConflict(cluster, args, interfere) {
  await cluster.seed({ a: { owner: 'old' } }, { labels: { app: 'web' } });
  const proxy = await cluster.proxy((request) => request.isPatch && request.attempt === 1 && interfere());
  const { code, records } = await cluster.records(`cm ${args}`);
  expect(proxy.conflicts()).toHaveLength(1);
  return { code, ...records[0], stored: (await cluster.annotations()).a };
}

test("after a conflict, someone else's change to another key is kept and the edit is still made", async ({
  cluster,
}) => {
  const outcome = await editWithConflict(cluster, `${HANDOVER} -l app=web`, () =>
    cluster.meddle('a', { annotations: { note: 'theirs' } }),
  );
  expect(outcome).toMatchObject({ code: 0, result: 'changed', stored: { owner: 'new', note: 'theirs' } });
});

test('an object that stops matching between the list and the patch is skipped', async ({ cluster }) => {
  const outcome = await editWithConflict(cluster, HANDOVER, () =>
    cluster.meddle('a', { annotations: { owner: 'theirs' } }),
  );
  expect(outcome).toMatchObject({
    code: 0,
    result: 'skipped',
    reason: 'it no longer matches the selection',
    stored: { owner: 'theirs' },
  });
});

test('an object that stops matching the label selector before the patch is skipped', async ({ cluster }) => {
  const outcome = await editWithConflict(cluster, `${HANDOVER} -l app=web`, () =>
    cluster.meddle('a', { labels: { app: 'db' } }),
  );
  expect(outcome).toMatchObject({ code: 0, result: 'skipped', stored: { owner: 'old' } });
});

test('an object that stops matching the field selector before the patch is skipped', async ({ cluster }) => {
  const pods = `/api/v1/namespaces/${cluster.namespace}/pods`;
  await cluster.api('POST', pods, { metadata: { name: 'a' }, spec: { containers: [{ name: 'a', image: 'a' }] } });
  const proxy = await cluster.proxy(
    (request) => request.isPatch && cluster.api('PATCH', `${pods}/a/status`, { status: { phase: 'Running' } }),
  );
  expect((await cluster.records('pods --field-selector status.phase=Pending --set owner=new')).results).toEqual({
    a: 'skipped',
  });
  expect(await cluster.annotations('pods')).toEqual({ a: {} });
  expect(proxy.conflicts()).toHaveLength(1);
});

test('an object that is deleted before the patch is skipped', async ({ cluster }) => {
  expect(await editWithConflict(cluster, HANDOVER, () => cluster.remove('a'))).toMatchObject({
    code: 0,
    result: 'skipped',
    reason: 'it was deleted',
  });
});

test('an object that was deleted and created again is skipped', async ({ cluster }) => {
  const outcome = await editWithConflict(cluster, HANDOVER, () =>
    cluster.remove('a').then(() => cluster.seed({ a: { owner: 'old' } })),
  );
  expect(outcome).toMatchObject({
    code: 0,
    result: 'skipped',
    reason: 'it was deleted and created again',
    stored: { owner: 'old' },
  });
});

test('a key that someone has just set is not overwritten', async ({ cluster }) => {
  const outcome = await editWithConflict(cluster, '--match owner --set tier=1', () =>
    cluster.meddle('a', { annotations: { tier: '2' } }),
  );
  expect(outcome).toMatchObject({ code: 1, result: 'failed', stored: { tier: '2' } });
});

test('after a conflict, the edit is computed from the new value, and undo restores that value', async ({ cluster }) => {
  const outcome = await editWithConflict(cluster, '--all --replace owner=/old/new/', () =>
    cluster.meddle('a', { annotations: { owner: 'older' } }),
  );
  expect(outcome).toMatchObject({
    result: 'changed',
    changes: [{ from: 'older', to: 'newer' }],
    stored: { owner: 'newer' },
  });
  await cluster.run('--undo last');
  expect(await cluster.owners()).toEqual({ a: 'older' });
});

test('an object fails after five patches in a row have a conflict', async ({ cluster }) => {
  await cluster.seed({ a: { owner: 'old' } });
  const proxy = await cluster.proxy(
    (request) => request.isPatch && cluster.meddle('a', { annotations: { count: String(request.attempt) } }),
  );
  expect(await cluster.records(`cm ${HANDOVER}`)).toMatchObject({
    code: 1,
    records: [{ result: 'failed', reason: expect.stringContaining('kept changing') }],
  });
  expect([proxy.patches().length, await cluster.annotations()]).toEqual([5, { a: { owner: 'old', count: '5' } }]);
});
