import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

/** Starts a TCP proxy that simulates network latency, both for connecting and for data. It does not limit bandwidth. */
export async function startDelayProxy(server, roundTripMs) {
  const proxy = createServer({ noDelay: true }, async (client) => {
    client.on('error', () => {});
    await sleep(roundTripMs);
    const upstream = connect({ host: '127.0.0.1', port: new URL(server).port, noDelay: true }).on('error', () => {});
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ]) {
      from.on('data', (chunk) => setTimeout(() => to.write(chunk), roundTripMs / 2));
      from.on('close', () => setTimeout(() => to.end(), roundTripMs / 2));
    }
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  return `https://127.0.0.1:${proxy.address().port}`;
}
