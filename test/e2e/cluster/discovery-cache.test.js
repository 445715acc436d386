import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, vi } from 'vitest';
import { startControlPlane } from '../../../scripts/lib/control-plane.js';
import { test as base, HANDOVER, many, openCluster, plane, uniqueName } from '../../support/fixtures.js';
import { test as fleetTest, linesOf } from '../../support/fleet.js';
import { createSandbox } from '../../support/sandbox.js';

// Other tests change the resource types of the shared servers at any time, and the types here would disturb them.
const test = base.extend({
  ownPlane: [
    // biome-ignore lint/correctness/noEmptyPattern: vitest requires this pattern
    async ({}, use) => {
      const sandbox = createSandbox();
      const started = plane && (await startControlPlane({ binaries: plane.binaries, folder: sandbox.path('plane') }));
      await use(started);
      await started?.stop();
      sandbox.close();
    },
    { scope: 'file' },
  ],
  cluster: async ({ ownPlane, skip }, use) => {
    if (!ownPlane) skip('there is no control plane');
    const cluster = await openCluster(ownPlane);
    await use(cluster);
    await deleteTypes(cluster);
    cluster.close();
  },
});

const DEFINITIONS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
const AGGREGATED = 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList';
const isDiscovery = ({ url }) => /^\/apis?$/.test(url.pathname);
const discoveryStatuses = (proxy) => proxy.requests.filter(isDiscovery).map(({ status }) => status);

function cacheFile(cluster, cacheDir = '.kube/cache') {
  const folder = cluster.path(`${cacheDir}/annotate-where`);
  const names = readdirSync(folder);
  expect(names).toHaveLength(1);
  return path.join(folder, names[0]);
}

async function discoveredVersions(cluster) {
  const { items } = await cluster.api('GET', '/apis', undefined, { accept: AGGREGATED });
  const customGroups = items.filter(({ metadata }) => metadata.name.endsWith('.example.com'));
  return customGroups.flatMap(({ metadata, versions }) =>
    versions.filter(({ resources }) => resources?.length).map(({ version }) => `${metadata.name}/${version}`),
  );
}

async function deleteTypes(cluster) {
  const { items } = await cluster.api('GET', DEFINITIONS);
  for (const { metadata } of items) await cluster.api('DELETE', `${DEFINITIONS}/${metadata.name}`);
  await vi.waitFor(async () => {
    expect((await cluster.api('GET', DEFINITIONS)).items).toEqual([]);
    expect(await discoveredVersions(cluster)).toEqual([]);
  }, 20_000);
}

/** Defines a custom resource type, with one object that is named after the group. */
async function defineType(cluster, { group = 'b', scope = 'Namespaced', versions = ['v1'], warning, ...given }) {
  const names = { plural: 'widgets', kind: 'Widget', ...given };
  const fullGroup = `${group}.example.com`;
  await cluster.api('POST', DEFINITIONS, {
    metadata: { name: `${names.plural}.${fullGroup}` },
    spec: {
      group: fullGroup,
      scope,
      names,
      versions: versions.map((name, index) => ({
        name,
        served: true,
        storage: index === 0,
        deprecated: warning !== undefined,
        deprecationWarning: warning,
        schema: { openAPIV3Schema: { type: 'object' } },
      })),
    },
  });
  const apiVersion = `${fullGroup}/${versions[0]}`;
  const namespacePath = scope === 'Namespaced' ? `/namespaces/${cluster.namespace}` : '';
  const object = { apiVersion, kind: names.kind, metadata: { name: group, annotations: { owner: 'old' } } };
  await vi.waitFor(async () => {
    const expected = versions.map((version) => `${fullGroup}/${version}`);
    expect(await discoveredVersions(cluster)).toEqual(expect.arrayContaining(expected));
    // The server would delay a POST to a new type by two seconds.
    const objectPath = `/apis/${apiVersion}${namespacePath}/${names.plural}/${group}?fieldManager=kubectl`;
    await cluster.api('PATCH', objectPath, object, { 'content-type': 'application/apply-patch+yaml' });
  }, 20_000);
}

