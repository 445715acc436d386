import { expect, vi } from 'vitest';
import { HANDOVER, plane, test, uniqueName } from '../../support/fixtures.js';
import { configMap, defineWidgets, service, workload } from '../../support/objects.js';

const anyFieldsSchema = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };

test('each way to write a resource type finds the same objects as in kubectl', async ({ cluster }) => {
  const { group, widget } = await defineWidgets(cluster, anyFieldsSchema);
  await cluster.create(service('a'), workload('Deployment', 'b'), widget('c'), configMap('d'));
  const types = [
    'svc',
    'Service',
    'SERVICES',
    'services.v1.',
    'deploy.apps',
    'deployments.v1.apps',
    'Deployment.apps',
    'all',
    'cm,svc',
    `wd.${group}`,
    `Widget.v1.${group}`,
  ];
  for (const type of types) {
    const [expected, actual] = await Promise.all([
      cluster.kubectl(`get ${type} -o name`),
      cluster.run(`${type} -o name`),
    ]);
    expect(actual, type).toMatchObject({ code: 0, stdout: expected });
  }
  expect((await cluster.run('svc,all,services -o name')).stdout).toBe('service/a\ndeployment.apps/b\n');
});

test('a cluster-scoped object with special URL characters in its name is edited correctly', async ({ cluster }) => {
  const key = uniqueName();
  const role = (name, annotations) => ({
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'ClusterRole',
    metadata: { name, annotations, labels: { [key]: 'x' } },
  });
  await cluster.create(role(`team:${key}?a=b,c#d e`, { [key]: 'old' }), role(key));
  const proxy = await cluster.proxy(
    (request) => request.isPatch && request.attempt === 1 && request.refuse(409, { reason: 'Conflict' }),
  );
  expect(await cluster.run(`clusterroles -n a -l ${key} --match ${key} --set ${key}=new`)).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('[namespace-ignored]'),
  });
  expect(await cluster.annotations(`clusterroles -l ${key}`)).toEqual({
    [`team:${key}?a=b,c#d e`]: { [key]: 'new' },
    [key]: {},
  });
  expect(proxy.faults()).toHaveLength(1);
});

test('--all-kinds leaves out Events, and includes cluster-scoped kinds only with -A', async ({ cluster }) => {
  const uniqueAnnotation = { [uniqueName()]: 'x' };
  const [key] = Object.keys(uniqueAnnotation);
  const event = {
    ...configMap('e', uniqueAnnotation),
    kind: 'Event',
    involvedObject: { namespace: cluster.namespace },
  };
  await cluster.create(
    service('a', uniqueAnnotation),
    workload('CronJob', 'b', { annotations: uniqueAnnotation }),
    event,
  );
  await cluster.kubectl(`annotate namespace ${cluster.namespace} ${key}=x`);
  expect((await cluster.records(`--all-kinds --match ${key}`)).results).toEqual({ a: 'matched', b: 'matched' });
  expect((await cluster.records(`--all-kinds -A --match ${key} --remove ${key}`)).results).toEqual({
    a: 'changed',
    b: 'changed',
    [cluster.namespace]: 'changed',
  });
});

test('a user needs only get, list and patch in one namespace, and a type that they cannot list is reported', async ({
  cluster,
}) => {
  await cluster.seed({ a: { owner: 'old' } });
  await cluster.kubectl('create role edit --verb=get,list,patch --resource=configmaps');
  await cluster.kubectl('create rolebinding edit --role=edit --user=limited');
  cluster.configure({ user: { token: plane.tokens.limited } });
  await vi.waitUntil(async () => (await cluster.run('cm')).code === 0, 30_000);

  expect(await cluster.records(`secrets,cm ${HANDOVER} --max-matches 5`)).toMatchObject({
    code: 1,
    results: { a: 'matched' },
  });
  expect(await cluster.records(`secrets,cm ${HANDOVER}`)).toMatchObject({
    code: 1,
    results: { a: 'changed' },
    stderr: expect.stringMatching(/cannot list secrets.*forbidden/),
  });
  expect(await cluster.records('--undo last')).toMatchObject({ code: 0, results: { a: 'changed' } });
});

test('a dry run fails for a resource type that does not support patch', async ({ cluster }) => {
  expect(await cluster.run('tokenreviews --all --set a=b --dry-run')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('[type-not-patchable]'),
  });
});

test("-o wide prints the server's columns, including those that a CRD defines", async ({ cluster }) => {
  const additionalPrinterColumns = [{ name: 'Size', type: 'integer', jsonPath: '.spec.size' }];
  const { type, widget } = await defineWidgets(cluster, anyFieldsSchema, { additionalPrinterColumns });
  await cluster.create(widget('a', { owner: 'old' }, { size: 3 }), service('b', { owner: 'old' }));
  expect((await cluster.run(`${type} --where @.spec.size>2 --match owner -o wide`)).stdout).toBe(
    'NAME   SIZE   OWNER\na      3      old\n',
  );

  const header = (text) => text.split('\n')[0].split(/ +/);
  const { stdout } = await cluster.run(`svc b ${HANDOVER} -o wide`);
  expect(header(stdout)).toEqual([...header(await cluster.kubectl('get svc -o wide')), 'OWNER', 'RESULT']);
  expect(stdout).toMatch(/ClusterIP .* new +changed\n$/);
});

