import { expect } from 'vitest';
import { test } from '../../support/fixtures.js';
import { defineWidgets, service, workload } from '../../support/objects.js';
import { parseLines } from '../../support/sandbox.js';

const INGRESS_CLASS_KEY = 'kubernetes.io/ingress.class';
const ISTIO_INJECT_KEY = 'sidecar.istio.io/inject';
const stringSchema = { type: 'string' };
const objectSchema = (properties) => ({ type: 'object', properties });
const ingress = (name, annotations) => ({
  apiVersion: 'networking.k8s.io/v1',
  kind: 'Ingress',
  metadata: { name, annotations },
  spec: { defaultBackend: { service: { name: 'not-for-logs', port: { number: 80 } } } },
});

test('the class annotation of an Ingress can be moved to spec.ingressClassName, and undo moves it back', async ({
  cluster,
}) => {
  await cluster.create(ingress('a', { [INGRESS_CLASS_KEY]: 'nginx' }));
  const before = await cluster.get('ing a');
  const { records } = await cluster.records(
    `ing --match ${INGRESS_CLASS_KEY} --remove ${INGRESS_CLASS_KEY} --set-field .spec.ingressClassName={.metadata.annotations.${INGRESS_CLASS_KEY}} --journal j`,
  );
  expect(records[0].changes).toContainEqual({ field: 'spec', key: 'ingressClassName', from: null, to: 'nginx' });
  const { metadata, spec } = await cluster.get('ing a');
  expect([metadata.annotations, spec.ingressClassName]).toEqual([undefined, 'nginx']);
  expect(parseLines(cluster.read('j'))[0].version).toBe(2);

  expect((await cluster.run('--undo j')).code).toBe(0);
  const after = await cluster.get('ing a');
  expect([after.metadata.annotations, after.spec]).toEqual([before.metadata.annotations, before.spec]);
});

test("Istio's inject annotation can be moved to a pod label, except in a Job, and undo moves it back", async ({
  cluster,
}) => {
  const template = { [ISTIO_INJECT_KEY]: 'true' };
  await cluster.create(
    workload('Deployment', 'web', { template }),
    workload('CronJob', 'cron', { template }),
    workload('Job', 'job', { template }),
  );
  const run = await cluster.records(
    `deploy,cj,job --pod-template --match ${ISTIO_INJECT_KEY} --to-label ${ISTIO_INJECT_KEY} --remove ${ISTIO_INJECT_KEY} --journal j`,
  );
  expect([run.results, run.stderr]).toEqual([
    { web: 'changed', cron: 'changed', job: 'failed' },
    expect.stringContaining('[pods-restart]'),
  ]);
  const pod = async () => (await cluster.get('deploy web')).spec.template.metadata;
  expect(await pod()).toEqual({ labels: { app: 'web', ...template } });
  expect(parseLines(cluster.read('j'))[0].version).toBe(2);
  expect((await cluster.run('--undo j')).code).toBe(0);
  expect(await pod()).toEqual({ labels: { app: 'web' }, annotations: template });
});

test('if the server rejects a field, the object fails, is not changed, and its content is not printed', async ({
  cluster,
}) => {
  const { type, widget } = await defineWidgets(
    cluster,
    objectSchema({ size: stringSchema, count: { type: 'integer' } }),
  );
  const pod = {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: 'a' },
    spec: { containers: [{ name: 'not-for-logs', image: 'a' }] },
  };
  await cluster.create(ingress('a'), widget('a', {}, { size: 'not-for-logs' }), pod);
  // Hide the OpenAPI schema, so that the server rejects the field and not the plugin.
  await cluster.proxy((request) => request.url.pathname.startsWith('/openapi') && request.refuse(404));
  for (const [resource, field, cause] of [
    ['ing', 'ingresClassName', 'unknown field "spec.ingresClassName"'],
    ['ing', 'tls', 'cannot unmarshal string'],
    [type, 'sise', 'unknown field "spec.sise"'],
    [type, 'count', 'must be of type integer'],
    ['pod', 'hostname', 'may not change'],
  ]) {
    const before = await cluster.get(`${resource} a`);
    const { code, stdout, stderr, records } = await cluster.records(
      `${resource} a --set k=v --set-field .spec.${field}=x`,
    );
    expect([code, records[0].reason]).toEqual([1, expect.stringContaining(cause)]);
    expect(stdout + stderr).not.toContain('not-for-logs');
    expect(await cluster.get(`${resource} a`)).toEqual(before);
  }
});

