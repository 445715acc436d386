import { readFileSync } from 'node:fs';
import https from 'node:https';
import { expect, vi } from 'vitest';
import { kubeconfigFor } from '../../scripts/lib/workspace.js';
import { listen } from '../support/connection.js';
import { countOf, HANDOVER, many, plane, test } from '../support/fixtures.js';
import { parseLines } from '../support/sandbox.js';

const apiVersion = 'client.authentication.k8s.io/v1';

/** Installs a plugin beside a kubeconfig in a subfolder. `status` is code, in which `run` counts from 1. */
function installPlugin(cluster, status, { server = plane.server, ...exec } = {}) {
  cluster.write(
    'config/login.cjs',
    `#!/usr/bin/env node
const fs = require('node:fs');
const info = JSON.parse(process.env.KUBERNETES_EXEC_INFO);
fs.appendFileSync('runs', JSON.stringify({ info, args: process.argv.slice(2), team: process.env.TEAM }) + '\\n');
const run = fs.readFileSync('runs', 'utf8').split('\\n').length - 1;
const token = ${JSON.stringify(plane.tokens.engineer)};
console.error('Password:');
console.log(JSON.stringify({ apiVersion: info.apiVersion, kind: 'ExecCredential', status: ${status} }));`,
    0o755,
  );
  const user = {
    exec: {
      apiVersion,
      command: './login.cjs',
      args: ['a b'],
      env: [{ name: 'TEAM', value: 'x' }],
      interactiveMode: 'IfAvailable',
      provideClusterInfo: true,
      ...exec,
    },
  };
  cluster.env.KUBECONFIG = cluster.write(
    'config/kubeconfig',
    kubeconfigFor({ ...plane, server }, { namespace: cluster.namespace, user }),
  );
  return () => parseLines(cluster.read('runs'));
}

test('an exec plugin runs once, with what kubectl gives it, and its stderr is shown', async ({ cluster }) => {
  await cluster.seed(many(20));
  const runs = installPlugin(cluster, '{ token }');
  expect((await cluster.exec('kubectl get cm')).code).toBe(0);
  expect(await cluster.run(`cm ${HANDOVER}`)).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/^Password:\n20 changed/),
  });
  expect(runs()).toEqual([runs()[0], runs()[0]]);
});

test('an exec plugin can give a client certificate', async ({ cluster }) => {
  const [clientCertificateData, clientKeyData] = [plane.client.certificate, plane.client.key].map((file) =>
    readFileSync(file, 'utf8'),
  );
  installPlugin(cluster, JSON.stringify({ clientCertificateData, clientKeyData }));
  expect((await cluster.run('cm')).code).toBe(0);
});

test('an expired credential is renewed', async ({ cluster }) => {
  const runs = installPlugin(cluster, '{ token, expirationTimestamp: new Date(run === 1 ? 0 : Date.now() + 1e6) }');
  expect([(await cluster.run('cm')).code, runs().length]).toEqual([0, 2]);
});

test('a credential that is refused in mid-run is renewed once for all requests', async ({ cluster }) => {
  await cluster.seed(many(20));
  const { server } = await cluster.proxy(
    (request) => request.isPatch && request.attempt === 1 && runs().length === 1 && request.refuse(401),
  );
  const runs = installPlugin(cluster, '{ token }', { server });
  expect([countOf((await cluster.records(`cm ${HANDOVER}`)).results, 'changed'), runs().length]).toEqual([20, 2]);
});

test('a login that never helps is not run for every object', async ({ cluster }) => {
  await cluster.seed(many(20));
  const { server } = await cluster.proxy((request) => request.isPatch && request.refuse(401));
  const runs = installPlugin(cluster, '{ token }', { server });
  expect([countOf((await cluster.records(`cm ${HANDOVER} --concurrency 2`)).results, 'failed'), runs().length]).toEqual(
    [20, 2],
  );
});

test('an exec plugin can prompt on a terminal, and says so where it needs one', async ({ cluster }) => {
  installPlugin(cluster, "{ token: fs.readFileSync(0, 'utf8').trim() }", { interactiveMode: 'Always' });
  expect(await cluster.run('cm')).toMatchObject({ code: 1, stderr: expect.stringContaining('needs a terminal') });

  const { child, output, done } = cluster.terminal('kubectl annotate-where cm');
  await vi.waitUntil(() => output.stdout.includes('Password:'), 30_000);
  child.stdin.write(`${plane.tokens.engineer}\n\x04`);
  expect((await done).code).toBe(0);
});

test('a missing plugin shows its install hint', async ({ cluster }) => {
  installPlugin(cluster, '{}', { command: './absent', installHint: 'Install the login tool.' });
  expect(await cluster.run('cm')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/was not found\n {2}Install the login tool/),
  });
});

test('an expired OIDC token is renewed, and its successor saved', async ({ cluster }) => {
  const jwt = (exp) =>
    ['{}', JSON.stringify({ exp }), 'signature'].map((part) => Buffer.from(part).toString('base64url')).join('.');
  const fresh = jwt(4_000_000_000);
  const provider = https.createServer(
    { cert: readFileSync(plane.ca), key: readFileSync(plane.key) },
    (_request, response) => {
      const reply = { token_endpoint: `${issuer}/token`, access_token: 'a', id_token: fresh, refresh_token: 'second' };
      response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(reply));
    },
  );
  const issuer = `https://127.0.0.1:${await listen(cluster, provider)}`;
  const { server } = await cluster.proxy(({ headers }) => {
    if (headers.authorization === `Bearer ${fresh}`) headers.authorization = `Bearer ${plane.tokens.engineer}`;
  });
  const config = {
    'idp-issuer-url': issuer,
    'idp-certificate-authority': plane.ca,
    'client-id': 'a',
    'id-token': jwt(1),
    'refresh-token': 'first',
  };
  cluster.configure({ cluster: { server }, user: { 'auth-provider': { name: 'oidc', config } } });
  expect((await cluster.run('cm')).code).toBe(0);
  expect(cluster.read('kubeconfig')).toContain('refresh-token: second');
});
