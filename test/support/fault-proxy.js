import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import https from 'node:https';
import { buffer } from 'node:stream/consumers';

/**
 * Stands in front of the real API server. `intercept` sees each request, and may act on the cluster first or answer
 * in the server's place. A request that it has not dealt with is passed on.
 */
export async function startFaultProxy(plane, intercept = () => {}) {
  const tls = { cert: readFileSync(plane.ca), key: readFileSync(plane.key) };
  const agent = new https.Agent({ keepAlive: true, ca: tls.cert });
  const requests = [];

  const server = https.createServer(tls, async (incoming, response) => {
    const url = new URL(incoming.url, plane.server);
    const body = await buffer(incoming).catch(() => Buffer.alloc(0));
    const { method } = incoming;
    const headers = Object.fromEntries(
      Object.entries(incoming.headersDistinct).map(([key, values]) => [key, values.length > 1 ? values : values[0]]),
    );
    delete headers['content-length'];
    const name = url.pathname.split('/').at(-1);
    let dealtWith = false;
    const finalAction =
      (action) =>
      (...args) => {
        dealtWith = request.wasFaulted = true;
        return action(...args);
      };

    const request = {
      method,
      url,
      name,
      headers,
      body: body.length > 0 ? JSON.parse(body) : undefined,
      isPatch: method === 'PATCH',
      isList: method === 'GET' && url.searchParams.has('limit'),
      /** 1 for the first request with this method and path. */
      attempt:
        requests.filter((earlier) => earlier.method === method && earlier.url.pathname === url.pathname).length + 1,
      receivedAt: performance.now(),
      /** Sends it to the server, and returns the reply without passing it back. */
      async forward() {
        const sent = request.body && JSON.stringify(request.body);
        // Node would send the body of a DELETE without a length, and the server would not see it.
        const length = sent ? { 'content-length': Buffer.byteLength(sent) } : {};
        const options = { method, headers: { ...headers, ...length }, agent };
        const [reply] = await once(https.request(url, options).end(sent), 'response');
        request.status = reply.statusCode;
        return { status: reply.statusCode, headers: reply.headers, body: await buffer(reply) };
      },
      send: finalAction((reply) => response.writeHead(reply.status, reply.headers).end(reply.body)),
      refuse(status, fields = {}, extraHeaders = {}) {
        const content = JSON.stringify({ kind: 'Status', code: status, message: `injected ${status}`, ...fields });
        request.send({ status, headers: { 'content-type': 'application/json', ...extraHeaders }, body: content });
      },
      reset: finalAction(() => incoming.socket.destroy()),
      hang: finalAction(() => {}),
      cutOff: finalAction((reply) => {
        response
          .writeHead(reply.status, reply.headers)
          .write(reply.body.subarray(0, reply.body.length / 2), request.reset);
      }),
    };
    requests.push(request);
    await intercept(request);
    if (dealtWith) return;
    const reply = await request.forward();
    response.writeHead(reply.status, reply.headers).end(reply.body);
  });

  const proxy = {
    requests,
    connections: 0,
    /** The first page of each list. */
    lists: () => requests.filter(({ isList, url }) => isList && !url.searchParams.has('continue')),
    patches: () => requests.filter(({ isPatch }) => isPatch),
    /** The requests that `intercept` answered, or left unanswered, in the server's place. */
    faults: () => requests.filter(({ wasFaulted }) => wasFaulted),
    /** The patches that the server itself refused as stale. */
    conflicts: () => requests.filter(({ isPatch, status }) => isPatch && [404, 409].includes(status)),
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
  server.on('secureConnection', () => proxy.connections++);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  proxy.server = `https://127.0.0.1:${server.address().port}`;
  return proxy;
}