test('undo removes the maps that the run created, unless someone has added other keys to them', async ({ cluster }) => {
  const { type, widget } = await defineWidgets(
    cluster,
    objectSchema({ a: objectSchema({ b: objectSchema({ c: stringSchema, d: stringSchema }), e: stringSchema }) }),
  );
  await cluster.create(widget('absent'), widget('empty', {}, { a: {} }), widget('extended', {}, {}));
  expect((await cluster.run(`${type} --all --set-field .spec.a.b.c=x --set-field .spec.a.b.d=x`)).code).toBe(0);
  await cluster.kubectl(`patch ${type} extended --type merge -p {"spec":{"a":{"e":"theirs"}}}`);
  expect((await cluster.run('--undo last')).code).toBe(0);
  expect((await cluster.get(type)).items.map(({ spec }) => spec)).toEqual([
    undefined,
    { a: {} },
    { a: { e: 'theirs' } },
  ]);
});

test.for(['sessionAffinity=ClientIP', 'selector.app=new', "selector['a.io/b']=new"])(
  'undo hands .spec.%s back to its applier',
  async (edit, { cluster }) => {
    const apply = (app, sessionAffinity) => {
      const object = { ...service('a'), spec: { ports: [{ port: 80 }], selector: { app }, sessionAffinity } };
      return cluster.kubectl('apply --server-side --field-manager=helm -f -', JSON.stringify(object));
    };
    const fieldsOwnedByHelm = async () =>
      (await cluster.get('svc a --show-managed-fields')).metadata.managedFields.find(
        ({ manager }) => manager === 'helm',
      ).fieldsV1;
    await apply('old', 'None');
    const before = await fieldsOwnedByHelm();
    expect((await cluster.run(`svc a --overwrite --set-field .spec.${edit}`)).stderr).toContain('"helm" owns');
    expect((await cluster.run('--undo last')).code).toBe(0);
    expect(await fieldsOwnedByHelm()).toEqual(before);
    expect(await apply('next', 'ClientIP')).toContain('serverside-applied');
  },
);

test('a plan fails for an object if a field that --set-from read has changed, but undo ignores that field', async ({
  cluster,
}) => {
  const { type, widget } = await defineWidgets(cluster, objectSchema({ id: { type: 'integer' } }));
  const setId = (name, id) => cluster.kubectl(`patch ${type} ${name} --type merge -p {"spec":{"id":${id}}}`);
  await cluster.create(widget('kept'), widget('moved'));
  for (const name of ['kept', 'moved']) await setId(name, '9007199254740993');
  await cluster.run(`${type} --all --set-from id=w-{.spec.id} --save-plan p`);
  await setId('moved', '9007199254740992');

  const { results, records } = await cluster.records('--apply-plan p');
  expect([results, records[1].reason]).toEqual([
    { kept: 'changed', moved: 'failed' },
    expect.stringContaining('.spec.id has drifted'),
  ]);
  expect(await cluster.annotations(type)).toEqual({ kept: { id: 'w-9007199254740993' }, moved: {} });
  await setId('kept', '1');
  expect((await cluster.records('--undo last')).results).toEqual({ kept: 'changed' });
});

test('a --set-from template that reads the key that it sets gets a warning that it is not safe to repeat', async ({
  cluster,
}) => {
  await cluster.seed({ a: { k: 'v' } });
  const warns = async (path) =>
    (await cluster.run(`cm --match k --set-from k={${path}}x --dry-run`)).stderr.includes('[unsafe-to-repeat]');
  expect([await warns('.metadata.annotations.k'), await warns('.metadata.name')]).toEqual([true, false]);
});

test('the preview of an int-or-string field agrees with the server', async ({ cluster }) => {
  const intOrString = { 'x-kubernetes-int-or-string': true };
  const { type, widget } = await defineWidgets(
    cluster,
    objectSchema({
      port: intOrString,
      share: { ...intOrString, pattern: '^[0-9]+%$' },
      quantity: { ...intOrString, pattern: '^[0-9]+(Mi)?$' },
    }),
  );
  const budget = { apiVersion: 'policy/v1', kind: 'PodDisruptionBudget', metadata: { name: 'a' }, spec: {} };
  await cluster.create(workload('Deployment', 'a'), budget, widget('a', {}, { share: '5%' }));
  for (const [resource, path, value, isValid] of [
    ['deploy', 'strategy.rollingUpdate.maxSurge', '1', false],
    ['deploy', 'strategy.rollingUpdate.maxSurge', 'many', false],
    ['deploy', 'strategy.rollingUpdate.maxSurge', '30%', true],
    ['pdb', 'minAvailable', '1', false],
    ['pdb', 'minAvailable', '25%', true],
    [type, 'share', '1', false],
    [type, 'share', '25%', true],
    [type, 'quantity', '1', true],
    [type, 'port', 'http', true],
  ]) {
    const patch = JSON.stringify({ spec: path.split('.').reduceRight((inner, name) => ({ [name]: inner }), value) });
    const serverAccepts = await cluster.kubectl(`patch ${resource} a --dry-run=server --type merge -p ${patch}`).then(
      () => true,
      () => false,
    );
    const { results } = await cluster.records(`${resource} a --overwrite --set-field .spec.${path}=${value} --dry-run`);
    expect([serverAccepts, results.a], `${path}=${value}`).toEqual([isValid, isValid ? 'planned' : 'failed']);
  }
});
