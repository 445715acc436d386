import { copyFileSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, vi } from 'vitest';
import { kubeconfigFor } from '../../../scripts/lib/workspace.js';
import { compareWithKubectl } from '../../support/connection.js';
import { HANDOVER, plane, test } from '../../support/fixtures.js';

const bearer = (user) => `Bearer ${plane.tokens[user]}`;
const base64 = (file) => readFileSync(file, 'base64');

test('a list of kubeconfigs is merged as kubectl merges it', async ({ cluster }) => {
  const proxies = [await cluster.proxy(), await cluster.proxy()];
  const config = (name, index, user) =>
    kubeconfigFor(
      { ...plane, server: proxies[index].server },
      { name, namespace: name, user: { token: plane.tokens[user] } },
    );
  cluster.write('a', config('a', 0, 'engineer'));
  cluster.write('b', config('b', 1, 'admin'));
  cluster.write('other-a', config('a', 1, 'admin'));
  cluster.write('empty', '');
  cluster.write('broken', { contexts: [{ name: 'unused', context: {} }], clusters: [{ name: 'unused' }] });
  const compareWithKubeconfigs = (files, flags) =>
    compareWithKubectl(cluster, proxies, flags, { env: { KUBECONFIG: files.join(path.delimiter) } });

  expect(await compareWithKubeconfigs(['a', 'b'])).toMatchObject({
    server: 0,
    authorization: bearer('engineer'),
    path: '/api/v1/namespaces/a/configmaps',
  });
  expect(await compareWithKubeconfigs(['missing', '', 'empty', 'broken', 'b', 'a'])).toMatchObject({ server: 1 });
  expect(await compareWithKubeconfigs(['a', 'other-a'])).toMatchObject({
    server: 0,
    authorization: bearer('engineer'),
  });
  expect(await compareWithKubeconfigs(['a', 'b'], ['--context=b'])).toMatchObject({
    server: 1,
    path: '/api/v1/namespaces/b/configmaps',
  });
  expect(await compareWithKubeconfigs(['a', 'b'], ['--cluster=b'])).toMatchObject({
    server: 1,
    authorization: bearer('engineer'),
  });
  expect(await compareWithKubeconfigs(['a', 'b'], ['--user=b', '-n', 'c'])).toMatchObject({
    server: 0,
    authorization: bearer('admin'),
  });
  expect(await compareWithKubeconfigs(['a'], ['--kubeconfig=b'])).toMatchObject({ server: 1 });
  expect(await compareWithKubeconfigs(['a'], ['-s', proxies[1].server, `--token=${plane.tokens.admin}`])).toMatchObject(
    {
      server: 1,
      authorization: bearer('admin'),
    },
  );
  for (const flag of ['--context=nope', '--user=nope', '--cluster=nope', '--kubeconfig=missing']) {
    expect(await compareWithKubeconfigs(['a'], [flag])).toMatchObject({ works: false, server: -1 });
  }
});

test('~/.kube/config is the default, and the paths in it are relative to its folder', async ({ cluster }) => {
  const proxy = await cluster.proxy();
  cluster.write('.kube/token', `${plane.tokens.admin}\n`);
  copyFileSync(plane.ca, cluster.path('.kube/ca.crt'));
  cluster.write(
    '.kube/config',
    kubeconfigFor(plane, {
      cluster: { server: proxy.server, 'certificate-authority': 'ca.crt' },
      user: { tokenFile: 'token' },
    }),
  );
  expect(await compareWithKubectl(cluster, [proxy], [], { env: { KUBECONFIG: '' } })).toMatchObject({
    works: true,
    authorization: bearer('admin'),
  });
});

const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');

test.for([
  ['a trailing ---', (text) => `${text}---\n`],
  ['a byte order mark and YAML document markers', (text) => `\uFEFF# note\n%YAML 1.1\n--- # first\n${text}...\n`],
  ['a second document, which is ignored', (text) => `---\n${text}---\ncurrent-context: other\nbroken: [\n`],
  ['UTF-16 and CRLF', (text) => utf16(`${text}---\n`.replaceAll('\n', '\r\n'))],
  ['big-endian UTF-16', (text) => utf16(text).swap16()],
  ['Latin-1', (text) => Buffer.from(`# Zoë's\n${text}`, 'latin1'), false],
])('a kubeconfig with %s is read as kubectl reads it', async ([, encode, works = true], { cluster }) => {
  const proxy = await cluster.proxy();
  cluster.write('kubeconfig', encode((await cluster.exec('kubectl config view --raw')).stdout));
  expect(await compareWithKubectl(cluster, [proxy])).toMatchObject({ works });
});

