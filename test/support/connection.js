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
export async function listen(cluster, server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cluster.onClose(() => server.close());
  return server.address().port;
}
