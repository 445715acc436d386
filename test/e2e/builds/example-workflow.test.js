import { cpSync } from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { parse } from 'yaml';
import { root } from '../../../scripts/lib/paths.js';
import { test } from '../../support/fixtures.js';

test('the example workflow passes a known owner, and marks the line of an unknown one', async ({ cluster }) => {
  for (const name of ['pull-request-workflow.yaml', 'owners.yaml', 'teams.txt', 'shop']) {
    cpSync(path.join(root, 'examples', name), cluster.path(name), { recursive: true });
  }
  const { run } = parse(cluster.read('pull-request-workflow.yaml')).jobs.owners.steps.at(-1);
  const check = () => cluster.shell(run, { env: { KUBECONFIG: cluster.path('none') } });
  const file = 'shop/base/service.yaml';
  const original = cluster.read(file);
  const line = original.split('\n').findIndex((text) => text.includes('owner: team-one')) + 1;

  const failed = await check();
  expect(failed.code, failed.stderr).toBe(3);
  expect(failed.stdout).toMatch(new RegExp(`^::error .*file=${file},line=${line}\\b`, 'm'));

  cluster.write(file, original.replace('owner: team-one', 'owner: platform'));
  expect(await check()).toMatchObject({ code: 0, stdout: '' });
});
