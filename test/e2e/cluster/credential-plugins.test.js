import { readFileSync } from 'node:fs';
import https from 'node:https';
import { expect, vi } from 'vitest';
import { kubeconfigFor } from '../../../scripts/lib/workspace.js';
import { listen, preload } from '../../support/connection.js';
import { countOf, HANDOVER, many, plane, test } from '../../support/fixtures.js';
import { parseLines } from '../../support/sandbox.js';

const apiVersion = 'client.authentication.k8s.io/v1';

/**
 * Writes a credential plugin, and a kubeconfig that uses it, into a subfolder. `status` is the JavaScript source of the
 * status that the plugin prints. It can use `token`, and `run`, which is 1 the first time that the plugin runs.
 * Returns a function that lists the plugin's runs so far.
 */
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

test('an exec plugin runs once, gets the same input as from kubectl, and has its stderr shown', async ({ cluster }) => {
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
  ["gives Go's zero time as the expiry time", { status: "{ token, expirationTimestamp: '0001-01-01T00:00:00Z' }" }],
  ['has an environment variable with no value', { env: [{ name: 'TEAM', value: null }] }],
])('an exec plugin that %s runs once, as in kubectl', async ([, { status = '{ token }', ...exec }], { cluster }) => {
  const runs = installPlugin(cluster, status, exec);
  expect([(await cluster.exec('kubectl get cm')).code, (await cluster.run('cm')).code]).toEqual([0, 0]);
  expect(runs()).toEqual([runs()[0], runs()[0]]);
});

test('an unquoted plugin argument such as 0123, which YAML reads as a number, is refused, as in kubectl', async ({
  cluster,
}) => {
  installPlugin(cluster, '{ token }');
  cluster.write('config/kubeconfig', cluster.read('config/kubeconfig').replace('"a b"', '0123'));
  expect((await cluster.exec('kubectl get cm')).code).toBe(1);
  expect(await cluster.run('cm')).toMatchObject({ code: 1, stderr: expect.stringContaining('has the wrong type') });
});

test("an exec plugin is looked up on the user's PATH, not on the PATH that the kubeconfig sets for it", async ({
  cluster,
}) => {
  const PATH = `${cluster.path('wrong')}:${cluster.path('bin')}`;
  const runs = installPlugin(cluster, '{ token }', { command: 'login.cjs', env: [{ name: 'PATH', value: PATH }] });
  cluster.write('wrong/login.cjs', '#!/bin/sh\nexit 1', 0o755);
  cluster.write('plain/login.cjs', 'not executable');
  cluster.env.PATH += `:${cluster.path('plain')}:${cluster.path('config')}`;
  expect([(await cluster.exec('kubectl get cm')).code, (await cluster.run('cm')).code]).toEqual([0, 0]);
  expect(runs()).toHaveLength(2);
});

const kubercWithPolicy = (name, allowlist) =>
  JSON.stringify({
    apiVersion: 'kubectl.config.k8s.io/v1beta1',
    kind: 'Preference',
    credentialPluginPolicy: name,
    credentialPluginAllowlist: allowlist,
  });
const kubercAllowing = (command) => kubercWithPolicy('Allowlist', [{ command: 'other' }, { command }]);

