import { expect } from 'vitest';
import { test, uniqueName } from '../../support/fixtures.js';

/** Splits the team "billing": objects with the label app=tax go to "tax", and the others go to "money". */
const SPLIT_TEAM_TABLE = 'match owner,selector,owner,label team\nbilling,app=tax,tax,tax\nbilling,,money,money\n';

test.concurrent('a table with several kinds and namespaces lists each type once', async ({ cluster }) => {
  const [here, there] = [cluster.namespace, uniqueName()];
  const object = (kind, namespace, name) => ({
    apiVersion: 'v1',
    kind,
    metadata: { namespace, name, annotations: { owner: 'old' } },
  });
  await cluster.create(
    object('Namespace', undefined, there),
    ...[here, there].flatMap((namespace) => ['ConfigMap', 'Secret'].map((kind) => object(kind, namespace, 'a'))),
  );
  const rows = [
    `cm,${here},*,one`,
    `ConfigMap,${there},a,two`,
    `secrets,${there},*,three`,
    `ns,,${there},four`,
    `cm,${here},gone,five`,
  ];
  cluster.write('t.csv', ['kind,namespace,name,owner', ...rows].join('\n'));
  const proxy = await cluster.proxy();
  const { code, records, stderr } = await cluster.records('--table t.csv');
  expect([code, records.flatMap(({ rules }) => rules).sort()]).toEqual([0, ['row 2', 'row 3', 'row 4', 'row 5']]);
  expect(stderr).toContain('1 row matched nothing [unused-row]\n  t.csv:6\n');
  expect(stderr).not.toContain('By rule');
  expect(
    proxy
      .lists()
      .map(({ name }) => name)
      .sort(),
  ).toEqual(['configmaps', 'namespaces', 'secrets']);
  const owners = ['cm', 'secret', `cm -n ${there}`, `secret -n ${there}`].map(
    async (type) => (await cluster.owners(type)).a,
  );
  expect(await Promise.all(owners)).toEqual(['one', 'old', 'two', 'three']);
  expect((await cluster.owners('ns'))[there]).toBe('four');
});

test.concurrent('an unknown kind in a table is an error with a line number', async ({ cluster }) => {
  cluster.write('t.csv', 'kind,owner\ncm,a\nservise,b\n');
  expect(await cluster.run('--table t.csv')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('t.csv, line 3: the server has no type "servise"'),
  });
});

test.concurrent('a plan from a table changes an object only if the same row is still its first match, and can be undone', async ({
  cluster,
}) => {
  const billing = { owner: 'billing' };
  await cluster.seed({ applied: billing, relabelled: billing, drifted: billing });
  cluster.write('t.csv', SPLIT_TEAM_TABLE);
  expect((await cluster.run('cm --table t.csv --save-plan p')).code).toBe(0);
  await cluster.meddle('applied', { labels: { unrelated: 'x' } });
  await cluster.meddle('relabelled', { labels: { app: 'tax' } });
  await cluster.meddle('drifted', { annotations: { owner: 'theirs' } });
  expect((await cluster.records('--apply-plan p')).results).toEqual({
    applied: 'changed',
    relabelled: 'skipped',
    drifted: 'failed',
  });
  expect(await cluster.owners()).toEqual({ applied: 'money', relabelled: 'billing', drifted: 'theirs' });

  await cluster.meddle('applied', { labels: { app: 'tax' } });
  expect((await cluster.records('--undo last')).results).toEqual({ applied: 'changed' });
  const { annotations, labels } = (await cluster.get('cm applied')).metadata;
  expect([annotations, labels]).toEqual([billing, { app: 'tax', unrelated: 'x' }]);
});

test.concurrent('a table that swaps two values is applied exactly once, even if every reply to a patch is lost', async ({
  cluster,
}) => {
  await cluster.seed({ one: { owner: 'a' }, two: { owner: 'b' } });
  cluster.write('t.csv', 'match owner,owner\na,b\nb,a\n');
  const proxy = await cluster.proxy(async (request) => request.isPatch && request.reset(await request.forward()));
  expect(await cluster.records('cm --table t.csv')).toMatchObject({
    code: 0,
    results: { one: 'changed', two: 'changed' },
  });
  expect([await cluster.owners(), proxy.faults().length >= 2]).toEqual([{ one: 'b', two: 'a' }, true]);
});

test.concurrent('after a conflict, the row for the object is chosen again, using its new labels and annotations', async ({
  cluster,
}) => {
  await cluster.seed({ a: { owner: 'billing' }, b: { owner: 'billing' } });
  cluster.write('t.csv', SPLIT_TEAM_TABLE);
  const otherChanges = { a: { labels: { app: 'tax' } }, b: { annotations: { owner: 'theirs' } } };
  await cluster.proxy(
    ({ isPatch, attempt, name }) => isPatch && attempt === 1 && cluster.meddle(name, otherChanges[name]),
  );
  expect((await cluster.records('cm --table t.csv')).records).toMatchObject([
    { result: 'changed', rules: ['row 2'] },
    { result: 'skipped' },
  ]);
  expect(await cluster.owners()).toEqual({ a: 'tax', b: 'theirs' });
  await cluster.run('--undo last');
  expect(await cluster.owners()).toEqual({ a: 'billing', b: 'theirs' });
});

test.concurrent('a row whose kind is * is an error if the command names no types', async ({ cluster }) => {
  cluster.write('t.csv', 'kind,name,owner\nsvc,web,a\n*,api,b\n');
  cluster.write('r.yaml', 'rules:\n  - table: t.csv\n');
  for (const command of ['--table t.csv', '--rules r.yaml']) {
    const { code, stderr } = await cluster.run(command);
    expect([code, stderr]).toEqual([2, expect.stringContaining('Not every row of t.csv names a kind.')]);
  }
});
