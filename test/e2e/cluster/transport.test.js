import { readFileSync } from 'node:fs';
import net from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import tls from 'node:tls';
import { expect } from 'vitest';
import { compareWithKubectl, createCertificate, listen, preload } from '../../support/connection.js';
import { plane, test } from '../../support/fixtures.js';

/** Node 22.23.0 and 24.17 never match an IPv6 address against a certificate. This script gives any Node that bug. */
const BREAK_IPV6_CERTIFICATE_CHECK = `
const tls = require('tls'), check = tls.checkServerIdentity;
tls.checkServerIdentity = (host, certificate) => check(require('url').domainToASCII(host), certificate);`;

test.for([
  ['IP:::1', true],
  ['IP:::2,DNS:localhost', false],
])('a server at [::1] with a certificate for %s is accepted: %s', async ([names, works], { cluster, skip }) => {
  const certificate = await createCertificate(cluster, names);
  const server = tls.createServer(certificate, (socket) => {
    const upstream = tls.connect(new URL(plane.server).port, '127.0.0.1', { ca: readFileSync(plane.ca) });
    for (const end of [socket, upstream]) end.on('error', () => {});
    socket.pipe(upstream).pipe(socket);
  });
  const port = await listen(cluster, server, '::1').catch(() => skip('there is no IPv6 loopback'));
  cluster.configure({ cluster: { server: `https://[::1]:${port}`, 'certificate-authority': certificate.file } });
  expect(
    await compareWithKubectl(cluster, [], [], { env: preload(cluster, BREAK_IPV6_CERTIFICATE_CHECK) }),
  ).toMatchObject({ works });
});

/** Resolves every host name to two addresses, and blocks Node for 600 ms so that the first address seems slow. */
const DELAY_FIRST_ADDRESS = `
require('dns').lookup = (name, options, done) => setImmediate(() => {
  done(null, [{ address: '127.0.0.1', family: 4 }, { address: '::1', family: 6 }]);
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 600);
  require('fs').writeFileSync('delayed', name);
});`;

test('if a host has an IPv4 and an IPv6 address, the plugin waits for the first one even when it is slow', async ({
  cluster,
  skip,
}) => {
  const proxy = await cluster.proxy(({ headers }) => delete headers.host);
  const { port } = new URL(proxy.server);
  let fallbacks = 0;
  const fallbackServer = net.createServer((socket) => socket.destroy(void fallbacks++));
  await listen(cluster, fallbackServer, '::1', port).catch(() => skip('there is no IPv6 loopback'));
  cluster.configure({ cluster: { server: `https://far.invalid:${port}`, 'tls-server-name': 'kubernetes' } });
  const { code } = await cluster.run('cm', { env: preload(cluster, DELAY_FIRST_ADDRESS) });
  expect([code, fallbacks, cluster.read('delayed')]).toEqual([0, 0, 'far.invalid']);
});

/** Shortens every 30-second timer to one second, so that the test does not wait for the default timeout. */
const SHORTEN_TIMEOUT =
  'const set = setTimeout; setTimeout = (run, ms, ...rest) => set(run, ms === 30_000 ? 1000 : ms, ...rest);';

test.concurrent.for([
  ['--request-timeout=0', false],
  ['', true],
])(
  'with the flag "%s", a request that gets no reply for a long time is retried: %s',
  async ([flag, isRetried], { cluster }) => {
    const proxy = await cluster.proxy(({ isList, attempt }) => isList && attempt === 1 && sleep(2000));
    expect((await cluster.run(`cm ${flag}`, { env: preload(cluster, SHORTEN_TIMEOUT) })).code).toBe(0);
    expect(proxy.requests.filter(({ isList }) => isList).length > 1).toBe(isRetried);
  },
);

test.for([
  [{ SSL_CERT_FILE: 'trusted/ca.crt' }, true],
  [{ SSL_CERT_FILE: 'absent', SSL_CERT_DIR: 'absent:trusted' }, true],
  [{ SSL_CERT_FILE: 'absent' }, false],
])(
  'with no certificate authority in the kubeconfig and the variables %o, the plugin connects: %s',
  async ([env, works], { cluster, skip }) => {
    if (process.platform !== 'linux') skip('kubectl reads these variables only on Linux');
    cluster.write('trusted/ca.crt', readFileSync(plane.ca));
    cluster.write('trusted/folder/README', '');
    cluster.write('empty', '');
    for (const authority of [undefined, 'empty']) {
      cluster.configure({ cluster: { 'certificate-authority': authority } });
      expect(await compareWithKubectl(cluster, [], [], { env })).toMatchObject({ works });
    }
  },
);

test('with no certificate authority in the kubeconfig, the system certificates of Linux are trusted', async ({
  cluster,
  skip,
}) => {
  const mount = `mount -t tmpfs none /etc/ssl/certs && cp ${plane.ca} /etc/ssl/certs/ca-certificates.crt`;
  const runWithSystemCertificate = (command) => cluster.exec(['unshare', '-rm', 'sh', '-c', `${mount} && ${command}`]);
  if ((await runWithSystemCertificate('true').catch(() => ({}))).code !== 0)
    skip('a private mount namespace is not available');
  cluster.configure({ cluster: { 'certificate-authority': undefined } });
  for (const command of ['get', 'annotate-where'])
    expect((await runWithSystemCertificate(`kubectl ${command} cm`)).code).toBe(0);
});
