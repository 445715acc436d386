import { expect, vi } from 'vitest';
import { HANDOVER, test } from '../../support/fixtures.js';
import { configMap, defineWidgets, workload } from '../../support/objects.js';

const old = { owner: 'old' };
const warningsOf = async (cluster, args) =>
  (await cluster.run(`${args} --dry-run`)).stderr.match(/^Warning: .*/gm) ?? [];

test('a key that kubectl apply or a server-side applier owns gets a warning, and another key none', async ({
  cluster,
}) => {
  await cluster.kubectl(
    'apply -f -',
    JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [configMap('a', old), configMap('b', old)] }),
  );
  await cluster.kubectl('apply --server-side --field-manager=pipeline -f -', JSON.stringify(configMap('c', old)));
  await cluster.seed({ plain: old });
  expect(await warningsOf(cluster, 'cm --match owner --set note=1')).toEqual([]);

  const { stderr } = await cluster.run(`cm ${HANDOVER}`);
  expect(stderr.match(/^Warning: .*/gm)).toEqual([
    expect.stringMatching(/1 object: "pipeline" owns .* conflict until the manifests agree or this run is undone/),
    expect.stringMatching(/2 objects: .*last-applied-configuration/),
  ]);
  expect(stderr).toMatch(/For example: configmap\/a .*key owner\n.*--in-place/);
});

test('objects of Helm, Argo CD, Flux and kapp get a warning each', async ({ cluster }) => {
  await cluster.seed({
    helm: { ...old, 'meta.helm.sh/release-name': 'a' },
    kapp: { ...old, 'kapp.k14s.io/identity': 'a' },
    argo: { ...old, 'argocd.argoproj.io/tracking-id': 'a' },
  });
  await cluster.seed({ flux: old }, { labels: { 'kustomize.toolkit.fluxcd.io/name': 'a' } });
  expect(await warningsOf(cluster, `cm ${HANDOVER}`)).toEqual(
    ['Argo CD', 'Flux', 'Helm', 'kapp'].map(
      (name) => `Warning: 1 object: managed by ${name}, which may revert the edit`,
    ),
  );
});

test('an applier conflicts over a changed key and puts a removed one back, as the warnings say', async ({
  cluster,
}) => {
  const apply = () =>
    cluster.kubectl('apply --server-side --field-manager=helm -f -', JSON.stringify(configMap('a', old)));
  await apply();
  expect((await cluster.run('cm --match owner --remove owner')).stderr).toContain('apply will put it back');
  await apply();
  expect((await cluster.run(`cm ${HANDOVER}`)).stderr).toContain('will conflict until');
  await expect(apply()).rejects.toThrow(/conflict/);
});

test('a new key on an object of Flux gets a warning, unless Flux would keep it', async ({ cluster }) => {
  const items = [configMap('a', old), configMap('b', { ...old, 'kustomize.toolkit.fluxcd.io/ssa': 'Merge' })];
  await cluster.kubectl(
    'apply --server-side --field-manager=kustomize-controller -f -',
    JSON.stringify({ apiVersion: 'v1', kind: 'List', items }),
  );
  const add = 'cm --match owner --set note=1 --dry-run';
  expect((await cluster.run(add)).stderr).toMatch(
    /1 object: Flux removes even new keys.*\n.*\n.*=flux-client-side-apply/,
  );
  expect((await cluster.run(`${add} --field-manager=flux-client-side-apply`)).stderr).not.toContain('Flux removes');
});

test.for([
  'banzaicloud.com/last-applied',
  'kapp.k14s.io/original-diff',
  'kapp.k14s.io/original-diff-full',
  'kopf.zalando.org/last-handled-configuration',
])("a Secret's %s is neither shown nor recorded", async (key, { cluster }) => {
  await cluster.create({ ...configMap('a', { [key]: 'hunter2' }), kind: 'Secret' });
  const outcome = await cluster.run(`secret --match ${key} --remove ${key} -o jsonl`);
  expect([outcome.code, outcome.stdout]).toEqual([1, expect.stringContaining('<redacted>')]);
  expect(JSON.stringify([outcome, cluster.journals().map(cluster.read)])).not.toContain('hunter2');
});

