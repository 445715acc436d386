import { readFileSync } from 'node:fs';
import https from 'node:https';
import { expect, vi } from 'vitest';
import { kubeconfigFor } from '../../../scripts/lib/workspace.js';
import { listen, preload } from '../../support/connection.js';
import { countOf, HANDOVER, many, plane, test } from '../../support/fixtures.js';
import { parseLines } from '../../support/sandbox.js';

const apiVersion = 'client.authentication.k8s.io/v1';

/** Installs a plugin beside a kubeconfig in a subfolder. `status` is code, in which `run` counts from 1. */
function installPlugin(cluster, status, { server = plane.server, print = 'JSON.stringify(reply)', ...exec } = {}) {
  cluster.write(
    'config/login.cjs',
    `#!/usr/bin/env node
const fs = require('node:fs');
const info = JSON.parse(process.env.KUBERNETES_EXEC_INFO);
fs.appendFileSync('runs', JSON.stringify({ info, args: process.argv.slice(2), team: process.env.TEAM }) + '\\n');
const run = fs.readFileSync('runs', 'utf8').split('\\n').length - 1;
const token = ${JSON.stringify(plane.tokens.engineer)};
console.error('Password:');
const reply = { apiVersion: info.apiVersion, kind: 'ExecCredential', status: ${status} };
process.stdout.write(${print});`,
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

test.for([
  ['prints YAML', { print: "Object.entries(reply).map(([k, v]) => k + ': ' + JSON.stringify(v)).join('\\n')" }],
  ['prints UTF-16', { print: "Buffer.from('\\uFEFF' + JSON.stringify(reply), 'utf16le')" }],
  ["expires at Go's zero time", { status: "{ token, expirationTimestamp: '0001-01-01T00:00:00Z' }" }],
  ['has a variable with no value', { env: [{ name: 'TEAM', value: null }] }],
])('an exec plugin that %s runs once, as in kubectl', async ([, { status = '{ token }', ...exec }], { cluster }) => {
  const runs = installPlugin(cluster, status, exec);
  expect([(await cluster.exec('kubectl get cm')).code, (await cluster.run('cm')).code]).toEqual([0, 0]);
  expect(runs()).toEqual([runs()[0], runs()[0]]);
});

test('an argument that YAML would turn into another number is refused, as in kubectl', async ({ cluster }) => {
  installPlugin(cluster, '{ token }');
  cluster.write('config/kubeconfig', cluster.read('config/kubeconfig').replace('"a b"', '0123'));
  expect((await cluster.exec('kubectl get cm')).code).toBe(1);
  expect(await cluster.run('cm')).toMatchObject({ code: 1, stderr: expect.stringContaining('has the wrong type') });
});

test("an exec plugin is found on the caller's PATH, not on the one that it is given", async ({ cluster }) => {
  const PATH = `${cluster.path('decoy')}:${cluster.path('bin')}`;
  const runs = installPlugin(cluster, '{ token }', { command: 'login.cjs', env: [{ name: 'PATH', value: PATH }] });
  cluster.write('decoy/login.cjs', '#!/bin/sh\nexit 1', 0o755);
  cluster.write('plain/login.cjs', 'not executable');
  cluster.env.PATH += `:${cluster.path('plain')}:${cluster.path('config')}`;
  expect([(await cluster.exec('kubectl get cm')).code, (await cluster.run('cm')).code]).toEqual([0, 0]);
  expect(runs()).toHaveLength(2);
});

const policy = (name, allowlist) =>
  JSON.stringify({
    apiVersion: 'kubectl.config.k8s.io/v1beta1',
    kind: 'Preference',
    credentialPluginPolicy: name,
    credentialPluginAllowlist: allowlist,
  });
const allowing = (command) => policy('Allowlist', [{ command: 'other' }, { command }]);

// The control plane's kubectl is older than the policy, so these follow the source of kubectl and client-go.
// They start the plugin directly, as that kubectl has complaints of its own about the file.
test.concurrent.for([
  ['has no policy', { text: policy() }, true],
  ['has no policy and is broken', { text: 'aliases: [' }, true],
  ['allows all', { text: policy('AllowAll') }, true],
  ['denies all', { text: policy('DenyAll') }, false],
  ['denies all in its second document', { text: `kind: Other\n---\n${policy('DenyAll')}\n---\n` }, false],
  ['is named by KUBERC', { file: 'rc', text: policy('DenyAll'), env: { KUBERC: 'rc' } }, false],
  ['is named by a flag', { file: 'rc', text: policy('DenyAll'), flags: ['--kuberc=rc'] }, false],
  ['is named and missing', { text: '', env: { KUBERC: 'absent' } }, false],
  ['is off by KUBERC', { text: policy('DenyAll'), env: { KUBERC: 'off' } }, true],
  ['is off by KUBECTL_KUBERC', { text: policy('DenyAll'), env: { KUBECTL_KUBERC: 'False' } }, true],
  ['lists it by name', { text: allowing('login.cjs') }, true],
  ['lists it under the older key', { text: policy('Allowlist', [{ name: 'login.cjs' }]) }, true],
  ['lists the path of a bare command', { text: allowing('FOLDER/config/login.cjs'), command: 'login.cjs' }, true],
  ['lists another program', { text: allowing('node') }, false],
  ['lists a name that leads elsewhere', { text: allowing('login.cjs'), namesake: true }, false],
  ['lists a path that is not clean', { text: allowing('FOLDER/config/../config/login.cjs') }, false],
  ['lists nothing', { text: policy('Allowlist', []) }, false],
  ['has a list and no policy', { text: policy(undefined, [{ command: 'login.cjs' }]) }, false],
  ['misspells its policy', { text: policy('allowall') }, false],
])('a kuberc that %s is obeyed', async ([, { file = '.kube/kuberc', text, ...how }, allowed], { cluster }) => {
  const runs = installPlugin(cluster, '{ token }', { command: how.command ?? './login.cjs' });
  cluster.env.PATH += `:${cluster.path('config')}`;
  if (how.namesake) cluster.write('bin/login.cjs', '#!/bin/sh', 0o755);
  cluster.write(file, text.replace('FOLDER', cluster.folder));
  cluster.write('runs', '');
  const { code, stderr } = await cluster.exec(['kubectl-annotate_where', 'cm', ...(how.flags ?? [])], { env: how.env });
  expect([code, runs().length, stderr.includes('kuberc')]).toEqual(allowed ? [0, 1, false] : [1, 0, true]);
});

test('a policy that cannot be read lets no plugin run', async ({ cluster }) => {
  const runs = installPlugin(cluster, '{ token }');
  cluster.write('runs', '');
  cluster.write('.kube/kuberc', 'credentialPluginPolicy: DenyAll\naliases: [');
  expect(await cluster.run('cm')).toMatchObject({ code: 1, stderr: expect.stringContaining('cannot read the kuberc') });
  expect(runs()).toEqual([]);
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
  const { server, faults } = await cluster.proxy(
    (request) => request.isPatch && request.attempt === 1 && runs().length === 1 && request.refuse(401),
  );
  const runs = installPlugin(cluster, '{ token }', { server });
  expect([countOf((await cluster.records(`cm ${HANDOVER}`)).results, 'changed'), runs().length]).toEqual([20, 2]);
  expect(faults()).not.toEqual([]);
});

test('a login that never helps is not run for every object', async ({ cluster }) => {
  await cluster.seed(many(20));
  const { server, faults } = await cluster.proxy((request) => request.isPatch && request.refuse(401));
  const runs = installPlugin(cluster, '{ token }', { server });
  expect([countOf((await cluster.records(`cm ${HANDOVER} --concurrency 2`)).results, 'failed'), runs().length]).toEqual(
    [20, 2],
  );
  expect(faults()).not.toEqual([]);
});

test.concurrent.for([
  ['fails once costs no object', 'run === 2', 'changed', 3],
  ['keeps failing is not run for every object', 'run > 1', 'failed', 4],
])('a renewal that %s', async ([, fails, result, runCount], { cluster }) => {
  await cluster.seed(many(20));
  const { server, faults } = await cluster.proxy(
    (request) => request.isPatch && runs().length === 1 && request.refuse(401),
  );
  const runs = installPlugin(cluster, `${fails} ? process.exit(1) : { token }`, { server });
  const { results } = await cluster.records(`cm ${HANDOVER} --concurrency 2`);
  expect([countOf(results, result), runs().length]).toEqual([20, runCount]);
  expect(faults()).not.toEqual([]);
});

/** The plugin's clock jumps by 61 seconds once the file `later` exists. */
const JUMP = "const { now } = Date; Date.now = () => now() + (require('fs').existsSync('later') ? 61_000 : 0);";

test('a login that did not help is run again after a rest', async ({ cluster }) => {
  await cluster.seed(many(4));
  const { server, faults } = await cluster.proxy((request) => {
    if (request.name === 'item-002') cluster.write('later', '');
    if (request.isPatch && runs().length < 3) request.refuse(401);
  });
  const runs = installPlugin(cluster, '{ token }', { server });
  const { results } = await cluster.records(`cm ${HANDOVER} --concurrency 1`, { env: preload(cluster, JUMP) });
  expect([Object.values(results), runs().length]).toEqual([['failed', 'failed', 'changed', 'changed'], 3]);
  expect(faults()).not.toEqual([]);
});

test('a token outlives its file', async ({ cluster }) => {
  await cluster.seed(many(3));
  const { server } = await cluster.proxy((request) => {
    if (request.isPatch) for (const file of ['token', 'later']) cluster.write(file, '');
  });
  cluster.write('token', plane.tokens.engineer);
  cluster.configure({ cluster: { server }, user: { tokenFile: 'token' } });
  const { results } = await cluster.records(`cm ${HANDOVER} --concurrency 1`, { env: preload(cluster, JUMP) });
  expect([countOf(results, 'changed'), cluster.read('token')]).toEqual([3, '']);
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
