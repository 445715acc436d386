import { copyFileSync, symlinkSync } from 'node:fs';
import https from 'node:https';
import net from 'node:net';
import path from 'node:path';
import tls from 'node:tls';
import { expect } from 'vitest';
import { dist, root } from '../../../scripts/lib/paths.js';
import { createCertificate, listen } from '../../support/connection.js';
import { test } from '../../support/fixtures.js';

/**
 * Lays out a release archive whose main.cjs runs `preamble` and then the built plugin.
 * Returns the two commands that start it: through the launcher, and with plain Node as npm does.
 */
function install(cluster, preamble = '') {
  const main = cluster.write(
    'archive/lib/main.cjs',
    `${preamble}\nrequire(${JSON.stringify(path.join(dist, 'main.cjs'))});`,
  );
  const launcher = cluster.path('archive/kubectl-annotate_where');
  copyFileSync(path.join(root, 'scripts/package/launcher.sh'), launcher);
  symlinkSync(process.execPath, cluster.path('archive/node'));
  return { launcher: ['/bin/sh', launcher], plainNode: [process.execPath, main] };
}

/** Runs a query with both commands, checks that `observe` returns the same for each, and returns that. */
async function sameWithBoth(cluster, { launcher, plainNode }, env, observe) {
  const expected = observe(await cluster.exec([...plainNode, 'cm'], { env }));
  expect(observe(await cluster.exec([...launcher, 'cm'], { env }))).toEqual(expected);
  return expected;
}

/** Starts a server that refuses every request, and a proxy to it. Each reports whether a client has trusted it. */
async function startServers(cluster, certificate) {
  const trusted = new Set();
  const server = https.createServer(certificate, (_request, response) => {
    trusted.add('server');
    response.writeHead(403).end();
  });
  const serverPort = await listen(cluster, server);
  const proxy = https.createServer(certificate).on('connect', (_request, socket) => {
    trusted.add('proxy');
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    const upstream = net.connect(serverPort, '127.0.0.1');
    for (const end of [socket, upstream]) end.on('error', () => {});
    socket.pipe(upstream).pipe(socket);
  });
  return {
    server: `https://127.0.0.1:${serverPort}`,
    proxy: `https://127.0.0.1:${await listen(cluster, proxy)}`,
    takeTrusted() {
      const names = [...trusted];
      trusted.clear();
      return names;
    },
  };
}

const nodeOptions = ['--use-openssl-ca', '--use-bundled-ca', '--use-system-ca']
  .filter((flag) => process.allowedNodeEnvironmentFlags.has(flag))
  .map((flag) => ({ NODE_OPTIONS: flag }));

test.for([
  [{}, false],
  [{ NODE_USE_SYSTEM_CA: '1' }, false],
  [{ NODE_EXTRA_CA_CERTS: 'test.crt' }, true],
  [{ SSL_CERT_FILE: 'test.crt' }, true],
  [{ SSL_CERT_DIR: 'hashed' }, true],
  ...nodeOptions.flatMap((env) => [
    [env, false],
    [{ ...env, SSL_CERT_DIR: 'hashed' }, true],
  ]),
])(
  'with %j, the launcher trusts the same servers and proxies as plain Node',
  async ([env, namesTheCa], { cluster }) => {
    const otherCa = cluster.write('other.crt', (await createCertificate(cluster, 'DNS:other')).cert);
    const certificate = await createCertificate(cluster, 'IP:127.0.0.1');
    // OpenSSL's own store finds a certificate in a folder only by a file name like this one.
    const hash = (await cluster.exec('openssl x509 -noout -hash -in test.crt')).stdout.trim();
    cluster.write(`hashed/${hash}.0`, certificate.cert);
    const { server, proxy, takeTrusted } = await startServers(cluster, certificate);
    const commands = install(cluster);
    const trustedWith = (ca, proxyUrl) => {
      cluster.configure({ cluster: { server, 'certificate-authority': ca, 'proxy-url': proxyUrl } });
      return sameWithBoth(cluster, commands, env, takeTrusted);
    };

    expect(await trustedWith(certificate.file)).toEqual(['server']);
    expect(await trustedWith(otherCa)).toEqual([]);
    expect(await trustedWith(undefined)).toEqual(namesTheCa ? ['server'] : []);
    expect(await trustedWith(certificate.file, proxy)).toEqual(['proxy', 'server']);
    expect(await trustedWith(otherCa, proxy)).toEqual(namesTheCa ? ['proxy'] : []);
    expect(await trustedWith(undefined, proxy)).toEqual(namesTheCa ? ['proxy', 'server'] : []);
  },
);

// A test cannot get a certificate from a public CA, so it compares the lists of trusted certificates.
test.for([{}, { NODE_USE_SYSTEM_CA: '1' }, ...nodeOptions])(
  'with %j and no CA in the kubeconfig, the launcher trusts the same root certificates as plain Node',
  async (env, { cluster }) => {
    const commands = install(
      cluster,
      `const tls = require('node:tls');
      tls.createSecureContext = ({ ca }) => {
        require('node:fs').writeFileSync('trusted.json', JSON.stringify(ca.toSorted()));
        process.exit(0);
      };`,
    );
    cluster.configure({ cluster: { 'certificate-authority': undefined } });
    const trusted = await sameWithBoth(cluster, commands, env, ({ code }) => ({
      code,
      certificates: JSON.parse(cluster.read('trusted.json')),
    }));
    expect(trusted.code).toBe(0);
    if (!env.NODE_OPTIONS) expect(trusted.certificates).toEqual(expect.arrayContaining([...tls.rootCertificates]));
  },
);

test('the launcher works in a shell that treats an unset variable as an error', async ({ cluster }) => {
  const [shell, launcher] = install(cluster).launcher;
  expect(await cluster.exec([shell, '-u', launcher, '--version'])).toMatchObject({ code: 0, stderr: '' });
});

test('a credential plugin gets the same environment through the launcher', async ({ cluster }) => {
  const commands = install(cluster);
  const args = ['-c', 'env | grep -v -e ^_= -e ^SHLVL= | sort >env.txt; exit 1'];
  const exec = { apiVersion: 'client.authentication.k8s.io/v1', interactiveMode: 'Never', command: 'sh', args };
  cluster.configure({ user: { exec } });
  const env = { self: 'of the user' };
  expect(await sameWithBoth(cluster, commands, env, () => cluster.read('env.txt'))).toContain('self=of the user\n');
});

test("the launcher skips Node's root certificates, and V8 still accepts all bytecode", async ({ cluster }) => {
  const { launcher } = install(
    cluster,
    `const vm = require('node:vm');
    const rejected = new Set();
    vm.Script = class extends vm.Script {
      constructor(source, options) {
        super(source, options);
        if (options?.filename) rejected.add(this.cachedDataRejected);
      }
    };
    process.on('exit', () => console.log(JSON.stringify({ flags: process.execArgv, rejected: [...rejected] })));`,
  );
  const { code, stdout } = await cluster.exec([...launcher, 'cm', '-o', 'name']);
  expect(code).toBe(0);
  expect(JSON.parse(stdout)).toEqual({ flags: expect.arrayContaining(['--use-openssl-ca']), rejected: [false] });
});
