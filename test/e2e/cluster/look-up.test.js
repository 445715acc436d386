import { expect, vi } from 'vitest';
import { countOf, HANDOVER, many, plane, test } from '../../support/fixtures.js';

const singleObjectGets = (proxy) =>
  proxy.requests.filter(({ method, name }) => method === 'GET' && name.startsWith('item-'));

test('applying or undoing a large plan uses list requests, and gets only the objects that the lists lack', async ({
  cluster,
}) => {
  await cluster.seed(many(40), { labels: { app: 'web' } });
  await cluster.run(`cm -l app=web ${HANDOVER} --save-plan plan`);
  await Promise.all([cluster.remove('item-001'), cluster.meddle('item-002', { labels: null })]);
  const proxy = await cluster.proxy();
  const { records } = await cluster.records('--apply-plan plan');
  expect(records.map(({ name }) => name)).toEqual(Object.keys(many(40)));
  expect(records.slice(0, 3).map(({ result, reason }) => reason ?? result)).toEqual([
    'changed',
    'it was deleted',
    'it no longer matches the selection',
  ]);
  expect(countOf((await cluster.records('--undo last')).results, 'changed')).toBe(38);
  expect(
    singleObjectGets(proxy)
      .map(({ name }) => name)
      .sort(),
  ).toEqual(['item-001', 'item-002']);
});

test('applying a plan stops listing when it is cheaper to get the remaining objects one by one', async ({
  cluster,
}) => {
  await cluster.seed(many(20));
  await cluster.run(`cm ${HANDOVER} --save-plan plan`);
  const proxy = await cluster.proxy(async (request) => {
    if (!request.isList) return;
    const reply = await request.forward();
    const body = reply.body.toString().replace(/"remainingItemCount":\d+/, '"remainingItemCount":100000');
    request.send({ status: 200, body });
  });
  expect(countOf((await cluster.records('--apply-plan plan --chunk-size 5')).results, 'changed')).toBe(20);
  expect([proxy.faults().length, singleObjectGets(proxy).length]).toEqual([1, 15]);
});

test('a user with only get and patch permissions can apply and undo a plan that has a label selector', async ({
  cluster,
}) => {
  await cluster.seed(many(30), { labels: { app: 'web' } });
  await cluster.run(`cm -l app=web ${HANDOVER} --save-plan plan`);
  await cluster.kubectl('create role edit --verb=get,patch --resource=configmaps');
  await cluster.kubectl('create rolebinding edit --role=edit --user=limited');
  cluster.configure({ user: { token: plane.tokens.limited } });
  await vi.waitUntil(async () => (await cluster.run('cm item-000')).code === 0, 30_000);
  for (const args of ['--apply-plan plan', '--undo last']) {
    const { code, results } = await cluster.records(args);
    expect([code, countOf(results, 'changed')]).toEqual([0, 30]);
  }
});