/** Answers discovery only after a read of ConfigMaps has arrived. A run that waits for discovery first would fail. */
function holdDiscovery() {
  let firstRead;
  return {
    start() {
      firstRead = {};
      firstRead.arrival = new Promise((resolve) => {
        firstRead.resolve = resolve;
      });
    },
    async intercept(request) {
      if (request.url.pathname.includes('/configmaps')) firstRead?.resolve();
      if (isDiscovery(request)) await firstRead?.arrival;
    },
  };
}

/** Runs a command with a copy of the cache, and with no cache. Returns the outcome, which must be the same. */
async function expectSameWithoutCache(cluster, command) {
  const copy = uniqueName();
  cpSync(cacheFile(cluster), path.join(cluster.path(`${copy}/annotate-where`), path.basename(cacheFile(cluster))));
  const expected = await cluster.records(`${command} --cache-dir ${uniqueName()}`);
  expect(await cluster.records(`${command} --cache-dir ${copy}`)).toEqual(expected);
  return expected;
}

test.for([
  ['a query', 'cm --match owner=old'],
  ['an edit', `cm ${HANDOVER}`],
  ['an edit by name', `cm a ${HANDOVER}`],
  ['a plan', '--apply-plan plan'],
  ['an undo', '--undo last'],
  ['an edit with -f', `-f tree/a.yaml ${HANDOVER}`],
  ['an edit with -k', `-k tree ${HANDOVER}`],
  ['a table', '--table table.csv'],
])('%s reads at once on the second run, and reads only once', async ([, command], { cluster }) => {
  await cluster.seed({ a: { owner: 'old' } });
  cluster.write('tree/a.yaml', { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' } });
  cluster.write('tree/kustomization.yaml', { resources: ['a.yaml'] });
  cluster.write('table.csv', 'kind,name,owner\ncm,a,new\n');
  const hold = holdDiscovery();
  const proxy = await cluster.proxy(hold.intercept);
  await cluster.run('cm a --set team=shop');
  await cluster.run(`cm ${HANDOVER} --save-plan plan`);

  proxy.requests.length = 0;
  hold.start();
  const run = await cluster.records(`${command} --request-timeout 10s`);
  expect(run).toMatchObject({ code: 0, records: [{ name: 'a' }] });
  const reads = proxy.requests.filter(({ method, url }) => method === 'GET' && url.pathname.includes('/configmaps'));
  expect(reads).toHaveLength(1);
  expect(discoveryStatuses(proxy)).toEqual([304, 304]);
});

test('completion lists at once on the second run', async ({ cluster }) => {
  await cluster.seed({ apple: {} });
  const hold = holdDiscovery();
  await cluster.proxy(hold.intercept);
  await cluster.run('cm');
  hold.start();
  expect((await cluster.run('__complete cm ap')).stdout).toMatch(/^apple\n/);
});

fleetTest('each context has its own cache file, and lists at once on the second run', async ({ fleet }) => {
  const holds = [];
  for (const member of [fleet.east, fleet.west]) {
    await member.seed({ a: { owner: 'old' } });
    holds.push(holdDiscovery());
    await member.proxy(holds.at(-1).intercept);
  }
  await fleet.run('cm --contexts east,west --cache-dir cache');
  expect(readdirSync(fleet.path('cache/annotate-where'))).toHaveLength(2);
  for (const hold of holds) hold.start();
  const run = await fleet.records(`cm --contexts east,west --cache-dir cache ${HANDOVER} --request-timeout 10s`);
  expect(linesOf(run)).toEqual(['east a changed', 'west a changed']);
});

const deleteAndDefine = (type) => async (cluster) => {
  await deleteTypes(cluster);
  await defineType(cluster, type);
};
const add = (type) => (cluster) => defineType(cluster, type);
const GADGETS = { group: 'a', plural: 'gadgets', kind: 'Gadget' };
const WIDGET = 'b.example.com/v1 Widget';
const GADGET = 'a.example.com/v1 Gadget';

test.for([
  ['a type is added', {}, add(GADGETS), 'gadgets --ignore-not-found', [GADGET]],
  ['a type is added to all kinds', {}, add(GADGETS), '--all-kinds', [GADGET, WIDGET, 'v1 ConfigMap']],
  ['a category grows', { categories: ['toys'] }, add({ ...GADGETS, categories: ['toys'] }), 'toys', [GADGET, WIDGET]],
  ['a type is deleted', {}, deleteTypes, 'widgets', []],
  ['a type gets another scope', {}, deleteAndDefine({ scope: 'Cluster' }), 'widgets', [WIDGET]],
  ['a type gets another kind', {}, deleteAndDefine({ kind: 'Thing' }), 'widgets', ['b.example.com/v1 Thing']],
  ['a version is gone', {}, deleteAndDefine({ versions: ['v2'] }), 'widgets', ['b.example.com/v2 Widget']],
  [
    'a deprecated version is no longer preferred',
    {},
    deleteAndDefine({ versions: ['v1', 'v2'], warning: 'deprecated' }),
    'widgets',
    ['b.example.com/v2 Widget'],
  ],
  ['another group takes a plural', {}, add({ group: 'a' }), 'widgets', ['a.example.com/v1 Widget']],
  [
    'another group takes a short name, from a type that causes a warning',
    { shortNames: ['wd'], warning: 'widgets are deprecated' },
    add({ ...GADGETS, shortNames: ['wd'] }),
    'wd',
    [GADGET],
  ],
  ['a built-in short name becomes a plural', {}, add({ ...GADGETS, plural: 'cm' }), 'cm', [GADGET]],
  ['a built-in name becomes a category', {}, add({ ...GADGETS, categories: ['configmaps'] }), 'configmaps', [GADGET]],
])('a stale cache has no effect if %s', async ([, widgets, change, target, expectedTypes], { cluster }) => {
  await cluster.seed({ c: { owner: 'old' } });
  await defineType(cluster, widgets);
  await cluster.run('widgets');
  await change(cluster);

  const typesOf = ({ records }) => records.map(({ apiVersion, kind }) => `${apiVersion} ${kind}`).sort();
  expect(typesOf(await expectSameWithoutCache(cluster, `${target} --match owner=old`))).toEqual(expectedTypes);
  await expectSameWithoutCache(cluster, `${target} --match owner=old --set team=shop --check`);
  const staleContent = readFileSync(cacheFile(cluster), 'utf8');
  const edit = await cluster.run(`${target} ${HANDOVER} -v 1`);
  expect(edit.stderr.match(/PATCH https:/g) ?? []).toHaveLength(expectedTypes.length);
  expect(readFileSync(cacheFile(cluster), 'utf8')).not.toBe(staleContent);
  expect(typesOf(await cluster.records(`${target} --match owner=new`))).toEqual(expectedTypes);
});

test('a plan and a manifest find their object after the cached version has gone', async ({ cluster }) => {
  await defineType(cluster, { versions: ['v1', 'v1beta1'] });
  cluster.write('b.yaml', { apiVersion: 'b.example.com/v1beta1', kind: 'Widget', metadata: { name: 'b' } });
  await cluster.run(`-f b.yaml ${HANDOVER} --save-plan plan`);
  await cluster.api('PATCH', `${DEFINITIONS}/widgets.b.example.com`, {
    spec: { versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }] },
  });
  await vi.waitFor(async () => expect(await discoveredVersions(cluster)).toEqual(['b.example.com/v1']), 20_000);

  expect((await expectSameWithoutCache(cluster, '-f b.yaml')).results).toEqual({ b: 'matched' });
  expect((await cluster.records('--apply-plan plan')).results).toEqual({ b: 'changed' });
});

