import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { expect } from 'vitest';
import { proxyFor } from '../../../src/cluster/connection/proxy.ts';
import { createCertificate, listen } from '../../support/connection.js';
import { plane, test } from '../../support/fixtures.js';

/** Loopback is never proxied, so the server needs a name. A label this long cannot be put in a DNS query. */
const HOST = `${'a'.repeat(64)}.cluster.invalid`;
const named = { server: `https://${HOST}:6443`, 'tls-server-name': 'kubernetes' };

/** Whatever it is asked for, a tunnel leads to the test's own API server. */
function tunnel(socket) {
  const upstream = net.connect(new URL(plane.server).port, '127.0.0.1');
  for (const end of [socket, upstream]) end.on('error', () => {});
  socket.pipe(upstream).pipe(socket);
}

async function startHttpProxy(cluster, seen, tls) {
  const server = (tls ? https.createServer(tls) : http.createServer()).on('connect', (request, socket) => {
    seen.add(`${request.url} ${request.headers['proxy-authorization']}`);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    tunnel(socket);
  });
  return `${tls ? 'https' : 'http'}://me:p%40ss@127.0.0.1:${await listen(cluster, server)}`;
}

async function startSocksProxy(cluster, seen) {
  const server = net.createServer(async (socket) => {
    await once(socket, 'data');
    socket.write(Buffer.from([5, 0]));
    const [request] = await once(socket, 'data');
    seen.add(request.subarray(5, -2).toString());
    socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    tunnel(socket);
  });
  return `socks5://127.0.0.1:${await listen(cluster, server)}`;
}

async function expectLikeKubectl(cluster, seen, env, expected) {
  for (const command of ['get', 'annotate-where']) {
    seen.clear();
    const { code } = await cluster.exec(['kubectl', command, 'configmaps'], { env });
    expect([command, code, [...seen]]).toEqual([command, expected.length > 0 ? 0 : 1, expected]);
  }
}

test('HTTPS_PROXY, NO_PROXY and proxy-url are used as kubectl uses them', async ({ cluster }) => {
  const seen = new Set();
  const proxy = await startHttpProxy(cluster, seen);
  const through = [`${HOST}:6443 Basic ${btoa('me:p@ss')}`];
  cluster.configure({ cluster: named });
  await expectLikeKubectl(cluster, seen, { HTTPS_PROXY: proxy }, through);
  await expectLikeKubectl(
    cluster,
    seen,
    { https_proxy: proxy, no_proxy: 'luster.invalid,cluster.invalid:443' },
    through,
  );
  await expectLikeKubectl(cluster, seen, { HTTPS_PROXY: proxy, NO_PROXY: 'other, cluster.invalid' }, []);
  await expectLikeKubectl(cluster, seen, { HTTP_PROXY: proxy }, []);
  cluster.configure({ cluster: { ...named, 'proxy-url': proxy } });
  await expectLikeKubectl(cluster, seen, { NO_PROXY: '*' }, through);
});

test('an https proxy is trusted as the cluster is, and is shown the client certificate', async ({ cluster }) => {
  const seen = new Set();
  const through = [`${HOST}:6443 Basic ${btoa('me:p@ss')}`];
  const user = { 'client-certificate': plane.client.certificate, 'client-key': plane.client.key };
  const ours = { cert: readFileSync(plane.ca), key: readFileSync(plane.key) };
  const mutual = { ...ours, requestCert: true, ca: readFileSync(plane.client.certificate) };
  cluster.configure({ cluster: { ...named, 'proxy-url': await startHttpProxy(cluster, seen, mutual) }, user });
  await expectLikeKubectl(cluster, seen, {}, through);

  const stranger = await createCertificate(cluster, 'IP:127.0.0.1');
  const HTTPS_PROXY = (await startHttpProxy(cluster, seen, stranger)).replace('https', 'HTTPS');
  cluster.configure({ cluster: named });
  await expectLikeKubectl(cluster, seen, { HTTPS_PROXY }, []);
  // Unlike kubectl, it also takes the system's word for a proxy.
  expect((await cluster.run('cm', { env: { HTTPS_PROXY, NODE_EXTRA_CA_CERTS: stranger.file } })).code).toBe(0);
  cluster.configure({ cluster: { ...named, 'certificate-authority': undefined, 'insecure-skip-tls-verify': true } });
  await expectLikeKubectl(cluster, seen, { HTTPS_PROXY }, through);
});

test('a SOCKS proxy resolves the name', async ({ cluster }) => {
  const seen = new Set();
  cluster.configure({ cluster: { ...named, 'proxy-url': await startSocksProxy(cluster, seen) } });
  await expectLikeKubectl(cluster, seen, {}, [HOST]);
});

test.for([
  ['https://localhost', '', false],
  ['https://127.1.2.3', '', false],
  ['https://[::1]', '', false],
  ['https://192.0.2.7', '192.0.2.0/24', false],
  ['https://192.0.2.7', '192.0.2.0/30,2.7', true],
  ['https://192.0.2.7:6443', '192.0.2.7:6443', false],
  ['https://[2001:db8::1]', '2001:db8::/32', false],
  ['https://example.com', '.example.com', true],
  ['https://api.example.com', '*.EXAMPLE.com', false],
  ['https://example.com', '*', false],
])('%s with NO_PROXY=%s is proxied: %s', ([server, NO_PROXY, expected]) => {
  expect(proxyFor(new URL(server), undefined, { HTTPS_PROXY: '127.0.0.1:3128', NO_PROXY }) !== undefined).toBe(
    expected,
  );
});
