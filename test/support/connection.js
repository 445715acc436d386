import { once } from 'node:events';
import { expect } from 'vitest';

/** Runs kubectl and the plugin with the same settings, and returns what each sent to the proxies in its first list. */
export async function compareWithKubectl(cluster, proxies, flags = [], options = {}) {
  const observe = async (command) => {
    for (const proxy of proxies) proxy.requests.length = 0;
    const { code } = await cluster.exec([...command, 'configmaps', '--request-timeout=10s', ...flags], options);
    const server = proxies.findIndex(({ requests }) => requests.some(({ isList }) => isList));
    const list = proxies[server]?.requests.find(({ isList }) => isList);
    const identity = Object.entries(list?.headers ?? {}).filter(([name]) => /^(authorization|impersonate-)/.test(name));
    return { works: code === 0, server, path: list?.url.pathname, ...Object.fromEntries(identity) };
  };
  const expected = await observe(['kubectl', 'get']);
  expect(await observe(['kubectl', 'annotate-where'])).toEqual(expected);
  return expected;
}

/** Starts a server on a free loopback port, for as long as the test runs. */
export async function listen(cluster, server, host = '127.0.0.1', port = 0) {
  await once(server.listen(port, host), 'listening');
  cluster.onClose(() => server.close());
  return server.address().port;
}

/** The environment in which Node runs `code` before the plugin. */
export function preload(cluster, code) {
  return { NODE_OPTIONS: `--require ${cluster.write('preload.cjs', code)}` };
}

/** A self-signed server certificate for `names`, such as `IP:::1`. */
export async function createCertificate(cluster, names) {
  const request = 'req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=test -keyout test.key -out test.crt';
  expect((await cluster.exec(`openssl ${request} -addext subjectAltName=${names}`)).code).toBe(0);
  return { file: cluster.path('test.crt'), cert: cluster.read('test.crt'), key: cluster.read('test.key') };
}
