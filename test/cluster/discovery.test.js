import path from 'node:path';
import { expect, vi } from 'vitest';
import { startControlPlane } from '../../scripts/lib/control-plane.js';
import { HANDOVER, openCluster, plane, test } from '../support/fixtures.js';
import { workload } from '../support/objects.js';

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