const connectionCases = {
  'impersonation in the kubeconfig': () => [
    {
      user: {
        token: plane.tokens.admin,
        as: 'zoë',
        'as-uid': '7',
        'as-groups': ['system:masters', 'b'],
        'as-user-extra': { 'a.io/scope': ['x', 'y'] },
      },
    },
    [],
    { works: true, 'impersonate-group': ['system:masters', 'b'], 'impersonate-extra-a.io%2fscope': ['x', 'y'] },
  ],
  'impersonation flags': () => [
    { user: { token: plane.tokens.admin, as: 'a', 'as-groups': ['b'] } },
    ['--as=c', '--as-group=system:masters', '--as-uid=1'],
    { 'impersonate-user': 'c', 'impersonate-group': 'system:masters' },
  ],
  '--as-group but no --as': () => [{}, ['--as-group=a'], { works: false }],
  'both a token and a token file': () => [{ user: { token: 'stale', tokenFile: 'token' } }, [], { works: true }],
  'both a token and an empty token file': () => [
    { user: { token: plane.tokens.admin, tokenFile: 'empty' } },
    [],
    { works: true },
  ],
  'both --token and a token file': () => [
    { user: { tokenFile: 'token' } },
    ['--token=other'],
    { authorization: bearer('admin') },
  ],
  'an empty token file': () => [{ user: { tokenFile: 'empty' } }, [], { works: false }],
  'a value of "as" that is not a string': () => [
    { user: { token: plane.tokens.admin, as: false } },
    [],
    { works: false },
  ],
  'the string "false" for insecure-skip-tls-verify': () => [
    { cluster: { 'certificate-authority': undefined, 'insecure-skip-tls-verify': 'false' } },
    [],
    { works: false },
  ],
  'an unknown certificate authority': () => [{ cluster: { 'certificate-authority': undefined } }, [], { works: false }],
  'certificate-authority-data': () => [
    { cluster: { 'certificate-authority': undefined, 'certificate-authority-data': base64(plane.ca) } },
    [],
    { works: true },
  ],
  '--certificate-authority': () => [
    { cluster: { 'certificate-authority': plane.client.certificate } },
    [`--certificate-authority=${plane.ca}`],
    { works: true },
  ],
  '--insecure-skip-tls-verify': () => [
    { cluster: { 'certificate-authority': plane.client.certificate } },
    ['--insecure-skip-tls-verify'],
    { works: true },
  ],
  'both a certificate authority and insecure-skip-tls-verify': () => [
    { cluster: { 'insecure-skip-tls-verify': true } },
    [],
    { works: false },
  ],
  'a wrong tls-server-name': () => [{ cluster: { 'tls-server-name': 'wrong' } }, [], { works: false }],
  '--tls-server-name': () => [
    { cluster: { 'tls-server-name': 'wrong' } },
    ['--tls-server-name=kubernetes'],
    { works: true },
  ],
};

test.for(Object.keys(connectionCases))(
  'with %s, the plugin connects or fails as kubectl does',
  async (name, { cluster }) => {
    const [settings, flags, expected] = connectionCases[name]();
    const proxy = await cluster.proxy();
    cluster.write('token', plane.tokens.admin);
    cluster.write('empty', '');
    cluster.configure({ ...settings, cluster: { server: proxy.server, ...settings.cluster } });
    expect(await compareWithKubectl(cluster, [proxy], flags)).toMatchObject(expected);
  },
);

test('a client certificate can come from files, from embedded data, or from flags when the context has no user', async ({
  cluster,
}) => {
  const { certificate, key } = plane.client;
  const works = async (flags) => (await compareWithKubectl(cluster, [], flags)).works;
  cluster.configure({ user: { 'client-certificate': certificate, 'client-key': key } });
  expect(await works()).toBe(true);
  cluster.configure({ user: { 'client-certificate-data': base64(certificate), 'client-key-data': base64(key) } });
  expect(await works()).toBe(true);
  cluster.write('kubeconfig', {
    ...kubeconfigFor(plane),
    users: [],
    contexts: [{ name: 'local', context: { cluster: 'local' } }],
  });
  expect(await works([`--client-certificate=${certificate}`, `--client-key=${key}`])).toBe(true);
});