// The kubectl in these tests is too old for credentialPluginPolicy, so the expected results come from the source code of
// kubectl and client-go. The tests start kubectl-annotate_where directly, because that kubectl complains about the file.
test.concurrent.for([
  ['has no policy', { text: kubercWithPolicy() }, true],
  ['has no policy and is broken', { text: 'aliases: [' }, true],
  ['allows all', { text: kubercWithPolicy('AllowAll') }, true],
  ['denies all', { text: kubercWithPolicy('DenyAll') }, false],
  ['denies all in its second document', { text: `kind: Other\n---\n${kubercWithPolicy('DenyAll')}\n---\n` }, false],
  ['is named by KUBERC', { file: 'rc', text: kubercWithPolicy('DenyAll'), env: { KUBERC: 'rc' } }, false],
  ['is named by a flag', { file: 'rc', text: kubercWithPolicy('DenyAll'), flags: ['--kuberc=rc'] }, false],
  ['is named by KUBERC but does not exist', { text: '', env: { KUBERC: 'absent' } }, false],
  ['is turned off by KUBERC', { text: kubercWithPolicy('DenyAll'), env: { KUBERC: 'off' } }, true],
  ['is turned off by KUBECTL_KUBERC', { text: kubercWithPolicy('DenyAll'), env: { KUBECTL_KUBERC: 'False' } }, true],
  ['lists the plugin by name', { text: kubercAllowing('login.cjs') }, true],
  ['lists the plugin under the older key', { text: kubercWithPolicy('Allowlist', [{ name: 'login.cjs' }]) }, true],
  [
    'lists the full path of a plugin that the kubeconfig names without a path',
    { text: kubercAllowing('FOLDER/config/login.cjs'), command: 'login.cjs' },
    true,
  ],
  ['lists another program', { text: kubercAllowing('node') }, false],
  [
    'lists a name that PATH resolves to another program',
    { text: kubercAllowing('login.cjs'), hasSameNameOnPath: true },
    false,
  ],
  ['lists a path that contains ".."', { text: kubercAllowing('FOLDER/config/../config/login.cjs') }, false],
  ['lists nothing', { text: kubercWithPolicy('Allowlist', []) }, false],
  ['has a list and no policy', { text: kubercWithPolicy(undefined, [{ command: 'login.cjs' }]) }, false],
  ['misspells its policy', { text: kubercWithPolicy('allowall') }, false],
])(
  'a credential plugin is allowed or refused as in kubectl when the kuberc %s',
  async ([, { file = '.kube/kuberc', text, ...setup }, allowed], { cluster }) => {
    const runs = installPlugin(cluster, '{ token }', { command: setup.command ?? './login.cjs' });
    cluster.env.PATH += `:${cluster.path('config')}`;
    if (setup.hasSameNameOnPath) cluster.write('bin/login.cjs', '#!/bin/sh', 0o755);
    cluster.write(file, text.replace('FOLDER', cluster.folder));
    cluster.write('runs', '');
    const { code, stderr } = await cluster.exec(['kubectl-annotate_where', 'cm', ...(setup.flags ?? [])], {
      env: setup.env,
    });
    expect([code, runs().length, stderr.includes('kuberc')]).toEqual(allowed ? [0, 1, false] : [1, 0, true]);
  },
);