test('a stale cache has no effect if another cluster answers at the same address', async ({ cluster }) => {
  await defineType(cluster, { ...GADGETS, plural: 'cm' });
  let isOtherCluster = false;
  const other = await openCluster(plane);
  cluster.onClose(other.close);
  await other.seed({ a: { owner: 'old' } });
  await cluster.proxy(async (request) => {
    if (!isOtherCluster) return;
    const { accept, 'if-none-match': etag = '' } = request.headers;
    const target = request.url.pathname + request.url.search;
    await other.api('GET', target, undefined, { accept, 'if-none-match': etag }).then(
      (body) => request.send({ status: 200, headers: {}, body: JSON.stringify(body) }),
      (error) => request.refuse(Number(/: (\d{3}) /.exec(error.message)[1])),
    );
  });
  await cluster.run('cm');
  isOtherCluster = true;
  const { records } = await expectSameWithoutCache(cluster, `cm -n ${other.namespace} --match owner`);
  expect(records).toMatchObject([{ kind: 'ConfigMap', name: 'a' }]);
});

test('a user who may list but may not discover fails as without a cache', async ({ cluster }) => {
  await cluster.seed({ a: { owner: 'old' } });
  let isRefused = false;
  const proxy = await cluster.proxy((request) => isRefused && isDiscovery(request) && request.refuse(403));
  await cluster.run('cm');
  isRefused = true;
  expect(await expectSameWithoutCache(cluster, `cm ${HANDOVER}`)).toMatchObject({ code: 1, records: [] });
  expect(proxy.patches()).toEqual([]);
});

