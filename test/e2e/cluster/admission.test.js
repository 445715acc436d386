import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import https from 'node:https';
import { json } from 'node:stream/consumers';
import { expect, vi } from 'vitest';
import { HANDOVER, plane, test } from '../../support/fixtures.js';

/** Registers a mutating webhook that gives `response` to every update of a ConfigMap in the test's namespace. */
async function installWebhook(cluster, response) {
  const cert = readFileSync(plane.ca);
  let calls = 0;
  const server = https.createServer({ cert, key: readFileSync(plane.key) }, async (incoming, reply) => {
    const { apiVersion, kind, request } = await json(incoming);
    calls++;
    reply.end(JSON.stringify({ apiVersion, kind, response: { uid: request.uid, ...response } }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cluster.onClose(() => server.close().closeAllConnections());
  await cluster.api('POST', '/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations', {
    metadata: { name: cluster.namespace },
    webhooks: [
      {
        name: 'test.example.com',
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
        clientConfig: { url: `https://127.0.0.1:${server.address().port}`, caBundle: cert.toString('base64') },
        namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': cluster.namespace } },
        rules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['UPDATE'], resources: ['configmaps'] }],
      },
    ],
  });
  // The API server needs a moment before it starts to call a new webhook.
  await vi.waitUntil(
    () =>
      cluster
        .kubectl('label cm a probe=1 --dry-run=server')
        .catch(() => {})
        .then(() => calls > 0),
    30_000,
  );
}

test.for([403, 409, 500])(
  'a patch that a webhook denies with status %i is not retried, and --dry-run=server also reports the denial',
  async (code, { cluster }) => {
    await cluster.seed({ a: { owner: 'old' } });
    await installWebhook(cluster, { allowed: false, status: { code, message: 'owners are frozen' } });
    const proxy = await cluster.proxy();
    const denied = { code: 1, records: [{ result: 'failed', reason: expect.stringContaining('owners are frozen') }] };
    expect(await cluster.records(`cm ${HANDOVER}`)).toMatchObject(denied);
    expect(proxy.patches()).toHaveLength(1);
    expect(await cluster.records(`cm ${HANDOVER} --dry-run=server`)).toMatchObject(denied);
  },
);

test('each warning from a webhook is printed once, even if it is sent for several objects', async ({ cluster }) => {
  await cluster.seed({ a: { owner: 'old' }, b: { owner: 'old' } });
  await installWebhook(cluster, { allowed: true, warnings: ['use "team", not owner', 'été'] });
  const { stderr } = await cluster.run(`cm ${HANDOVER}`);
  expect(stderr.match(/^Warning: .*/gm)).toEqual([
    'Warning: use "team", not owner [server-warning]',
    'Warning: été [server-warning]',
  ]);
});

test('a key that a webhook sets back to its old value is not reported as changed', async ({ cluster }) => {
  await cluster.seed({ a: { owner: 'old' } });
  const patch = btoa(JSON.stringify([{ op: 'add', path: '/metadata/annotations/owner', value: 'old' }]));
  await installWebhook(cluster, { allowed: true, patchType: 'JSONPatch', patch });
  expect(await cluster.records(`cm ${HANDOVER} --set note=1`)).toMatchObject({
    code: 1,
    records: [
      { result: 'failed', reason: expect.stringContaining('did not keep owner'), changes: [{ key: 'note', to: '1' }] },
    ],
  });
  const remaining = await cluster.records(['--apply-plan', cluster.journals()[0], '--dry-run']);
  expect(remaining.records).toMatchObject([{ result: 'planned', changes: [{ key: 'owner' }] }]);
  expect((await cluster.run('--undo last')).code).toBe(0);
  expect(await cluster.annotations()).toEqual({ a: { owner: 'old' } });
});
