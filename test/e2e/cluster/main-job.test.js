import { expect } from 'vitest';
import { countOf, HANDOVER, many, test, uniqueName } from '../../support/fixtures.js';
import { configMap, service } from '../../support/objects.js';

const annotationsByName = { a: { owner: 'old', note: 'kept' }, b: { owner: 'other' }, c: { owner: 'old' }, d: {} };

test('a query prints the names and the annotations that --match names', async ({ cluster }) => {
  await cluster.seed(annotationsByName);
  expect(await cluster.run('cm --match owner!=other')).toEqual({
    code: 0,
    stdout: 'NAME   OWNER\na      old\nc      old\nd      <none>\n',
    stderr: `3 matched, of 4 objects (configmaps in namespace ${cluster.namespace}) in context local.\n`,
  });
});

test('an edit sends one merge patch with the uid and resourceVersion for each match, and none when it is repeated', async ({
  cluster,
}) => {
  const [a] = await cluster.seed(annotationsByName);
  const proxy = await cluster.proxy();
  const args = [
    'cm',
    '--match',
    'owner in (old,new)',
    '--set',
    'owner=new',
    '--remove',
    'note',
    '--field-manager',
    'migration',
  ];
  expect(await cluster.run(args)).toMatchObject({ code: 0, stdout: 'configmap/a annotated\nconfigmap/c annotated\n' });
  expect(await cluster.annotations()).toEqual({ ...annotationsByName, a: { owner: 'new' }, c: { owner: 'new' } });

  const { body, headers, url } = proxy.patches().find(({ name }) => name === 'a');
  const { uid, resourceVersion } = a.metadata;
  expect(body).toEqual({ metadata: { uid, resourceVersion, annotations: { owner: 'new', note: null } } });
  expect([headers['content-type'], url.search]).toEqual(['application/merge-patch+json', '?fieldManager=migration']);

  expect((await cluster.records(args)).results).toEqual({ a: 'unchanged', c: 'unchanged' });
  expect(proxy.patches()).toHaveLength(2);
});

test('--where accepts a whole kubectl JSONPath template with range and a filter', async ({ cluster }) => {
  await cluster.create(service('api', { owner: 'team-one@acme.com' }), service('web', { owner: 'x' }));
  const template = "{range .items[?(@.metadata.annotations.owner == 'team-one@acme.com')]}{.metadata.name}{':'}{end}";
  expect((await cluster.run(['svc', '--where', template, '--set', 'owner=NEW_TEAM@acme.com', '-oname'])).stdout).toBe(
    'service/api\n',
  );
  expect(await cluster.owners('svc')).toEqual({ api: 'NEW_TEAM@acme.com', web: 'x' });
});

test('-o jsonl has one record for each match', async ({ cluster }) => {
  const [a] = await cluster.seed(annotationsByName);
  expect((await cluster.records(`cm a ${HANDOVER}`)).records).toEqual([
    {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      namespace: cluster.namespace,
      name: 'a',
      uid: a.metadata.uid,
      result: 'changed',
      annotations: { owner: 'old' },
      changes: [{ field: 'annotations', key: 'owner', from: 'old', to: 'new' }],
    },
  ]);
});

test.for([
  ['--dry-run', []],
  ['--dry-run=server', ['All']],
])('%s shows a diff and writes nothing', async ([flag, dryRunParameters], { cluster }) => {
  await cluster.seed(annotationsByName);
  const proxy = await cluster.proxy();
  expect(await cluster.run(`cm a ${HANDOVER} --set-label x=y ${flag}`)).toMatchObject({
    code: 0,
    stdout: 'configmap/a\n  - owner: old\n  + owner: new\n  + label x: y\n',
  });
  expect(proxy.patches().map(({ url }) => url.searchParams.get('dryRun'))).toEqual(dryRunParameters);
  expect([await cluster.annotations(), cluster.journals()]).toEqual([annotationsByName, []]);
});

test('an edit lists all pages of metadata before it writes, and stays within --concurrency for patches and connections', async ({
  cluster,
}) => {
  await cluster.seed(many(40));
  let inFlight = 0;
  let maxInFlight = 0;
  const proxy = await cluster.proxy(async (request) => {
    if (!request.isPatch) return;
    maxInFlight = Math.max(maxInFlight, ++inFlight);
    const reply = await request.forward();
    inFlight--;
    request.send(reply);
  });
  expect(countOf((await cluster.records(`cm ${HANDOVER} --chunk-size 15 --concurrency 4`)).results, 'changed')).toBe(
    40,
  );

  const lists = proxy.requests.filter(({ isList }) => isList);
  expect(lists.map(({ headers }) => headers.accept)).toEqual(
    Array(3).fill(expect.stringContaining('as=PartialObjectMetadataList')),
  );
  expect(proxy.requests.indexOf(lists[2])).toBeLessThan(proxy.requests.indexOf(proxy.patches()[0]));
  expect([maxInFlight > 1, maxInFlight <= 4, proxy.connections <= 4]).toEqual([true, true, true]);
});

