import { expect, vi } from 'vitest';
import { HANDOVER, test } from '../../support/fixtures.js';
import { configMap, defineWidgets, workload } from '../../support/objects.js';

const oldOwner = { owner: 'old' };
/** The first line of each warning that a dry run prints. */
const warningsOf = async (cluster, args) =>
  (await cluster.run(`${args} --dry-run`)).stderr.match(/^Warning: .*/gm) ?? [];

test('an edit gets a warning only if kubectl apply or a server-side applier owns the edited key', async ({
  cluster,
}) => {
  await cluster.kubectl(
    'apply -f -',
    JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [configMap('a', oldOwner), configMap('b', oldOwner)] }),
  );
  await cluster.kubectl('apply --server-side --field-manager=pipeline -f -', JSON.stringify(configMap('c', oldOwner)));
  await cluster.seed({ plain: oldOwner });
  expect(await warningsOf(cluster, 'cm --match owner --set note=1')).toEqual([]);

  const { stderr } = await cluster.run(`cm ${HANDOVER}`);
  expect(stderr.match(/^Warning: .*/gm)).toEqual([
    expect.stringMatching(/2 objects: .*\[key-in-last-applied\]$/),
    expect.stringMatching(
      /1 object: "pipeline" owns .* conflict until the manifests agree or this run is undone \[applier-owns-key\]$/,
    ),
  ]);
  expect(stderr).toMatch(/For example: configmap\/a .*key owner\n.*--in-place/);
});

test('an edit gets one warning for each of Argo CD, Flux, Helm and kapp that deployed an object', async ({
  cluster,
}) => {
  await cluster.seed({
    helm: { ...oldOwner, 'meta.helm.sh/release-name': 'a' },
    kapp: { ...oldOwner, 'kapp.k14s.io/identity': 'a' },
    argo: { ...oldOwner, 'argocd.argoproj.io/tracking-id': 'a' },
  });
  await cluster.seed({ flux: oldOwner }, { labels: { 'kustomize.toolkit.fluxcd.io/name': 'a' } });
  expect(await warningsOf(cluster, `cm ${HANDOVER}`)).toEqual([
    'Warning: 1 object: managed by Argo CD, which may revert the edit [argocd-managed]',
    'Warning: 1 object: managed by Flux, which may revert the edit [flux-managed]',
    'Warning: 1 object: managed by Helm, which may revert the edit [helm-managed]',
    'Warning: 1 object: managed by kapp, which may revert the edit [kapp-managed]',
  ]);
});

test('as the warnings say, a server-side apply restores a removed key and conflicts on a changed key', async ({
  cluster,
}) => {
  const apply = () =>
    cluster.kubectl('apply --server-side --field-manager=helm -f -', JSON.stringify(configMap('a', oldOwner)));
  await apply();
  expect((await cluster.run('cm --match owner --remove owner')).stderr).toContain('apply will put it back');
  await apply();
  expect((await cluster.run(`cm ${HANDOVER}`)).stderr).toContain('will conflict until');
  await expect(apply()).rejects.toThrow(/conflict/);
});

test('adding a key to an object that Flux applies gets a warning, unless Flux would keep the key', async ({
  cluster,
}) => {
  const items = [configMap('a', oldOwner), configMap('b', { ...oldOwner, 'kustomize.toolkit.fluxcd.io/ssa': 'Merge' })];
  await cluster.kubectl(
    'apply --server-side --field-manager=kustomize-controller -f -',
    JSON.stringify({ apiVersion: 'v1', kind: 'List', items }),
  );
  const addKey = 'cm --match owner --set note=1 --dry-run';
  expect((await cluster.run(addKey)).stderr).toMatch(
    /1 object: Flux removes even new keys.*\n.*\n.*=flux-client-side-apply/,
  );
  expect((await cluster.run(`${addKey} --field-manager=flux-client-side-apply`)).stderr).not.toContain(
    '[flux-removes-key]',
  );
});

test.for([
  'banzaicloud.com/last-applied',
  'kapp.k14s.io/original-diff',
  'kapp.k14s.io/original-diff-full',
  'kopf.zalando.org/last-handled-configuration',
])(
  "the annotation %s can hold a Secret's data, so its value is not printed or written to a journal",
  async (key, { cluster }) => {
    await cluster.create({ ...configMap('a', { [key]: 'hunter2' }), kind: 'Secret' });
    const outcome = await cluster.run(`secret --match ${key} --remove ${key} -o jsonl`);
    expect([outcome.code, outcome.stdout]).toEqual([1, expect.stringContaining('<redacted>')]);
    expect(JSON.stringify([outcome, cluster.journals().map(cluster.read)])).not.toContain('hunter2');
  },
);

