import { expect } from 'vitest';
import { test } from '../../support/fixtures.js';
import { workload } from '../../support/objects.js';

// A real controller lags only now and then, so the proxy plays one that has not yet seen the Deployment's patch.
test('a key is removed from a ReplicaSet only after the controller has stopped copying it', async ({ cluster }) => {
  const { api, namespace } = cluster;
  const pathOf = (resource) => `/apis/apps/v1/namespaces/${namespace}/${resource}/web`;
  const observe = (observedGeneration) =>
    api('PATCH', `${pathOf('deployments')}/status`, { status: { observedGeneration } });
  const annotations = { pager: 'on-call' };
  await cluster.create(workload('Deployment', 'web', { annotations }));
  const { uid } = (await observe(1)).metadata;
  const ownerReferences = [{ apiVersion: 'apps/v1', kind: 'Deployment', name: 'web', uid, controller: true }];
  await cluster.create(workload('ReplicaSet', 'web', { annotations, metadata: { ownerReferences } }));

  let isLagging = false;
  await cluster.proxy(async (request) => {
    const reply = await request.forward();
    if (request.url.pathname === pathOf('deployments')) {
      // It catches up after the first read that follows the patch.
      if (isLagging) await observe(2);
      isLagging = request.isPatch;
    }
    if (request.isPatch && request.url.pathname === pathOf('replicasets') && isLagging)
      await api('PATCH', pathOf('replicasets'), { metadata: { annotations } });
    request.send(reply);
  });

  const { code } = await cluster.run('deploy,rs --match pager --remove pager');
  expect([code, (await api('GET', pathOf('replicasets'))).metadata.annotations]).toEqual([0, undefined]);
});
