import { expect } from 'vitest';
import { test } from '../../support/fixtures.js';
import { defineFreeWidgets, mapLines, undoOf } from '../../support/nested-maps.js';
import { workload } from '../../support/objects.js';
import { parseLines } from '../../support/sandbox.js';

const HANDOVER = '--nested --match owner=old --set owner=new';
const item = (owner, fields = {}, annotations = {}) => ({ ...fields, annotations: { owner, ...annotations } });

test('a plan and an undo follow a list item that has moved', async ({ cluster }) => {
  const { type, add, spec, meddle } = await defineFreeWidgets(cluster);
  const named = (owner, image) => item(owner, { name: 'x', image });
  await add('a', { items: [named('old', 'v1')] });
  await cluster.run(`${type} ${HANDOVER} --save-plan plan`);

  const added = item('old', { name: 'added' });
  await meddle('a', { items: [added, named('old', 'v2')] });
  const edit = await cluster.records('--apply-plan plan');
  expect([edit.code, mapLines(edit)]).toEqual([0, ['a .spec.items[1].annotations changed']]);
  expect(await spec('a')).toEqual({ items: [added, named('new', 'v2')] });

  const other = item('new', { name: 'other' });
  await meddle('a', { items: [named('new', 'v3'), other] });
  expect((await cluster.run(undoOf(edit))).code).toBe(0);
  expect(await spec('a')).toEqual({ items: [named('old', 'v3'), other] });
});

test('an undo tells apart items that differ only in their annotations', async ({ cluster }) => {
  const { type, add, spec, meddle } = await defineFreeWidgets(cluster);
  const [edited, other] = [(owner) => item(owner, {}, { id: '1' }), item('new', {}, { id: '2' })];
  await add('a', { items: [edited('old'), other] });
  const edit = await cluster.run(`${type} ${HANDOVER}`);
  await meddle('a', { items: [other, edited('new')] });
  expect((await cluster.run(undoOf(edit))).code).toBe(0);
  expect(await spec('a')).toEqual({ items: [other, edited('old')] });
});

test('an undo fails if the list item or the template is gone', async ({ cluster }) => {
  const { type, add, spec, meddle } = await defineFreeWidgets(cluster);
  await add('a', { items: [item('old', { name: 'x' })] });
  await add('b', { template: { metadata: item('old') } });
  const edit = await cluster.run(`${type} --nested --match owner --remove owner`);
  const replaced = { items: [{ name: 'y', annotations: {} }] };
  await meddle('a', replaced);
  await meddle('b', { template: null });

  const undo = await cluster.records(undoOf(edit));
  expect([undo.code, undo.results]).toEqual([1, { a: 'failed', b: 'failed' }]);
  expect([await spec('a'), await spec('b')]).toEqual([replaced, {}]);
});

test('an undo restores emptied maps exactly', async ({ cluster }) => {
  const { type, add, spec } = await defineFreeWidgets(cluster);
  const content = { empty: { annotations: {} }, one: item('old'), items: [item('old')] };
  await add('a', content);
  const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  const deployment = workload('Deployment', 'web', { template: { owner: 'old' } });
  deployment.spec.template.spec.volumes = [
    { name: 'v', ephemeral: { volumeClaimTemplate: { metadata: item('old'), spec: claim } } },
  ];
  await cluster.create(deployment);
  const before = (await cluster.get('deploy web')).spec;

  const edit = await cluster.records(`${type},deploy --nested --match owner --remove owner`);
  expect([edit.code, edit.records.length]).toEqual([0, 4]);
  expect(JSON.stringify([await spec('a'), (await cluster.get('deploy web')).spec])).not.toContain('owner');
  expect((await cluster.run(undoOf(edit))).code).toBe(0);
  expect([await spec('a'), (await cluster.get('deploy web')).spec]).toEqual([content, before]);
});

test('a plan checks the selection and the values of each map again', async ({ cluster }) => {
  const { type, add, meddle } = await defineFreeWidgets(cluster);
  for (const name of ['drifted', 'same', 'unselected'])
    await add(name, { one: item('old', {}, { tier: '1' }) }, { tier: '1', owner: 'old' });
  const filter = "@.metadata.annotations.owner=='old'";
  await cluster.run(`${type} ${HANDOVER} --match tier=1 --where ${filter} --save-plan plan`);
  await meddle('drifted', { one: item('theirs') });
  await meddle('unselected', { one: { annotations: { tier: '2' } } });

  const { results, records } = await cluster.records('--apply-plan plan');
  expect(results).toEqual({ drifted: 'failed', same: 'changed', unselected: 'skipped' });
  expect(records[0].reason).toContain('annotation owner in .spec.one.annotations has drifted');
});

test('only a file that names a nested map has version 3', async ({ cluster }) => {
  await cluster.seed({ a: { owner: 'old' } });
  await cluster.create(workload('Deployment', 'web', { template: { owner: 'old' } }));
  const versionOf = async (args) => {
    await cluster.run(`${args} --save-plan plan`);
    return parseLines(cluster.read('plan'))[0].version;
  };
  expect(await versionOf('deploy --pod-template --match owner=old --set owner=new')).toBe(1);
  expect(await versionOf(`cm ${HANDOVER}`)).toBe(2);
  expect(await versionOf(`deploy ${HANDOVER}`)).toBe(3);
});

test('--was takes an object only if it matches all the maps that recorded the key', async ({ cluster }) => {
  const { type, add, spec } = await defineFreeWidgets(cluster);
  await add('both', { one: item('search'), two: item('recs') });
  await add('recs', { one: item('recs') });
  await add('search', { one: item('search'), two: item('search') });
  const edit = await cluster.run(`${type} --nested --match owner --set owner=merged`);

  const undo = await cluster.records(`${undoOf(edit)} --was owner=search`);
  expect([undo.code, undo.results]).toEqual([1, { search: 'changed' }]);
  expect(undo.stderr).toMatch(/was-selects-some-maps.*both.*not .spec.two.annotations/s);
  expect(await spec('both')).toEqual({ one: item('merged'), two: item('merged') });

  expect((await cluster.records(`${undoOf(edit)} ${type} recs`)).results).toEqual({ recs: 'changed' });
  expect((await cluster.run(`${undoOf(edit)} --nested --match owner`)).code).toBe(2);
});

test('a run that --limit stopped is finished and undone as one', async ({ cluster }) => {
  const { type, add, spec } = await defineFreeWidgets(cluster);
  for (const name of 'ab') await add(name, { items: [item('old')] });
  const first = await cluster.run(`${type} ${HANDOVER} --limit 1`);
  const finish = await cluster.records(undoOf(first).replace('undo', 'apply-plan'));
  expect(finish.results).toEqual({ a: 'unchanged', b: 'changed' });
  expect((await cluster.records(undoOf(finish))).results).toEqual({ a: 'changed', b: 'changed' });
  expect(await spec('b')).toEqual({ items: [item('old')] });
});
