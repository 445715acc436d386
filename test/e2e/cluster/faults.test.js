import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { countOf, HANDOVER, many, test } from '../../support/fixtures.js';

const faults = {
  'a 429': (request) => request.refuse(429),
  'a 500': (request) => request.refuse(500),
  "a load balancer's 502": (request) => request.send({ status: 502, body: '<html>Bad Gateway</html>' }),
  'a reset connection': (request) => request.reset(),
  'a cut-off body': async (request) => request.cutOff(await request.forward()),
  'a well-framed half of a body': (request) => request.send({ status: 200, body: '{"items":[' }),
  "a gateway's own JSON": (request) => request.url.search && request.send({ status: 200, body: '{"error":"log in"}' }),
  'no answer': (request) => request.hang(),
};

test.concurrent.for(Object.entries(faults))(
  '%s on the first try of every request does no harm',
  async ([, inject], { cluster }) => {
    await cluster.seed(many(3));
    const proxy = await cluster.proxy((request) => request.attempt === 1 && inject(request));
    const { code, results } = await cluster.records(`cm ${HANDOVER} --request-timeout 3s`);
    expect([code, countOf(results, 'changed'), countOf(await cluster.owners(), 'new')]).toEqual([0, 3, 3]);
    expect(proxy.faults().filter(({ isPatch, isList }) => isPatch || isList)).toHaveLength(4);
  },
);

test.concurrent('Retry-After is honoured', async ({ cluster }) => {
  await cluster.seed(many(1));
  const proxy = await cluster.proxy(
    (request) => request.isPatch && request.attempt === 1 && request.refuse(429, {}, { 'retry-after': '2' }),
  );
  expect((await cluster.run(`cm ${HANDOVER}`)).code).toBe(0);
  const [first, second] = proxy.patches();
  expect(second.receivedAt - first.receivedAt).toBeGreaterThan(1900);
  expect(proxy.faults()).toHaveLength(1);
});

test.concurrent('an object whose patches always fail gets bounded tries, and the others are done', async ({
  cluster,
}) => {
  await cluster.seed({ a: { owner: 'old' }, b: { owner: 'old' } });
  const proxy = await cluster.proxy((request) => request.isPatch && request.name === 'a' && request.refuse(503));
  expect(await cluster.records(`cm ${HANDOVER} --concurrency 1`)).toMatchObject({
    code: 1,
    records: [{ result: 'failed', reason: 'injected 503' }, { result: 'changed' }],
  });
  expect(proxy.patches()).toHaveLength(7);
});

test.concurrent('a server that never answers is a clear failure', async ({ cluster }) => {
  const proxy = await cluster.proxy((request) => request.hang());
  expect(await cluster.run('cm --request-timeout 200ms')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no answer within 0.2s'),
  });
  expect(proxy.faults()).not.toEqual([]);
});

test.concurrent.for([
  ['with', true],
  ['without', false],
])('an expired list %s a token to go on misses and repeats nothing', async ([, offersToken], { cluster }) => {
  await cluster.seed(many(10));
  const proxy = await cluster.proxy((request) => {
    if (!request.isList || request.attempt !== 3) return;
    // As the server does: the same key, at no particular version.
    const position = JSON.parse(Buffer.from(request.url.searchParams.get('continue'), 'base64url'));
    const token = Buffer.from(JSON.stringify({ ...position, rv: -1 })).toString('base64url');
    request.refuse(410, { reason: 'Expired', metadata: offersToken ? { continue: token } : {} });
  });
  const { records, stderr } = await cluster.records(`cm ${HANDOVER} --chunk-size 3`);
  expect(records.map(({ name }) => name)).toEqual(Object.keys(many(10)));
  expect(proxy.faults()).toHaveLength(1);
  expect([proxy.patches().length, stderr]).toEqual([10, expect.stringContaining('10 changed, of 10 objects')]);
});

async function swapWith(cluster, intercept) {
  await cluster.seed({ one: { owner: 'a' }, two: { owner: 'b' } });
  cluster.write('swap.csv', 'a,b\nb,a\n');
  const proxy = await cluster.proxy((request) => request.isPatch && intercept(request));
  const outcome = await cluster.records('cm --map owner=swap.csv');
  expect([...proxy.faults(), ...proxy.conflicts()]).not.toEqual([]);
  return { ...outcome, owners: await cluster.owners() };
}

test.concurrent.for(
  Object.entries({
    'the first reply is lost': async (request) => request.attempt === 1 && request.reset(await request.forward()),
    'every reply is lost': async (request) => request.reset(await request.forward()),
    'a gateway times out after the write': async (request) =>
      request.attempt === 1 && (await request.forward()) && request.refuse(504),
    'a conflict forces a retry': (request, cluster) =>
      request.attempt === 1 && cluster.meddle(request.name, { labels: { x: 'y' } }),
    'a request is lost and then a conflict comes': async (request, cluster) =>
      request.attempt === 1 && request.reset(await cluster.meddle(request.name, { labels: { x: 'y' } })),
  }),
)('a swap happens exactly once when %s', async ([, intercept], { cluster }) => {
  expect(await swapWith(cluster, (request) => intercept(request, cluster))).toMatchObject({
    code: 0,
    results: { one: 'changed', two: 'changed' },
    owners: { one: 'b', two: 'a' },
    stderr: expect.stringContaining('2 objects: this edit is not safe to repeat'),
  });
});

