import { expect } from 'vitest';
import { test } from '../../support/fixtures.js';
import { service, workload } from '../../support/objects.js';

const TO_CLUSTER_IP = 'svc lb --set-field .spec.type=ClusterIP --overwrite';

async function createLoadBalancer(cluster) {
  const ports = [80, 443].map((port) => ({ name: `p${port}`, port }));
  await cluster.create({
    ...service('lb'),
    spec: { type: 'LoadBalancer', externalTrafficPolicy: 'Local', loadBalancerIP: '192.0.2.1', ports },
  });
  return specOf(cluster, 'svc lb');
}
const specOf = async (cluster, resource) => (await cluster.get(resource)).spec;

test.concurrent('other fields that the server changes after a patch are shown, and undo restores them', async ({
  cluster,
}) => {
  const spec = await createLoadBalancer(cluster);
  const dropped = `.spec.ports[1].nodePort: ${spec.ports[1].nodePort} → <none>`;
  expect((await cluster.run(`${TO_CLUSTER_IP} --dry-run=server`)).stdout).toContain(dropped);
  const { code, records, stderr } = await cluster.records(`${TO_CLUSTER_IP} --journal edit`);
  expect([code, stderr]).toEqual([0, expect.stringContaining('the server also changes .spec.ports[*].nodePort')]);
  expect(records[0].serverChanges).toContainEqual({ path: '.spec.externalTrafficPolicy', from: 'Local', to: null });
  const edited = await specOf(cluster, 'svc lb');

  expect((await cluster.run('--inspect edit')).stdout).toContain(dropped);
  expect((await cluster.run('--undo edit --dry-run')).stdout).toContain(
    '.spec.externalTrafficPolicy: <none> → "Local" (restored too)',
  );
  expect([(await cluster.run('--undo edit --journal undo')).code, await specOf(cluster, 'svc lb')]).toEqual([0, spec]);
  // A reader of version 2 would finish this undo without those fields.
  expect(JSON.parse(cluster.read('undo').split('\n')[0]).version).toBe(3);
  expect([(await cluster.run('--undo undo')).code, await specOf(cluster, 'svc lb')]).toEqual([0, edited]);
});

test.concurrent('fields that the server changed are recorded even if the reply to the patch is lost', async ({
  cluster,
}) => {
  const spec = await createLoadBalancer(cluster);
  await cluster.proxy(
    async (request) => request.isPatch && request.attempt === 1 && request.reset(await request.forward()),
  );
  expect((await cluster.run(TO_CLUSTER_IP)).code).toBe(0);
  expect([(await cluster.run('--undo last')).code, await specOf(cluster, 'svc lb')]).toEqual([0, spec]);
});

test.concurrent('if undo cannot restore a field that the server changed, it fails, names the field and writes nothing', async ({
  cluster,
}) => {
  const { ports } = await createLoadBalancer(cluster);
  await cluster.run(TO_CLUSTER_IP);
  const reordered = (await specOf(cluster, 'svc lb')).ports.reverse();
  await cluster.api('PATCH', `/api/v1/namespaces/${cluster.namespace}/services/lb`, { spec: { ports: reordered } });
  expect(await cluster.run('--undo last')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`cannot restore .spec.ports[0].nodePort to ${ports[0].nodePort}`),
  });
  expect((await specOf(cluster, 'svc lb')).type).toBe('ClusterIP');
});

test.concurrent('setting an empty string succeeds when the server removes the field instead, and can be undone', async ({
  cluster,
}) => {
  const spec = await createLoadBalancer(cluster);
  const { code, records } = await cluster.records('svc lb --set-field .spec.loadBalancerIP= --overwrite --allow-empty');
  expect([code, records[0].changes]).toMatchObject([0, [{ from: '192.0.2.1', to: null }]]);
  expect([(await cluster.run('--undo last')).code, await specOf(cluster, 'svc lb')]).toEqual([0, spec]);
});

test.concurrent.for(['with', 'without'])(
  'undo removes a serviceAccountName that the run added, %s serverChanges in the journal',
  async (withOrWithout, { cluster }) => {
    await cluster.create(workload('Deployment', 'web'));
    const spec = await specOf(cluster, 'deploy web');
    await cluster.run('deploy web --set-field .spec.template.spec.serviceAccountName=shop --journal edit');
    if (withOrWithout === 'without')
      cluster.write('edit', cluster.read('edit').replace('"serverChanges"', '"ignored"'));
    expect([(await cluster.run('--undo edit')).code, await specOf(cluster, 'deploy web')]).toEqual([0, spec]);
  },
);