test('no credential plugin runs if the kuberc has a policy but cannot be parsed', async ({ cluster }) => {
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

test('a credential that the server refuses during a run is renewed once, not once for each request', async ({
  cluster,
}) => {
  await cluster.seed(many(20));
  const { server, faults } = await cluster.proxy(
    (request) => request.isPatch && request.attempt === 1 && runs().length === 1 && request.refuse(401),
  );
  const runs = installPlugin(cluster, '{ token }', { server });
  expect([countOf((await cluster.records(`cm ${HANDOVER}`)).results, 'changed'), runs().length]).toEqual([20, 2]);
  expect(faults()).not.toEqual([]);
});

test('if the server also refuses the renewed credential, the plugin is not run again for every object', async ({
  cluster,
}) => {
  await cluster.seed(many(20));
  const { server, faults } = await cluster.proxy((request) => request.isPatch && request.refuse(401));
  const runs = installPlugin(cluster, '{ token }', { server });
  expect([countOf((await cluster.records(`cm ${HANDOVER} --concurrency 2`)).results, 'failed'), runs().length]).toEqual(
    [20, 2],
  );
  expect(faults()).not.toEqual([]);
});

test.concurrent.for([
  ['failureCondition once does not make any object fail', 'run === 2', 'changed', 3],
  ['keeps failing is not repeated for every object', 'run > 1', 'failed', 4],
])('a credential renewal that %s', async ([, failureCondition, result, runCount], { cluster }) => {
  await cluster.seed(many(20));
  const { server, faults } = await cluster.proxy(
    (request) => request.isPatch && runs().length === 1 && request.refuse(401),
  );
  const runs = installPlugin(cluster, `${failureCondition} ? process.exit(1) : { token }`, { server });
  const { results } = await cluster.records(`cm ${HANDOVER} --concurrency 2`);
  expect([countOf(results, result), runs().length]).toEqual([20, runCount]);
  expect(faults()).not.toEqual([]);
});

/** Code to preload into kubectl-annotate_where. It moves the clock 61 seconds forward once the file `later` exists. */
const ADVANCE_CLOCK =
  "const { now } = Date; Date.now = () => now() + (require('fs').existsSync('later') ? 61_000 : 0);";

test('after the server refuses a renewed credential, the plugin is run again a minute later', async ({ cluster }) => {
  await cluster.seed(many(4));
  const { server, faults } = await cluster.proxy((request) => {
    if (request.name === 'item-002') cluster.write('later', '');
    if (request.isPatch && runs().length < 3) request.refuse(401);
  });
  const runs = installPlugin(cluster, '{ token }', { server });
  const { results } = await cluster.records(`cm ${HANDOVER} --concurrency 1`, { env: preload(cluster, ADVANCE_CLOCK) });
  expect([Object.values(results), runs().length]).toEqual([['failed', 'failed', 'changed', 'changed'], 3]);
  expect(faults()).not.toEqual([]);
});

test('the last token is still used after its tokenFile becomes empty', async ({ cluster }) => {
  await cluster.seed(many(3));
  const { server } = await cluster.proxy((request) => {
    if (request.isPatch) for (const file of ['token', 'later']) cluster.write(file, '');
  });
  cluster.write('token', plane.tokens.engineer);
  cluster.configure({ cluster: { server }, user: { tokenFile: 'token' } });
  const { results } = await cluster.records(`cm ${HANDOVER} --concurrency 1`, { env: preload(cluster, ADVANCE_CLOCK) });
  expect([countOf(results, 'changed'), cluster.read('token')]).toEqual([3, '']);
});

test('an interactive exec plugin can prompt on a terminal, and without a terminal the error says that it needs one', async ({
  cluster,
}) => {
  installPlugin(cluster, "{ token: fs.readFileSync(0, 'utf8').trim() }", { interactiveMode: 'Always' });
  expect(await cluster.run('cm')).toMatchObject({ code: 1, stderr: expect.stringContaining('needs a terminal') });

  const { child, output, done } = cluster.terminal('kubectl annotate-where cm');
  await vi.waitUntil(() => output.stdout.includes('Password:'), 30_000);
  child.stdin.write(`${plane.tokens.engineer}\n\x04`);
  expect((await done).code).toBe(0);
});

test('the error for a missing exec plugin includes its installHint', async ({ cluster }) => {
  installPlugin(cluster, '{}', { command: './absent', installHint: 'Install the login tool.' });
  expect(await cluster.run('cm')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/was not found\n {2}Install the login tool/),
  });
});

test('an expired OIDC token is renewed, and the new refresh token is saved in the kubeconfig', async ({ cluster }) => {
  const jwt = (exp) =>
    ['{}', JSON.stringify({ exp }), 'signature'].map((part) => Buffer.from(part).toString('base64url')).join('.');
  const newToken = jwt(4_000_000_000);
  const provider = https.createServer(
    { cert: readFileSync(plane.ca), key: readFileSync(plane.key) },
    (_request, response) => {
      const reply = {
        token_endpoint: `${issuer}/token`,
        access_token: 'a',
        id_token: newToken,
        refresh_token: 'second',
      };
      response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(reply));
    },
  );
  const issuer = `https://127.0.0.1:${await listen(cluster, provider)}`;
  const { server } = await cluster.proxy(({ headers }) => {
    if (headers.authorization === `Bearer ${newToken}`) headers.authorization = `Bearer ${plane.tokens.engineer}`;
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