test('the plugin works through kubectl proxy with a path prefix, and sends no token over plain HTTP', async ({
  cluster,
}) => {
  await cluster.seed({ a: { owner: 'old' } });
  const { output } = cluster.start(['kubectl', 'proxy', '--port=0', '--api-prefix=/under/', '--kubeconfig=direct']);
  const [address] = await vi.waitUntil(() => /127\.0\.0\.1:\d+/.exec(output.stdout), 30_000);
  // If the plugin sent this token, kubectl proxy would use it instead of its own, and the request would fail.
  cluster.configure({ cluster: { server: `http://${address}/under/` }, user: { token: 'wrong' } });
  expect((await compareWithKubectl(cluster, [])).works).toBe(true);
  expect((await cluster.records(`cm ${HANDOVER}`)).results).toEqual({ a: 'changed' });
});

test('in a pod, the plugin uses the service account and needs neither kubectl nor a kubeconfig', async ({
  cluster,
  skip,
}) => {
  const probe = await cluster.exec('unshare -rm mount -t tmpfs none /var/run').catch(() => ({}));
  if (probe.code !== 0) skip('a private mount namespace is not available');
  await cluster.seed({ a: { owner: 'old' } });
  await cluster.kubectl('create serviceaccount job');
  await cluster.kubectl(`create rolebinding job --clusterrole=cluster-admin --serviceaccount=${cluster.namespace}:job`);
  cluster.write('account/token', await cluster.kubectl('create token job'));
  cluster.write('account/namespace', cluster.namespace);
  copyFileSync(plane.ca, cluster.path('account/ca.crt'));

  const mount =
    'mount -t tmpfs none /var/run && mkdir -p /var/run/secrets/kubernetes.io && cp -r account /var/run/secrets/kubernetes.io/serviceaccount';
  const env = {
    KUBECONFIG: '',
    KUBERNETES_SERVICE_HOST: '127.0.0.1',
    KUBERNETES_SERVICE_PORT: new URL(plane.server).port,
  };
  const runInPod = async (command) =>
    (await cluster.exec(['unshare', '-rm', 'sh', '-c', `${mount} && ${command}`], { env })).stdout;
  await vi.waitUntil(async () => (await runInPod('kubectl get cm -o name')) === 'configmap/a\n', 30_000);
  expect(await runInPod(`PATH=$PWD/bin kubectl-annotate_where cm ${HANDOVER}`)).toBe('configmap/a annotated\n');

  const useContext = (context, user = {}) =>
    cluster.write('.kube/config', {
      'current-context': 'pod',
      contexts: [{ name: 'pod', context }],
      users: [{ name: 'me', user }],
    });
  cluster.write('account/namespace', 'default');
  useContext({ namespace: cluster.namespace });
  expect(await runInPod('kubectl get cm -o name')).toBe('configmap/a\n');
  expect(await runInPod('kubectl annotate-where cm -o name')).toBe('configmap/a\n');
  // The service account must not be used when the context asks for another cluster or another identity.
  useContext({ cluster: 'absent' });
  expect(await runInPod('kubectl annotate-where cm 2>&1')).toContain('names no cluster with a server');
  useContext({ user: 'me' }, { as: 'viewer' });
  expect(await runInPod('kubectl annotate-where cm 2>&1')).toContain('names no cluster with a server');
});

test('-v logs each request, and the token is not in the log, the undo command or the journal', async ({ cluster }) => {
  await cluster.seed({ a: { owner: 'old' } });
  const { stderr } = await cluster.run(`cm ${HANDOVER} -v 9 --token ${plane.tokens.admin} --context local`);
  expect(stderr).toMatch(/^PATCH https:\S+\/configmaps\/a\S* 200 in \d+ ms$/m);
  expect(stderr).toContain('--context=local --token="$TOKEN"');
  expect(stderr + cluster.read(cluster.journals()[0])).not.toContain(plane.tokens.admin);
});
