import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { countOf, HANDOVER, many, test } from '../../support/fixtures.js';

const faults = {
  'a 429': (request) => request.refuse(429),
  'a 500': (request) => request.refuse(500),
  "a load balancer's 502": (request) => request.send({ status: 502, body: '<html>Bad Gateway</html>' }),
  'a reset connection': (request) => request.reset(),
  'a cut-off body': async (request) => request.cutOff(await request.forward()),
  'a complete response with incomplete JSON': (request) => request.send({ status: 200, body: '{"items":[' }),
  'JSON from a gateway instead of the API server': (request) =>
    request.url.search && request.send({ status: 200, body: '{"error":"log in"}' }),
  'no answer': (request) => request.hang(),
};

test.concurrent.for(Object.entries(faults))(
  'all objects are changed when the first attempt of every request gets %s',
  async ([, inject], { cluster }) => {
    await cluster.seed(many(3));
    const proxy = await cluster.proxy((request) => request.attempt === 1 && inject(request));
    const { code, results } = await cluster.records(`cm ${HANDOVER} --request-timeout 3s`);
    expect([code, countOf(results, 'changed'), countOf(await cluster.owners(), 'new')]).toEqual([0, 3, 3]);
    expect(proxy.faults().filter(({ isPatch, isList }) => isPatch || isList)).toHaveLength(4);
  },
);

test.concurrent('a retry waits for the time in the Retry-After header', async ({ cluster }) => {
  await cluster.seed(many(1));
  const proxy = await cluster.proxy(
    (request) => request.isPatch && request.attempt === 1 && request.refuse(429, {}, { 'retry-after': '2' }),
  );
  expect((await cluster.run(`cm ${HANDOVER}`)).code).toBe(0);
  const [first, second] = proxy.patches();
  expect(second.receivedAt - first.receivedAt).toBeGreaterThan(1900);
  expect(proxy.faults()).toHaveLength(1);
});

