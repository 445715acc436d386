import { expect } from 'vitest';
import { test } from '../support/fixtures.js';

test('kubectl completes flags, their values, and what is on the cluster', async ({ cluster }) => {
  await cluster.seed({ alpha: { owner: 'team-one', note: '$(date)' }, beta: { owner: 'team-two' } });
  const complete = async (line) =>
    (await cluster.exec(['kubectl', '__complete', 'annotate-where', ...line.split(' ')])).stdout
      .trimEnd()
      .split('\n')
      .map((candidate) => candidate.split('\t')[0]);

  expect(await complete('cm --dry')).toEqual(['--dry-run', ':4']);
  expect(await complete('cm --dry-run=s')).toEqual(['server', ':4']);
  expect(await complete('cm -o js')).toEqual(['json', 'jsonl', 'jsonpath', ':4']);
  expect(await complete('cm -o jsonp')).toEqual(['jsonpath=', ':6']);
  expect(await complete('--context ')).toEqual(['local', ':4']);
  expect(await complete('svc,configm')).toEqual(['svc,configmaps', ':4']);
  expect(await complete('cm al')).toEqual(['alpha', ':4']);
  expect(await complete(`cm -n ${cluster.namespace}`)).toEqual([cluster.namespace, ':4']);
  expect(await complete('cm --match o')).toEqual(['owner', ':6']);
  expect(await complete('cm --match owner=')).toEqual(['owner=team-one', 'owner=team-two', ':4']);
  expect(await complete('cm --match note=')).toEqual([':4']);
  expect(await complete('cm -n default --match o')).toEqual([':6']);
  expect(await complete('--apply-plan ')).toEqual([':0']);
});

test('completion is quiet when the cluster does not answer, or there is none', async ({ cluster, local }) => {
  const proxy = await cluster.proxy((request) => request.hang());
  for (const sandbox of [cluster, local]) {
    expect(await sandbox.exec(['kubectl_complete-annotate_where', 'cm', '--match', ''])).toEqual({
      code: 0,
      stdout: ':4\n',
      stderr: '',
    });
  }
  expect(proxy.faults()).not.toEqual([]);
});
