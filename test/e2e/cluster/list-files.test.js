import { expect } from 'vitest';
import { test } from '../../support/fixtures.js';
import { parseLines } from '../../support/sandbox.js';

test('a plan stores the values of an @FILE list, and uses them even if the file changes later', async ({ cluster }) => {
  await cluster.seed({
    kept: { owner: 'pay' },
    orphaned: { owner: 'gone', tier: 'a' },
    moved: { owner: 'gone', tier: 'a' },
  });
  cluster.write('teams.txt', 'a\r\nb\r\n');
  const args = ['cm', '--match', 'owner=gone', '--match', 'tier in @teams.txt', '--set', 'owner=new'];
  expect((await cluster.run([...args, '--save-plan', 'plan'])).code).toBe(0);
  expect(parseLines(cluster.read('plan'))[0]).toMatchObject({ version: 2, lists: { 'teams.txt': ['a', 'b'] } });

  cluster.write('teams.txt', 'c\n');
  await cluster.meddle('moved', { annotations: { tier: 'c' } });
  expect((await cluster.records('--apply-plan plan')).results).toEqual({ orphaned: 'changed', moved: 'skipped' });
  expect((await cluster.run('--undo last')).code).toBe(0);
  expect(await cluster.owners()).toEqual({ kept: 'pay', orphaned: 'gone', moved: 'gone' });
});

test('rules from standard input find their @FILE lists in the working directory', async ({ cluster }) => {
  await cluster.seed({ kept: { owner: 'pay' }, orphaned: { owner: 'gone' } });
  cluster.write('teams.txt', 'pay\n');
  const input = 'rules:\n- match: [owner, owner notin @teams.txt]\n  set: {owner: 0080}\n';
  expect((await cluster.run('cm --rules -', { input })).code).toBe(0);
  expect(await cluster.owners()).toEqual({ kept: 'pay', orphaned: '0080' });
});

test.for([
  ['@.metadata.name=~/^a/', 1],
  ['@.metadata.name!~/^b/', 2],
  ['@.metadata[?(@.owner!~/^b/)]', 2],
])('a plan with --where %s is saved in file format version %i', async ([filter, version], { cluster }) => {
  await cluster.seed({ a: { owner: 'a' }, b: { owner: 'b' } });
  await cluster.run(['cm', '--match', 'owner', '--where', filter, '--set', 'owner=new', '--save-plan', 'plan']);
  expect(parseLines(cluster.read('plan'))[0].version).toBe(version);
  expect((await cluster.records('--apply-plan plan')).results).toEqual({ a: 'changed' });
});
