import path from 'node:path';
import { expect, vi } from 'vitest';
import { startControlPlane } from '../../../scripts/lib/control-plane.js';
import { compareWithKubectl } from '../../support/connection.js';
import { HANDOVER, openCluster, plane, test } from '../../support/fixtures.js';
import { workload } from '../../support/objects.js';

// A broken API would disturb the other tests, so each of these has a server of its own.
test.for(['a current server', 'a server without aggregated discovery'])(
  'on %s, a broken aggregated API affects only itself',
  async (version, { local, skip, onTestFinished }) => {
    const servers = version === 'a current server' ? plane?.binaries : plane?.oldBinaries;
    if (!servers) skip('there is no such server');
    const own = await startControlPlane({
      binaries: plane.binaries,
      apiServer: path.join(servers, 'kube-apiserver'),
      folder: local.path('plane'),
    });
    onTestFinished(own.stop);
    const cluster = await openCluster(own);
    onTestFinished(cluster.close);

    await cluster.create(workload('Deployment', 'web', { annotations: { owner: 'old' } }));
    await cluster.api('POST', '/apis/apiregistration.k8s.io/v1/apiservices', {
      metadata: { name: 'v1.broken.example.com' },
      spec: {
        group: 'broken.example.com',
        version: 'v1',
        groupPriorityMinimum: 100,
        versionPriority: 100,
        insecureSkipTLSVerify: true,
        service: { namespace: 'default', name: 'absent' },
      },
    });
    await vi.waitFor(
      async () => expect((await cluster.run('gadgets')).stderr).toContain('broken.example.com/v1'),
      60_000,
    );

    expect(await cluster.run(`all ${HANDOVER}`)).toMatchObject({
      code: 0,
      stdout: 'deployment.apps/web annotated\n',
      stderr: expect.not.stringContaining('broken'),
    });
    expect(await cluster.records('--all-kinds --match owner --remove owner')).toMatchObject({
      code: 1,
      results: { web: 'changed' },
      stderr: expect.stringContaining('cannot list the kinds of broken.example.com/v1'),
    });
  },
);

test('an API that knows only plain JSON works', async ({ cluster }) => {
  await cluster.seed({ a: { owner: 'old' } });
  await cluster.proxy(({ headers }) => {
    headers.accept = headers.accept.split(',').at(-1);
  });
  expect(await cluster.run(`cm ${HANDOVER} -o wide`)).toMatchObject({
    code: 0,
    stdout: 'NAME   OWNER   RESULT\na      new     changed\n',
  });
});

const answer = (request, body) =>
  request.send({ status: 200, headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) });

test.concurrent.for([
  ['no resources', '/apis/batch/v1', (list) => ({ ...list, resources: null })],
  ['no groups', '/apis', (root) => ({ ...root, groups: null })],
  ['no kind', '/apis', ({ groups }) => ({ groups })],
  [
    'a group with no versions',
    '/apis',
    (root) => ({ ...root, groups: [{ name: 'a.io', versions: null, preferredVersion: { groupVersion: '' } }] }),
  ],
])('discovery with %s works as in kubectl', async ([, pathname, alter], { cluster }) => {
  let altered = 0;
  const proxy = await cluster.proxy(async (request) => {
    if (!/^\/apis?$/.test(request.url.pathname) && request.url.pathname !== pathname) return;
    Object.assign(request.headers, { accept: 'application/json', 'accept-encoding': 'identity' });
    if (request.url.pathname !== pathname) return;
    altered += request.headers['user-agent'].startsWith('kubectl-annotate-where');
    answer(request, alter(JSON.parse((await request.forward()).body)));
  });
  expect(await compareWithKubectl(cluster, [proxy])).toMatchObject({ works: true });
  expect(altered).toBe(1);
});

test('aggregated discovery may hold null for an empty list', async ({ cluster }) => {
  const items = [
    { metadata: { name: 'a.io' }, versions: null },
    { metadata: { name: 'b.io' }, versions: [{ version: 'v1', resources: null }] },
  ];
  const proxy = await cluster.proxy(async (request) => {
    if (request.url.pathname !== '/apis') return;
    const headers = { 'content-type': request.headers.accept.split(',')[0] };
    request.send({ status: 200, headers, body: JSON.stringify({ kind: 'APIGroupDiscoveryList', items }) });
  });
  expect(await compareWithKubectl(cluster, [proxy])).toMatchObject({ works: true });
  expect((await cluster.run('deployments')).stderr).toContain('"deployments"');
  expect(proxy.faults()).not.toEqual([]);
});

test('a server with no core API serves its groups, and --all-kinds says what is missing', async ({ cluster }) => {
  const proxy = await cluster.proxy(
    (request) => request.url.pathname === '/api' && request.refuse(404, { reason: 'NotFound' }),
  );
  expect([(await cluster.exec('kubectl get deploy')).code, (await cluster.run('deploy')).code]).toEqual([0, 0]);
  expect(await cluster.run('--all-kinds --match owner')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('cannot list the kinds of v1'),
  });
  expect(proxy.faults()).not.toEqual([]);
});