test.concurrent('a lost reply followed by a change of the same key is reported as unknown', async ({ cluster }) => {
  const outcome = await swapWith(cluster, async (request) => {
    if (request.attempt > 1 || request.name !== 'one') return;
    await request.forward();
    request.reset(await cluster.meddle('one', { annotations: { owner: 'theirs' } }));
  });
  expect(outcome).toMatchObject({ code: 1, owners: { one: 'theirs' } });
  expect(outcome.records[0]).toMatchObject({ result: 'failed', reason: expect.stringContaining('outcome is unknown') });
});

test.concurrent('a lost reply followed by a deletion is reported as unknown', async ({ cluster }) => {
  const { code, records } = await swapWith(cluster, async (request) => {
    if (request.attempt > 1 || request.name !== 'one') return;
    await request.forward();
    request.reset(await cluster.remove('one'));
  });
  expect([code, records[0].result, records[0].reason]).toEqual([1, 'failed', expect.stringContaining('is unknown')]);
});

test.concurrent("after a lost request, someone else's identical change is not claimed", async ({ cluster }) => {
  const outcome = await swapWith(cluster, async (request) => {
    if (request.attempt === 1 && request.name === 'one') {
      request.reset(await cluster.meddle('one', { annotations: { owner: 'b' } }));
    }
  });
  expect(outcome).toMatchObject({ results: { one: 'failed', two: 'changed' }, owners: { one: 'b', two: 'a' } });
  // The plugin cannot tell this from a patch that was stored and then overwritten with the same value.
  expect(outcome.records[0].reason).toContain('the outcome is unknown');
});

test.concurrent('--qps spaces the writes', async ({ cluster }) => {
  await cluster.seed(many(6));
  const proxy = await cluster.proxy();
  const launched = performance.now();
  expect((await cluster.run(`cm ${HANDOVER} --qps 2`)).code).toBe(0);
  for (const [index, { receivedAt }] of proxy.patches().entries()) {
    expect(receivedAt - launched).toBeGreaterThan(index * 500);
  }
  expect(proxy.patches()).toHaveLength(6);
});

test.concurrent('under --qps, a patch that met a conflict does not go to the back of the queue', async ({
  cluster,
}) => {
  await cluster.seed(many(6));
  const isFirst = ({ isPatch, name }) => isPatch && name === 'item-000';
  const proxy = await cluster.proxy(
    (request) => isFirst(request) && request.attempt === 1 && cluster.meddle(request.name, { labels: { a: 'b' } }),
  );
  expect((await cluster.run(`cm ${HANDOVER} --qps 1`)).code).toBe(0);
  expect(proxy.conflicts()).toHaveLength(1);
  expect(proxy.patches().findLastIndex(isFirst)).toBeLessThan(6);
});

test.concurrent('under --qps, an object is read after the wait, and not before', async ({ cluster }) => {
  await cluster.seed({ a: { owner: 'old' } });
  // Whatever was read more than half a second ago is stale.
  const proxy = await cluster.proxy((request) => {
    const read = proxy.requests.findLast(({ method }) => method === 'GET');
    const isLate = request.attempt === 1 || request.receivedAt - read.receivedAt > 500;
    return request.isPatch && isLate && cluster.meddle('a', { annotations: { tick: String(request.attempt) } });
  });
  expect((await cluster.records(`cm ${HANDOVER} --qps 0.5`)).results).toEqual({ a: 'changed' });
  expect(proxy.conflicts()).not.toEqual([]);
});

test.concurrent('the concurrency narrows to what flow control admits, and widens again', async ({ cluster }) => {
  await cluster.seed(many(300));
  let inFlight = 0;
  let admitted = 0;
  let widest = 0;
  const proxy = await cluster.proxy(async (request) => {
    if (!request.isPatch) return;
    if (admitted < 100 && inFlight >= 3) return request.refuse(429, {}, { 'retry-after': '1' });
    admitted++;
    widest = Math.max(widest, ++inFlight);
    await Promise.all([sleep(100), request.forward()]).then(([, reply]) => request.send(reply, inFlight--));
  });
  const { code, results } = await cluster.records(`cm ${HANDOVER}`);
  const throttled = proxy.patches().filter(({ status }) => status === undefined).length;
  expect([code, countOf(results, 'changed')]).toEqual([0, 300]);
  // The first 32 patches meet 29 refusals whatever is done; without narrowing, so does each second after.
  expect([throttled > 0, throttled < 70, widest > 6], `${throttled} throttled`).toEqual([true, true, true]);
});