test('a key that a Deployment copies to its ReplicaSets gets a warning, unless both are edited', async ({
  cluster,
}) => {
  await cluster.create(workload('Deployment', 'web', { annotations: old }));
  const { uid } = (await cluster.get('deploy web')).metadata;
  const ownerReferences = [{ apiVersion: 'apps/v1', kind: 'Deployment', name: 'web', uid, controller: true }];
  await cluster.create(
    workload('ReplicaSet', 'web-1', { annotations: { ...old, own: '1' }, metadata: { ownerReferences } }),
  );
  expect(await warningsOf(cluster, `rs ${HANDOVER}`)).toEqual([
    expect.stringContaining('down from the owning Deployment'),
  ]);
  expect(await warningsOf(cluster, `deploy,rs ${HANDOVER}`)).toEqual([]);
  expect(await warningsOf(cluster, 'rs --match own --set own=2')).toEqual([]);
});

test('fields that the CRD has dropped are named', async ({ cluster }) => {
  const text = { type: 'string' };
  const object = (properties, extra) => ({ type: 'object', properties, ...extra });
  const list = (properties) => ({
    type: 'array',
    'x-kubernetes-list-type': 'map',
    'x-kubernetes-list-map-keys': ['name'],
    items: object(properties, { required: ['name'] }),
  });
  const kept = {
    free: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
    map: { type: 'object', additionalProperties: text },
  };
  const { type, widget, redefine } = await defineWidgets(
    cluster,
    object({ ...kept, legacy: object({ a: text }), metadata: text, ports: list({ name: text, mode: text }) }),
  );
  const common = { free: { any: { thing: 1 } }, map: { a: 'b' } };
  await cluster.create(
    widget('a', old, { ...common, legacy: { a: 'x' }, metadata: 'x', ports: [{ name: 'a', mode: 'x' }] }),
    widget('b', old, common),
  );
  expect(await warningsOf(cluster, `${type} ${HANDOVER}`)).toEqual([]);

  await redefine(object({ ...kept, ports: list({ name: text }) }));
  const dropped = ['spec.legacy', 'spec.metadata', 'spec.ports[].mode'].map((field) =>
    expect.stringContaining(`1 object: the schema of Widget no longer has ${field};`),
  );
  await vi.waitFor(async () => expect(await warningsOf(cluster, `${type} ${HANDOVER}`)).toEqual(dropped), 30_000);
  expect(await warningsOf(cluster, `${type} b ${HANDOVER}`)).toEqual([]);
});

test.for([
  ['--match ownr=old', 'Did you mean owner?'],
  ['--match Owner', 'Did you mean owner?'],
  ['--match chat', 'Did you mean a8r.io/chat?'],
  ['--match app=web', 'It is a label here'],
  ['--where !@.annotations.owner', 'Did you mean @.metadata.annotations?'],
  ['--where !@.metadata.annotation.owner', 'Did you mean @.metadata.annotations?'],
  ['--match owner!=old,other', "'KEY notin (a,b)'"],
])('%s gets a suggestion', async ([args, suggestion], { cluster }) => {
  await cluster.seed({ a: { ...old, 'a8r.io/chat': 'x' } }, { labels: { app: 'web' } });
  expect((await cluster.run(`cm ${args}`)).stderr).toContain(suggestion);
});

test('a key on pod templates gets one warning, unless a rule covers it there', async ({ cluster }) => {
  const ownerReferences = [{ apiVersion: 'apps/v1', kind: 'Deployment', name: 'a', uid: 'a', controller: true }];
  const items = [
    workload('Deployment', 'a', { annotations: old, template: old }),
    workload('Deployment', 'b', { annotations: old, template: { other: 'a' } }),
    workload('CronJob', 'c', { template: old }),
    workload('ReplicaSet', 'a-1', { template: old, metadata: { ownerReferences } }),
  ];
  await cluster.kubectl('create -f -', JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  expect((await cluster.run('deploy,cronjob,rs --match owner')).stderr).toMatch(
    /^Warning: 2 objects: .*pod template.*\n {2}For example: .*key owner\n.*--pod-template/,
  );

  cluster.write('both.yaml', 'rules:\n- {match: owner}\n- {match: owner, pod-template: true}\n');
  for (const quiet of ['--match owner --pod-template', '--match team', '--rules both.yaml']) {
    expect(await cluster.run(`deploy,cronjob ${quiet}`)).toMatchObject({
      code: 0,
      stderr: expect.not.stringContaining('not searched'),
    });
  }
});