test('selectors and names narrow the selection', async ({ cluster }) => {
  await cluster.seed({ a: {}, b: {} }, { labels: { app: 'web' } });
  await cluster.seed({ c: {} });
  const names = async (args) => Object.keys((await cluster.records(args)).results);
  expect(await names('cm -lapp=web')).toEqual(['a', 'b']);
  expect(await names('cm -lapp=web --field-selector metadata.name!=a')).toEqual(['b']);
  expect(await names('cm c a -lapp=web')).toEqual(['a']);
  expect(await names('cm/c configmap/a CM/a')).toEqual(['a', 'c']);
});

test('-A edits each object in its own namespace', async ({ cluster }) => {
  const key = uniqueName();
  const other = `${cluster.namespace}-2`;
  await cluster.kubectl(`create namespace ${other}`);
  await cluster.create(configMap('a', { [key]: '1' }), configMap('a', { [key]: '1' }, { namespace: other }));
  expect((await cluster.run(`cm -A --match ${key} --set ${key}=2`)).stdout).toBe(
    `configmap/a annotated (namespace ${cluster.namespace})\nconfigmap/a annotated (namespace ${other})\n`,
  );
  expect(await cluster.annotations(`cm -n ${other}`)).toEqual({ a: { [key]: '2' } });
  expect((await cluster.run(`cm -A --match ${key} -o name`)).stderr).toContain('[ambiguous-names]');
});

test('the exit code is 1 if a named object or a resource type does not exist', async ({ cluster }) => {
  await cluster.seed(annotationsByName);
  expect(await cluster.records(`cm a nope ${HANDOVER}`)).toMatchObject({
    code: 1,
    results: { a: 'changed' },
    stderr: expect.stringMatching(/"nope".* not found/),
  });
  expect(await cluster.run('servces')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Did you mean services?'),
  });
});

test('an object that fails does not stop the run, and failures with the same reason are grouped', async ({
  cluster,
}) => {
  await cluster.seed({ a: { owner: 'x' }, b: { owner: 'y' }, c: {}, full: { big: 'x'.repeat(262_140) } });
  const { code, results, stderr } = await cluster.records('cm --match !ownr --set owner=none');
  expect([code, results]).toEqual([1, { a: 'failed', b: 'failed', c: 'changed', full: 'failed' }]);
  expect(stderr).toMatch(
    /2 objects failed: annotation owner already has another value.*\n {2}configmap\/a, configmap\/b\n/,
  );
  expect(stderr).toMatch(/1 object failed: .*262144 bytes/);
  expect(stderr).toContain('1 changed, 3 failed');
  expect(stderr).toContain('Did you mean owner?');
  expect(await cluster.owners()).toEqual({ a: 'x', b: 'y', c: 'none', full: undefined });
});

test.for(['--max-matches 1', '--min-matches 3'])(
  '%s prints the matches, writes nothing and exits 3',
  async (limitFlag, { cluster }) => {
    await cluster.seed(annotationsByName);
    expect(await cluster.records(`cm ${HANDOVER} ${limitFlag}`)).toMatchObject({
      code: 3,
      results: { a: 'matched', c: 'matched' },
    });
    expect(await cluster.annotations()).toEqual(annotationsByName);
    expect((await cluster.run(`cm ${HANDOVER} --min-matches 2 --max-matches 2`)).code).toBe(0);
  },
);

test('when nothing matches, the summary says where the plugin searched, and a missing namespace gets a warning', async ({
  cluster,
}) => {
  const emptySummary = (namespace) =>
    `Nothing matched, of 0 objects (configmaps in namespace ${namespace}) in context local.\n`;
  expect(await cluster.run(`cm ${HANDOVER}`)).toEqual({ code: 0, stdout: '', stderr: emptySummary(cluster.namespace) });
  expect(await cluster.run('cm -n nowhere --match !owner --max-matches 0')).toEqual({
    code: 0,
    stdout: '',
    stderr: `Warning: the namespace "nowhere" does not exist [namespace-not-found]\n${emptySummary('nowhere')}`,
  });
  const proxy = await cluster.proxy((request) => request.name === 'nowhere' && request.refuse(403));
  expect([(await cluster.run('cm -n nowhere')).stderr, proxy.faults().length]).toEqual([emptySummary('nowhere'), 1]);
});

test('a usage error is reported before any request is sent', async ({ cluster }) => {
  const proxy = await cluster.proxy();
  for (const mistake of ['--where @.a=1', '-l a=b=c', '--map a=absent.csv', '-f absent.yaml']) {
    expect((await cluster.run(`cm ${HANDOVER} ${mistake}`)).code).toBe(2);
  }
  expect(proxy.requests).toEqual([]);
});