test('editing a key that a ReplicaSet gets from its Deployment gets a warning, unless the Deployment is edited too', async ({
  cluster,
}) => {
  await cluster.create(workload('Deployment', 'web', { annotations: oldOwner }));
  const { uid } = (await cluster.get('deploy web')).metadata;
  const ownerReferences = [{ apiVersion: 'apps/v1', kind: 'Deployment', name: 'web', uid, controller: true }];
  await cluster.create(
    workload('ReplicaSet', 'web-1', { annotations: { ...oldOwner, own: '1' }, metadata: { ownerReferences } }),
  );
  expect(await warningsOf(cluster, `rs ${HANDOVER}`)).toEqual([
    expect.stringContaining('owning Deployment, so the edit will not last [key-copied-from-owner]'),
  ]);
  expect(await warningsOf(cluster, `deploy,rs ${HANDOVER}`)).toEqual([]);
  expect(await warningsOf(cluster, 'rs --match own --set own=2')).toEqual([]);
});

test('a warning names each field that an object has and that was removed from its CRD', async ({ cluster }) => {
  const stringSchema = { type: 'string' };
  const objectSchema = (properties, extra) => ({ type: 'object', properties, ...extra });
  const listSchema = (properties) => ({
    type: 'array',
    'x-kubernetes-list-type': 'map',
    'x-kubernetes-list-map-keys': ['name'],
    items: objectSchema(properties, { required: ['name'] }),
  });
  const keptFields = {
    free: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
    map: { type: 'object', additionalProperties: stringSchema },
  };
  const { type, widget, redefine } = await defineWidgets(
    cluster,
    objectSchema({
      ...keptFields,
      legacy: objectSchema({ a: stringSchema }),
      metadata: stringSchema,
      ports: listSchema({ name: stringSchema, mode: stringSchema }),
    }),
  );
  const commonSpec = { free: { any: { thing: 1 } }, map: { a: 'b' } };
  await cluster.create(
    widget('a', oldOwner, { ...commonSpec, legacy: { a: 'x' }, metadata: 'x', ports: [{ name: 'a', mode: 'x' }] }),
    widget('b', oldOwner, commonSpec),
  );
  expect(await warningsOf(cluster, `${type} ${HANDOVER}`)).toEqual([]);

  await redefine(objectSchema({ ...keptFields, ports: listSchema({ name: stringSchema }) }));
  const expectedWarnings = ['spec.legacy', 'spec.metadata', 'spec.ports[].mode'].map((field) =>
    expect.stringContaining(`1 object: the schema of Widget no longer has ${field};`),
  );
  await vi.waitFor(
    async () => expect(await warningsOf(cluster, `${type} ${HANDOVER}`)).toEqual(expectedWarnings),
    30_000,
  );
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
])('the likely mistake in %s gets a suggestion', async ([args, suggestion], { cluster }) => {
  await cluster.seed({ a: { ...oldOwner, 'a8r.io/chat': 'x' } }, { labels: { app: 'web' } });
  expect((await cluster.run(`cm ${args}`)).stderr).toContain(suggestion);
});

test('a search for a key that pod templates also have gets one warning, unless a rule searches the templates', async ({
  cluster,
}) => {
  const ownerReferences = [{ apiVersion: 'apps/v1', kind: 'Deployment', name: 'a', uid: 'a', controller: true }];
  const items = [
    workload('Deployment', 'a', { annotations: oldOwner, template: oldOwner }),
    workload('Deployment', 'b', { annotations: oldOwner, template: { other: 'a' } }),
    workload('CronJob', 'c', { template: oldOwner }),
    workload('ReplicaSet', 'a-1', { template: oldOwner, metadata: { ownerReferences } }),
  ];
  await cluster.kubectl('create -f -', JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  expect((await cluster.run('deploy,cronjob,rs --match owner')).stderr).toMatch(
    /^Warning: 2 objects: .*pod template.*\n {2}For example: .*key owner\n.*--pod-template/,
  );

  cluster.write('both.yaml', 'rules:\n- {match: owner}\n- {match: owner, pod-template: true}\n');
  for (const flags of ['--match owner --pod-template', '--match team', '--rules both.yaml']) {
    expect(await cluster.run(`deploy,cronjob ${flags}`)).toMatchObject({
      code: 0,
      stderr: expect.not.stringContaining('[key-on-pod-template]'),
    });
  }
});
