import { expect } from 'vitest';
import { countOf, HANDOVER, many, test, uniqueName } from '../../support/fixtures.js';
import { configMap } from '../../support/objects.js';

const outages = {
  'refuses connections': (_request, proxy) => proxy.close(),
  'stops responding': (request) => request.hang(),
  'fails every write': (request) => request.isPatch && request.refuse(503),
};

// With the default timeouts, the run must end within two minutes. The time limit of the test checks this.
test.concurrent.for(Object.entries(outages))(
  'when the cluster %s, the run ends and says what was not done',
  async ([, fail], { cluster }) => {
    await cluster.seed(many(200));
    const proxy = await cluster.proxy((request) => proxy.patches().length > 10 && fail(request, proxy));
    const { code, results, stderr } = await cluster.records(`cm ${HANDOVER} --concurrency 4 --journal run.jsonl`);
    const owners = await cluster.owners();

    expect([code, countOf(results, 'changed') + countOf(results, 'failed')]).toEqual([1, 200]);
    expect(Object.keys(results).filter((name) => results[name] === 'changed' && owners[name] !== 'new')).toEqual([]);
    expect(stderr).toMatch(/1\d\d objects failed: not attempted: gave up/);
    expect(stderr).toContain('To finish: kubectl annotate-where --apply-plan run.jsonl');

    cluster.configure();
    expect((await cluster.run('--apply-plan run.jsonl')).code).toBe(0);
    expect(countOf(await cluster.owners(), 'new')).toBe(200);
  },
);

test.concurrent('a low --qps does not delay the end of a run that has given up on the cluster', async ({ cluster }) => {
  await cluster.seed(many(100));
  const proxy = await cluster.proxy((request) => request.isPatch && proxy.close());
  const { code, results } = await cluster.records(`cm ${HANDOVER} --qps 0.25`);
  expect([code, countOf(results, 'failed')]).toEqual([1, 100]);
});

test.concurrent('when a webhook is down for some namespaces, objects in other namespaces are still changed', async ({
  cluster,
}) => {
  const key = uniqueName();
  const [down, alsoDown, up] = ['a', 'b', 'c'].map((suffix) => `${cluster.namespace}-${suffix}`);
  for (const namespace of [down, alsoDown, up]) {
    await cluster.kubectl(`create namespace ${namespace}`);
    await cluster.create(...Object.keys(many(30)).map((name) => configMap(name, { [key]: 'old' }, { namespace })));
  }
  const message = 'Internal error occurred: failed calling webhook "a.example.com": context deadline exceeded';
  const proxy = await cluster.proxy(
    (request) => request.isPatch && !request.url.pathname.includes(up) && request.refuse(500, { message }),
  );
  const { code, records, stderr } = await cluster.records(`cm -A --match ${key} --set ${key}=new --concurrency 2`);
  const changed = records.filter(({ result }) => result === 'changed').map(({ namespace }) => namespace);
  expect([code, changed, stderr]).toEqual([1, Array(30).fill(up), expect.stringContaining('not attempted')]);
  expect(proxy.faults().filter(({ url }) => url.pathname.includes(alsoDown)).length).toBeLessThan(5);
});
