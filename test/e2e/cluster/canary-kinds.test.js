import { expect } from 'vitest';
import { HANDOVER, many, test } from '../../support/fixtures.js';
import { workload } from '../../support/objects.js';

test('with several kinds, --limit says which it covers, and naming a type narrows it', async ({ cluster }) => {
  await cluster.seed(many(2));
  await cluster.create(...['a', 'b'].map((name) => workload('Deployment', name, { annotations: { owner: 'old' } })));
  await cluster.run(`cm,deploy ${HANDOVER} --save-plan plan`);
  const preview = async (args) => (await cluster.run(`${args} --dry-run`)).stderr;

  expect(await preview(`cm,deploy ${HANDOVER} --limit 3`)).toContain(
    'this canary covers configmap, deployment.apps.\n',
  );
  expect(await preview('--apply-plan plan --limit 4')).not.toContain('this canary covers');
  const narrowed = await cluster.run('deployment.apps --apply-plan plan --limit 1 --dry-run');
  expect(narrowed.stdout).toMatch(/^deployment.apps\/a\n/);
  expect(narrowed.stderr).not.toContain('this canary covers');

  const { code, stderr } = await cluster.run('--apply-plan plan --limit 1 --warnings-as-errors');
  expect(code).toBe(0);
  expect(stderr).toContain('this canary covers configmap. It does not try deployment.apps.\n');
  expect(stderr).toContain('name only its resource type in the command, such as deployment.apps.');
});