test('an impersonated user gets no object from the cache of another user', async ({ cluster, ownPlane }) => {
  await cluster.seed({ a: { owner: 'old' } });
  cluster.configure({ user: { token: ownPlane.tokens.admin } });
  await cluster.run('cm');
  const run = await expectSameWithoutCache(cluster, 'cm --as nobody');
  expect(run).toMatchObject({ code: 1, records: [], stderr: expect.stringContaining('forbidden') });
});

test('an aggregated API that breaks or recovers is seen at once', async ({ cluster }) => {
  const services = '/apis/apiregistration.k8s.io/v1/apiservices';
  const command = 'gadgets --ignore-not-found';
  const untilExitCode = (code) =>
    vi.waitFor(
      async () => expect((await cluster.run(`${command} --cache-dir ${uniqueName()}`)).code).toBe(code),
      60_000,
    );
  await cluster.run('cm');
  await cluster.api('POST', services, {
    metadata: { name: 'v1.broken.example.com' },
    spec: {
      group: 'broken.example.com',
      version: 'v1',
      groupPriorityMinimum: 100,
      versionPriority: 100,
      insecureSkipTLSVerify: true,
      service: { namespace: 'default', name: 'absent' },
    },
  });
  await untilExitCode(1);
  // The first run replaces the cache, and the second run has it confirmed.
  for (const _ of [1, 2]) {
    const run = await cluster.run('--all-kinds --match owner');
    expect(run).toMatchObject({ code: 1, stderr: expect.stringContaining('broken.example.com/v1') });
  }
  await cluster.api('DELETE', `${services}/v1.broken.example.com`);
  await untilExitCode(0);
  expect((await expectSameWithoutCache(cluster, command)).code).toBe(0);
});

test('without aggregated discovery, the ETag of /apis does not hide a new type in a known group', async ({
  cluster,
}) => {
  await defineType(cluster, {});
  await cluster.proxy(async (request) => {
    if (!isDiscovery(request)) return;
    if (request.headers['if-none-match']) return request.send({ status: 304, headers: {} });
    request.headers.accept = 'application/json';
    const reply = await request.forward();
    request.send({ ...reply, headers: { ...reply.headers, etag: '"same groups"' } });
  });
  await cluster.run('widgets');
  await defineType(cluster, { ...GADGETS, group: 'b' });
  await vi.waitFor(() => cluster.kubectl('get gadgets'), 20_000);
  expect((await expectSameWithoutCache(cluster, 'gadgets')).results).toEqual({ b: 'matched' });
});

