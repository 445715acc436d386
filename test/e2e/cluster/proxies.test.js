import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { expect } from 'vitest';
import { createCertificate, listen } from '../../support/connection.js';
import { plane, test } from '../../support/fixtures.js';

/**
 * Requests to a loopback address never use a proxy, so the server needs a host name.
 * The first label is too long for DNS, so no real lookup is sent.
 */
const HOST = `${'a'.repeat(64)}.cluster.invalid`;
const serverByHostName = { server: `https://${HOST}:6443`, 'tls-server-name': 'kubernetes' };

/** Connects the socket to the test's API server, whichever host the client asked for. */
function tunnelToApiServer(socket) {
  const upstream = net.connect(new URL(plane.server).port, '127.0.0.1');
  for (const end of [socket, upstream]) end.on('error', () => {});
  socket.pipe(upstream).pipe(socket);
}

async function startHttpProxy(cluster, proxiedRequests, tls) {
  const server = (tls ? https.createServer(tls) : http.createServer()).on('connect', (request, socket) => {
    proxiedRequests.add(`${request.url} ${request.headers['proxy-authorization']}`);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    tunnelToApiServer(socket);
  });
  return `${tls ? 'https' : 'http'}://me:p%40ss@127.0.0.1:${await listen(cluster, server)}`;
}

async function startSocksProxy(cluster, proxiedRequests) {
  const server = net.createServer(async (socket) => {
    await once(socket, 'data');
    socket.write(Buffer.from([5, 0]));
    const [request] = await once(socket, 'data');
    proxiedRequests.add(request.subarray(5, -2).toString());
    socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    tunnelToApiServer(socket);
  });
  return `socks5://127.0.0.1:${await listen(cluster, server)}`;
}

async function expectLikeKubectl(cluster, proxiedRequests, env, expected) {
  for (const command of ['get', 'annotate-where']) {
    proxiedRequests.clear();
    const { code } = await cluster.exec(['kubectl', command, 'configmaps'], { env });
    expect([command, code, [...proxiedRequests]]).toEqual([command, expected.length > 0 ? 0 : 1, expected]);
  }
}

test('HTTPS_PROXY, NO_PROXY and proxy-url are used as kubectl uses them', async ({ cluster }) => {
  const proxiedRequests = new Set();
  const proxy = await startHttpProxy(cluster, proxiedRequests);
  const expectedRequests = [`${HOST}:6443 Basic ${btoa('me:p@ss')}`];
  cluster.configure({ cluster: serverByHostName });
  await expectLikeKubectl(cluster, proxiedRequests, { HTTPS_PROXY: proxy }, expectedRequests);
  await expectLikeKubectl(
    cluster,
    proxiedRequests,
    { https_proxy: proxy, no_proxy: 'luster.invalid,cluster.invalid:443' },
    expectedRequests,
  );
  await expectLikeKubectl(cluster, proxiedRequests, { HTTPS_PROXY: proxy, NO_PROXY: 'other, cluster.invalid' }, []);
  await expectLikeKubectl(cluster, proxiedRequests, { HTTP_PROXY: proxy }, []);
  cluster.configure({ cluster: { ...serverByHostName, 'proxy-url': proxy } });
  await expectLikeKubectl(cluster, proxiedRequests, { NO_PROXY: '*' }, expectedRequests);
});

test('an HTTPS proxy is verified with the TLS settings of the cluster, and receives the client certificate', async ({
  cluster,
}) => {
  const proxiedRequests = new Set();
  const expectedRequests = [`${HOST}:6443 Basic ${btoa('me:p@ss')}`];
  const user = { 'client-certificate': plane.client.certificate, 'client-key': plane.client.key };
  const clusterCertificate = { cert: readFileSync(plane.ca), key: readFileSync(plane.key) };
  const mutualTls = { ...clusterCertificate, requestCert: true, ca: readFileSync(plane.client.certificate) };
  cluster.configure({
    cluster: { ...serverByHostName, 'proxy-url': await startHttpProxy(cluster, proxiedRequests, mutualTls) },
    user,
  });
  await expectLikeKubectl(cluster, proxiedRequests, {}, expectedRequests);

  const untrustedCertificate = await createCertificate(cluster, 'IP:127.0.0.1');
  const HTTPS_PROXY = (await startHttpProxy(cluster, proxiedRequests, untrustedCertificate)).replace('https', 'HTTPS');
  cluster.configure({ cluster: serverByHostName });
  await expectLikeKubectl(cluster, proxiedRequests, { HTTPS_PROXY }, []);
  // Unlike kubectl, the plugin also accepts a proxy certificate that the system trusts.
  expect((await cluster.run('cm', { env: { HTTPS_PROXY, NODE_EXTRA_CA_CERTS: untrustedCertificate.file } })).code).toBe(
    0,
  );
  cluster.configure({
    cluster: { ...serverByHostName, 'certificate-authority': undefined, 'insecure-skip-tls-verify': true },
  });
  await expectLikeKubectl(cluster, proxiedRequests, { HTTPS_PROXY }, expectedRequests);
});

test('the host name of the server is sent to a SOCKS proxy, and is not resolved locally', async ({ cluster }) => {
  const proxiedRequests = new Set();
  cluster.configure({ cluster: { ...serverByHostName, 'proxy-url': await startSocksProxy(cluster, proxiedRequests) } });
  await expectLikeKubectl(cluster, proxiedRequests, {}, [HOST]);
});