test.for(['json', 'yaml'])(
  '-o %s prints the whole edited object, and kubectl reads the same values from that output',
  async (format, { cluster }) => {
    const { type, widget } = await defineWidgets(cluster, anyFieldsSchema);
    const texts = [
      'yes',
      'on',
      'n',
      '0080',
      '1.10',
      '1e3',
      '12e3456',
      '0x1F',
      '1_000',
      '~',
      '',
      '<<',
      '=',
      '2026-01-01',
      '1:30',
      'a\n b\n',
      ' a',
      '# a',
      'a: b',
      '\u2028',
    ];
    const spec = { texts, big: 'BIG', small: 1e-7, half: 0.5, default: false, empty: {}, on: [], ['__proto__']: 'x' };
    await cluster.kubectl(
      'create -f -',
      JSON.stringify(widget('a', { owner: 'old' }, spec)).replace('"BIG"', '9223372036854775807'),
    );

    const { stdout } = await cluster.run(`${type} ${HANDOVER} -o ${format}`);
    expect(stdout).not.toContain('managedFields');
    const readBack = await cluster.kubectl('annotate --local -f - -o json absent-', stdout);
    expect(readBack).toContain('9223372036854775807');
    expect(readBack).toBe(await cluster.kubectl(`get ${type} a -o json`));
    expect(await cluster.kubectl('replace -f -', stdout)).toContain('replaced');
  },
);

test('--count-by prints how many objects have each value of an annotation', async ({ cluster }) => {
  await cluster.seed({ a: { owner: 'x' }, b: { owner: 'y' }, c: { owner: 'y' }, d: {}, e: { owner: '' } });
  expect((await cluster.run('cm --count-by owner')).stdout).toBe(
    'OWNER    COUNT\ny        2\n""       1\n<none>   1\nx        1\n',
  );
});

test('-f selects the objects in the cluster that the manifests name', async ({ cluster }) => {
  await cluster.seed({ a: { owner: 'old' }, b: { owner: 'old' } });
  cluster.write('a.json', configMap('a', { owner: 'not the live value' }));
  expect(await cluster.records(`-f a.json ${HANDOVER}`)).toMatchObject({ code: 0, results: { a: 'changed' } });
  expect(await cluster.run('-f - --set x=y', { input: JSON.stringify(configMap('absent')) })).toMatchObject({
    code: 1,
  });
  expect(
    (await cluster.run('-f - -n a --set x=y', { input: JSON.stringify(configMap('a', {}, { namespace: 'b' })) })).code,
  ).toBe(2);
  expect(await cluster.owners()).toEqual({ a: 'new', b: 'old' });
});

test('a type that is given with an object name must not be a category of several types', async ({ cluster }) => {
  const kinds = [await defineWidgets(cluster, anyFieldsSchema), await defineWidgets(cluster, anyFieldsSchema)];
  const alias = uniqueName();
  for (const [index, { type, widget }] of kinds.entries()) {
    const names = { categories: [alias, `${alias}x`, `${alias}only${index}`], shortNames: index === 0 ? [alias] : [] };
    await cluster.api('PATCH', `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${type}`, { spec: { names } });
    await cluster.create(widget('vault', { owner: 'old' }));
  }
  await vi.waitFor(async () => expect(Object.keys((await cluster.records(alias)).records)).toHaveLength(2), 20_000);
  await cluster.kubectl('api-resources');

  for (const target of [`${alias}/vault`, `${alias}only1 vault`]) {
    const stdout = await cluster.kubectl(`get ${target} -o name`);
    expect(await cluster.run(`${target} -o name`), target).toMatchObject({ code: 0, stdout });
  }
  for (const target of [`${alias}x/vault`, `${alias}x vault`, 'all/vault']) {
    await expect(cluster.kubectl(`get ${target}`)).rejects.toThrow();
    expect(await cluster.run(`${target} ${HANDOVER}`)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('is a category'),
    });
  }
  expect((await cluster.run(`${alias} vault ${HANDOVER}`)).code).toBe(0);
  expect(await Promise.all(kinds.map(({ type }) => cluster.owners(type)))).toEqual([
    { vault: 'new' },
    { vault: 'old' },
  ]);

  cluster.write('a.json', service('vault', { owner: 'old' }));
  expect(await cluster.run(`all/vault -f a.json --in-place ${HANDOVER}`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('is a category'),
  });
});