test('an early list that fails is retried, and its later pages are read', async ({ cluster }) => {
  await cluster.seed(many(5));
  const proxy = await cluster.proxy((request) => request.isList && request.attempt === 1 && request.refuse(503));
  await cluster.run('cm item-000');
  const run = await cluster.records('cm --match owner --chunk-size 2');
  expect([run.code, run.records.length, proxy.faults().length, proxy.lists().length]).toEqual([0, 5, 1, 2]);
});

test('an answer of "not modified" is accepted from a proxy that labels its empty body as gzip', async ({ cluster }) => {
  let labelledCount = 0;
  await cluster.proxy(async (request) => {
    if (!request.headers['if-none-match']) return;
    const reply = await request.forward();
    if (reply.status !== 304) return request.send(reply);
    labelledCount++;
    request.send({ ...reply, headers: { ...reply.headers, 'content-encoding': 'gzip' } });
  });
  const codes = [(await cluster.run('cm')).code, (await cluster.run('cm')).code];
  expect([codes, labelledCount > 0]).toEqual([[0, 0], true]);
});

test('--cache-dir goes before KUBECACHEDIR, and that before ~/.kube/cache', async ({ cluster }) => {
  const env = { KUBECACHEDIR: cluster.path('variable') };
  const usedFolders = () => ['flag', 'variable', '.kube/cache'].filter((name) => existsSync(cluster.path(name)));
  await cluster.run('cm --cache-dir flag', { env });
  expect(usedFolders()).toEqual(['flag']);
  await cluster.run('cm', { env });
  expect(usedFolders()).toEqual(['flag', 'variable']);
  await cluster.run('cm', { env: { KUBECACHEDIR: '' } });
  expect(readdirSync(cluster.path('.kube/cache'))).toEqual(['annotate-where']);

  await cluster.exec('kubectl get cm', { env });
  expect(readdirSync(env.KUBECACHEDIR).sort()).toEqual(['annotate-where', 'discovery', 'http']);
});

test.for([
  ['empty', () => ''],
  ['cut short', (text) => text.slice(0, text.length / 2)],
  ['changed, but still valid JSON', (text) => text.replace('"plural":"configmaps"', '"plural":"secrets"')],
  ['from another version', (text) => `${'0'.repeat(64)}\n{"answers":${text.split('\n')[1]}}`],
  ['a mix of two writes', (text) => text + text.slice(-100)],
  ['full of zeros', (text) => '\0'.repeat(text.length)],
])('a cache file that is %s is ignored and replaced', async ([, damage], { cluster }) => {
  await cluster.seed({ a: { owner: 'old' } });
  const expected = await cluster.run('cm --match owner');
  const intact = readFileSync(cacheFile(cluster), 'utf8');
  expect(damage(intact)).not.toBe(intact);
  writeFileSync(cacheFile(cluster), damage(intact));
  expect(await cluster.run('cm --match owner')).toEqual(expected);
  expect(readFileSync(cacheFile(cluster), 'utf8')).toBe(intact);
});

test('a cache that cannot be read or written has no effect', async ({ cluster }) => {
  await cluster.seed({ a: { owner: 'old' } });
  const expected = await cluster.run('cm --match owner');
  expect(expected.code).toBe(0);
  // File modes would not stop a test that runs as root.
  const file = cacheFile(cluster);
  rmSync(file);
  mkdirSync(file);
  for (const cacheDir of ['.kube/cache', cluster.write('a-file', ''), '/proc/no/folder'])
    expect(await cluster.run(`cm --match owner --cache-dir ${cacheDir}`)).toEqual(expected);
});

test('runs that start at the same time leave a cache that works', async ({ cluster }) => {
  await cluster.seed({ a: { owner: 'old' } });
  const proxy = await cluster.proxy();
  const runs = await Promise.all([1, 2, 3, 4].map(() => cluster.run('cm --match owner')));
  proxy.requests.length = 0;
  const later = await cluster.run('cm --match owner');
  expect(runs).toEqual([later, later, later, later]);
  expect(discoveryStatuses(proxy)).toEqual([304, 304]);
});
