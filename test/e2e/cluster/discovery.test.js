import path from 'node:path';
import { expect, vi } from 'vitest';
import { startControlPlane } from '../../../scripts/lib/control-plane.js';
import { compareWithKubectl } from '../../support/connection.js';
import { HANDOVER, openCluster, plane, test } from '../../support/fixtures.js';
import { workload } from '../../support/objects.js';

// A broken API would disturb the other tests, so each of these tests starts its own API server.
test.for(['a current server', 'a server without aggregated discovery'])(
  'on %s, a broken aggregated API does not prevent edits of other types',
  async (version, { local, skip, onTestFinished }) => {
    const binariesFolder = version === 'a current server' ? plane?.binaries : plane?.oldBinaries;
    if (!binariesFolder) skip('the binaries for this API server are not available');
    const controlPlane = await startControlPlane({
      binaries: plane.binaries,
      apiServer: path.join(binariesFolder, 'kube-apiserver'),
      folder: local.path('plane'),
    });
    onTestFinished(controlPlane.stop);
    const cluster = await openCluster(controlPlane);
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

test('an edit works with an API server that returns only plain JSON, with no tables or metadata-only lists', async ({
  cluster,
}) => {
  await cluster.seed({ a: { owner: 'old' } });
  await cluster.proxy(({ headers }) => {
    headers.accept = headers.accept.split(',').at(-1);
  });
  expect(await cluster.run(`cm ${HANDOVER} -o wide`)).toMatchObject({
    code: 0,
    stdout: 'NAME   OWNER   RESULT\na      new     changed\n',
  });
});

const replyWithJson = (request, body) =>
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
])('a discovery response with %s is accepted, as in kubectl', async ([, pathname, alter], { cluster }) => {
  let alteredResponses = 0;
  const proxy = await cluster.proxy(async (request) => {
    if (!/^\/apis?$/.test(request.url.pathname) && request.url.pathname !== pathname) return;
    Object.assign(request.headers, { accept: 'application/json', 'accept-encoding': 'identity' });
    if (request.url.pathname !== pathname) return;
    alteredResponses += request.headers['user-agent'].startsWith('kubectl-annotate-where');
    replyWithJson(request, alter(JSON.parse((await request.forward()).body)));
  });
  expect(await compareWithKubectl(cluster, [proxy])).toMatchObject({ works: true });
  expect(alteredResponses).toBe(1);
});

test('an aggregated discovery response may have null in place of an empty list', async ({ cluster }) => {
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

test('if a server has no core API, its other API groups still work, and --all-kinds reports that v1 is missing', async ({
  cluster,
}) => {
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