test.concurrent('a patch that always fails is tried a limited number of times, and the other objects are still changed', async ({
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

test.concurrent('the run fails with a timeout message if the server never answers', async ({ cluster }) => {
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
])(
  'when a list expires %s a new continue token, no object is missed or repeated',
  async ([, offersToken], { cluster }) => {
    await cluster.seed(many(10));
    const proxy = await cluster.proxy((request) => {
      if (!request.isList || request.attempt !== 3) return;
      // Build the token as the API server does: it continues from the same key, at the latest resourceVersion.
      const position = JSON.parse(Buffer.from(request.url.searchParams.get('continue'), 'base64url'));
      const token = Buffer.from(JSON.stringify({ ...position, rv: -1 })).toString('base64url');
      request.refuse(410, { reason: 'Expired', metadata: offersToken ? { continue: token } : {} });
    });
    const { records, stderr } = await cluster.records(`cm ${HANDOVER} --chunk-size 3`);
    expect(records.map(({ name }) => name)).toEqual(Object.keys(many(10)));
    expect(proxy.faults()).toHaveLength(1);
    expect([proxy.patches().length, stderr]).toEqual([10, expect.stringContaining('10 changed, of 10 objects')]);
  },
);

/** Swaps the owners "a" and "b" while `intercept` disturbs the patches. A swap shows if an edit is applied twice. */
async function swapOwners(cluster, intercept) {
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
    'a request is lost and its retry has a conflict': async (request, cluster) =>
      request.attempt === 1 && request.reset(await cluster.meddle(request.name, { labels: { x: 'y' } })),
  }),
)('two values are swapped exactly once when %s', async ([, intercept], { cluster }) => {
  expect(await swapOwners(cluster, (request) => intercept(request, cluster))).toMatchObject({
    code: 0,
    results: { one: 'changed', two: 'changed' },
    owners: { one: 'b', two: 'a' },
    stderr: expect.stringContaining('2 objects: this edit is not safe to repeat'),
  });
});

test.concurrent('the outcome is reported as unknown if a reply is lost and someone then changes the same key', async ({
  cluster,
}) => {
  const outcome = await swapOwners(cluster, async (request) => {
    if (request.attempt > 1 || request.name !== 'one') return;
    await request.forward();
    request.reset(await cluster.meddle('one', { annotations: { owner: 'theirs' } }));
  });
  expect(outcome).toMatchObject({ code: 1, owners: { one: 'theirs' } });
  expect(outcome.records[0]).toMatchObject({ result: 'failed', reason: expect.stringContaining('outcome is unknown') });
});

test.concurrent('the outcome is reported as unknown if a reply is lost and someone then deletes the object', async ({
  cluster,
}) => {
  const { code, records } = await swapOwners(cluster, async (request) => {
    if (request.attempt > 1 || request.name !== 'one') return;
    await request.forward();
    request.reset(await cluster.remove('one'));
  });
  expect([code, records[0].result, records[0].reason]).toEqual([1, 'failed', expect.stringContaining('is unknown')]);
});

test.concurrent('the outcome is reported as unknown if a request is lost and someone else makes the same change', async ({
  cluster,
}) => {
  const outcome = await swapOwners(cluster, async (request) => {
    if (request.attempt === 1 && request.name === 'one') {
      request.reset(await cluster.meddle('one', { annotations: { owner: 'b' } }));
    }
  });
  expect(outcome).toMatchObject({ results: { one: 'failed', two: 'changed' }, owners: { one: 'b', two: 'a' } });
  // The plugin cannot tell this from a patch that was stored and then overwritten with the same value.
  expect(outcome.records[0].reason).toContain('the outcome is unknown');
});

test.concurrent('--qps limits the number of patches per second', async ({ cluster }) => {
  await cluster.seed(many(6));
  const proxy = await cluster.proxy();
  const startedAt = performance.now();
  expect((await cluster.run(`cm ${HANDOVER} --qps 2`)).code).toBe(0);
  for (const [index, { receivedAt }] of proxy.patches().entries()) {
    expect(receivedAt - startedAt).toBeGreaterThan(index * 500);
  }
  expect(proxy.patches()).toHaveLength(6);
});

test.concurrent('with --qps, the retry after a conflict does not wait for all the other objects', async ({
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

test.concurrent('with --qps, a retry reads the object after waiting for the rate limit, not before', async ({
  cluster,
}) => {
  await cluster.seed({ a: { owner: 'old' } });
  // Cause a conflict for the first patch, and for any patch that comes more than half a second after the last read.
  const proxy = await cluster.proxy((request) => {
    const read = proxy.requests.findLast(({ method }) => method === 'GET');
    const isLate = request.attempt === 1 || request.receivedAt - read.receivedAt > 500;
    return request.isPatch && isLate && cluster.meddle('a', { annotations: { tick: String(request.attempt) } });
  });
  expect((await cluster.records(`cm ${HANDOVER} --qps 0.5`)).results).toEqual({ a: 'changed' });
  expect(proxy.conflicts()).not.toEqual([]);
});

test.concurrent('the concurrency decreases while the server answers with 429, and increases again afterwards', async ({
  cluster,
}) => {
  await cluster.seed(many(300));
  let inFlight = 0;
  let accepted = 0;
  let maxInFlight = 0;
  const proxy = await cluster.proxy(async (request) => {
    if (!request.isPatch) return;
    if (accepted < 100 && inFlight >= 3) return request.refuse(429, {}, { 'retry-after': '1' });
    accepted++;
    maxInFlight = Math.max(maxInFlight, ++inFlight);
    await Promise.all([sleep(100), request.forward()]).then(([, reply]) => request.send(reply, inFlight--));
  });
  const { code, results } = await cluster.records(`cm ${HANDOVER}`);
  const throttled = proxy.patches().filter(({ status }) => status === undefined).length;
  expect([code, countOf(results, 'changed')]).toEqual([0, 300]);
  // 29 of the first 32 patches are always refused. If the concurrency did not decrease, 29 more would be refused every second.
  expect([throttled > 0, throttled < 70, maxInFlight > 6], `${throttled} throttled`).toEqual([true, true, true]);
});
