import { expect } from 'vitest';
import { test as testWithControllers } from '../../support/controller.js';
import { untilRolledOut } from '../../support/deployments.js';
import { test } from '../../support/fixtures.js';
import { test as testWithFleet } from '../../support/fleet.js';
import { defineFreeWidgets, mapLines, RENAME, undoOf } from '../../support/nested-maps.js';
import { workload } from '../../support/objects.js';

const OLD = { 'old.io/k': 'v' };
const NEW = { 'new.io/k': 'v' };
const specWith = (annotations) => ({
  infrastructure: { annotations },
  templates: [
    { name: 'first', metadata: { annotations: { other: 'x' } } },
    { name: 'second', metadata: { annotations } },
  ],
});
const PATHS = ['.metadata.annotations', '.spec.infrastructure.annotations', '.spec.templates[1].metadata.annotations'];

test('each map gets a record, the object gets one patch, and undo restores it', async ({ cluster }) => {
  const { type, add, spec } = await defineFreeWidgets(cluster);
  await add('a', specWith(OLD), OLD);
  const proxy = await cluster.proxy();

  const edit = await cluster.records(`${type} ${RENAME}`);
  expect([edit.code, mapLines(edit)]).toEqual([0, PATHS.map((path) => `a ${path} changed`)]);
  expect(edit.records[2]).toMatchObject({
    annotations: OLD,
    changes: [
      { field: 'annotations', key: 'new.io/k', from: null, to: 'v' },
      { field: 'annotations', key: 'old.io/k', from: 'v', to: null },
    ],
  });
  expect(proxy.requests.filter(({ isPatch }) => isPatch)).toHaveLength(1);
  expect([await spec('a'), await cluster.annotations(type)]).toEqual([specWith(NEW), { a: NEW }]);
  expect((await cluster.run(`${type} --nested --match old.io/* --check`)).code).toBe(0);

  const inspected = await cluster.records(undoOf(edit).replace('undo', 'inspect'));
  expect(mapLines(inspected)).toEqual(mapLines(edit));
  expect(mapLines(await cluster.records(undoOf(edit)))).toEqual(mapLines(edit));
  expect([await spec('a'), await cluster.annotations(type)]).toEqual([specWith(OLD), { a: OLD }]);
});

test('a command gives the same records for a live object and for its manifest', async ({ cluster }) => {
  const { type, add } = await defineFreeWidgets(cluster);
  await add('a', { ...specWith(OLD), tier: 'gold', podAnnotations: { ...NEW, 'old.io/j': '1' } }, OLD);
  cluster.write('a.yaml', await cluster.kubectl(`get ${type} a -o yaml`));
  for (const args of [
    RENAME,
    '--nested --match old.io/k --set-from t={.spec.tier}',
    '--nested --match other --show .spec.tier,other',
  ]) {
    const essentials = async (where) =>
      (await cluster.records(`${where} ${args} --dry-run`)).records.map(({ file, line, uid, ...rest }) => rest);
    const live = await essentials(type);
    expect(live).not.toEqual([]);
    expect(live).toEqual(await essentials('-f a.yaml --local'));
  }
});

test('the outputs and limits count maps, except for those that are about objects', async ({ cluster }) => {
  const { type, group, add } = await defineFreeWidgets(cluster);
  await add('a', specWith(OLD), OLD);
  await add('b', { annotations: { 'old.io/k': 'w' } });
  const query = (more) => cluster.run(`${type} --nested --match old.io/k ${more}`);

  const table = await query('');
  expect(table.stdout).toMatch(/^NAME +OLD.IO\/K +PATH\n(a +v +\S+\n){3}b +w +.spec.annotations\n$/);
  expect(table.stderr).toContain('4 matched, of the annotation maps in 2 objects');
  expect((await query('-o wide')).stdout).toContain(PATHS[2]);
  expect((await query('-o name')).stdout).toBe(`widget.${group}/a\nwidget.${group}/b\n`);
  expect((await query('-o csv')).stdout).toMatch(/^kind,namespace,name,old.io\/k,# path\n.*,b,w,.spec.annotations\n$/s);
  expect((await query('--count-by old.io/k')).stdout).toMatch(/v +3\nw +1/);
  expect(JSON.parse((await query('-o sarif')).stdout).runs[0].results).toHaveLength(4);
  expect(await query('--check')).toMatchObject({ code: 3, stderr: expect.stringContaining('failed for 4 maps') });
  expect([(await query('--max-matches 3')).code, (await query('--max-matches 4')).code]).toEqual([3, 0]);

  for (const mode of ['client', 'server']) {
    const { items } = JSON.parse((await cluster.run(`${type} ${RENAME} --dry-run=${mode} -o json`)).stdout);
    expect(items.map(({ spec }) => spec)).toEqual([specWith(NEW), { annotations: { 'new.io/k': 'w' } }]);
  }
  const limited = await cluster.records(`${type} ${RENAME} --limit 1`);
  expect(limited.records.map(({ result }) => result)).toEqual(['changed', 'changed', 'changed', 'skipped']);
});

test('a sheet goes back to the maps that it came from', async ({ cluster }) => {
  const { type, add, spec } = await defineFreeWidgets(cluster);
  await add('a', specWith(OLD), OLD);
  const { stdout } = await cluster.run(`${type} --nested --match old.io/k -o sheet`);
  cluster.write('sheet.csv', stdout.replace(/,v,v,(.spec.templates)/, ',edited,v,$1'));

  const edit = await cluster.records('--table sheet.csv');
  expect([edit.code, edit.records.map(({ result }) => result)]).toEqual([0, ['unchanged', 'unchanged', 'changed']]);
  expect(await spec('a')).toEqual({ ...specWith({ 'old.io/k': 'edited' }), infrastructure: { annotations: OLD } });
  expect((await cluster.run('--table sheet.csv -f sheet.csv --local')).code).toBe(2);
});

test('nested rules and other rules run in order, in one patch', async ({ cluster }) => {
  await cluster.create(workload('Deployment', 'web', { annotations: OLD, template: OLD }));
  cluster.write('rules.yaml', {
    rules: [
      { nested: true, match: 'old.io/*', rename: 'old.io/*=new.io/*' },
      { 'pod-template': true, match: 'new.io/k', set: 'seen=yes' },
      { match: 'new.io/k', 'set-label': 'moved=yes' },
      { nested: true, match: 'seen', set: 'seen=twice' },
    ],
  });
  expect((await cluster.run('deploy --rules rules.yaml --save-plan plan')).code).toBe(0);
  const edit = await cluster.records('--apply-plan plan');
  expect(mapLines(edit)).toEqual([
    'web .metadata.annotations changed',
    'web .spec.template.metadata.annotations changed',
  ]);
  const { metadata, spec } = await cluster.get('deploy web');
  expect([metadata.annotations, metadata.labels]).toEqual([NEW, { moved: 'yes' }]);
  expect(spec.template.metadata.annotations).toEqual({ ...NEW, seen: 'twice' });
});

test('after a conflict the maps are evaluated again, and a change to the list is kept', async ({ cluster }) => {
  const { type, add, spec, meddle } = await defineFreeWidgets(cluster);
  await add('a', specWith(OLD));
  const withItemBefore = (annotations) => [{ name: 'added' }, ...specWith(annotations).templates];
  await cluster.proxy(
    (request) => request.isPatch && request.attempt === 1 && meddle('a', { templates: withItemBefore(OLD) }),
  );

  const edit = await cluster.records(`${type} ${RENAME}`);
  expect(mapLines(edit)).toContain('a .spec.templates[2].metadata.annotations changed');
  expect((await spec('a')).templates).toEqual(withItemBefore(NEW));
  expect((await cluster.run(undoOf(edit))).code).toBe(0);
  expect((await spec('a')).templates).toEqual(withItemBefore(OLD));
});

test('if one map fails, the object is not patched', async ({ cluster }) => {
  const claim = {
    metadata: { name: 'data', annotations: OLD },
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
  };
  await cluster.create(
    workload('StatefulSet', 'db', { annotations: OLD, spec: { volumeClaimTemplates: [claim] } }),
    workload('Job', 'running', { template: OLD }),
    workload('Job', 'suspended', { template: OLD, spec: { suspend: true } }),
  );
  for (const mode of ['--dry-run', '']) {
    const { code, records } = await cluster.records(`sts,jobs ${RENAME} ${mode}`);
    expect([code, records.map(({ reason }) => reason)]).toEqual([
      1,
      [
        expect.stringContaining('its map .spec.volumeClaimTemplates[0].metadata.annotations failed'),
        expect.stringContaining('spec.volumeClaimTemplates of a StatefulSet is immutable'),
        expect.stringContaining("a Job's pod template is immutable"),
        undefined,
      ],
    ]);
  }
  expect(await cluster.annotations('sts')).toEqual({ db: OLD });
});

test('a list is sent back with its large numbers, and not at all if it would lose a null', async ({ cluster }) => {
  const { type, widget, add, spec } = await defineFreeWidgets(cluster);
  const large = JSON.stringify(widget('large', {}, { items: [{ id: 'ID', annotations: OLD }] }));
  await cluster.kubectl('create -f -', large.replace('"ID"', '9007199254740993'));
  const withNull = { items: [{ values: { limit: null }, annotations: OLD }] };
  await add('with-null', withNull);

  const edit = await cluster.records(`${type} ${RENAME}`);
  expect(edit.results).toEqual({ large: 'changed', 'with-null': 'failed' });
  expect(await cluster.kubectl(`get ${type} large -o json`)).toMatch(/new.io\/k.*9007199254740993/s);
  expect(await spec('with-null')).toEqual(withNull);
  await cluster.run(undoOf(edit));
  expect(await cluster.kubectl(`get ${type} large -o json`)).toMatch(/old.io\/k.*9007199254740993/s);

  // This is why: the server drops the field from a list that it gets in a merge patch.
  await cluster.kubectl(['patch', type, 'with-null', '--type=merge', '-p', JSON.stringify({ spec: withNull })]);
  expect((await spec('with-null')).items[0].values).toEqual({});
});

test('a value that is not a string can be selected and copied, but not changed', async ({ cluster }) => {
  const { type, add, spec } = await defineFreeWidgets(cluster);
  await add('a', { values: { podAnnotations: { port: 9090 } } });
  const failure = await cluster.records(`${type} --nested --match port=9090 --rename port=new`);
  expect([failure.code, failure.records[0].reason]).toEqual([1, expect.stringContaining('port is a number')]);
  const copy = await cluster.run(`${type} --nested --match port=9090 --copy port=new`);
  expect([copy.code, copy.stderr]).toEqual([0, expect.stringContaining('pods-restart')]);
  expect(await spec('a')).toEqual({ values: { podAnnotations: { port: 9090, new: '9090' } } });
});

test.for([
  [
    'Helm values in a string',
    { helm: { values: 'podAnnotations:\n  old.io/k: v\n' } },
    '.spec.helm.values.podAnnotations',
  ],
  [
    'an inline patch',
    { patches: [{ patch: '- op: remove\n  path: /metadata/annotations/old.io~1k\n' }] },
    '.spec.patches[0].patch[0]',
  ],
  ['a JSON patch', { ops: [{ op: 'add', path: '/metadata/annotations', value: OLD }] }, '.spec.ops[0].value'],
  ['a deletion', { values: { podAnnotations: { 'old.io/k': null } } }, '.spec.values.podAnnotations'],
])('a selected key in %s fails the run', async ([, content, path], { cluster }) => {
  const { type, add } = await defineFreeWidgets(cluster);
  await add('a', content);
  const { code, stderr } = await cluster.run(`${type} --nested --match old.io/* --check`);
  expect([code, stderr]).toEqual([1, expect.stringContaining('key-in-live-patch')]);
  expect(stderr).toContain(path);
  expect((await cluster.run(`${type} --nested --match other --check`)).code).toBe(0);
});

test('a condition is named and left alone, and alerts are not searched', async ({ cluster }) => {
  const { type, add, spec } = await defineFreeWidgets(cluster);
  const content = {
    rules: [{ name: 'r', match: { any: [{ resources: { kinds: ['Namespace'], annotations: OLD } }] } }],
    groups: [{ name: 'g', rules: [{ alert: 'Down', expr: 'up == 0', annotations: OLD }] }],
  };
  await add('a', content);
  const { code, records, stderr } = await cluster.records(`${type} ${RENAME}`);
  expect([code, records, await spec('a')]).toEqual([0, [], content]);
  expect(stderr).toMatch(/key-in-live-condition.*rules\[0\].match.any\[0\].resources.annotations/s);
  expect(stderr).not.toContain('groups');
});

test("a wrapped Secret's data reaches no output and no journal", async ({ cluster }) => {
  const { type, add } = await defineFreeWidgets(cluster);
  const key = 'kubectl.kubernetes.io/last-applied-configuration';
  const secret = { apiVersion: 'v1', kind: 'Secret', stringData: { password: 'hunter2' } };
  await add('a', {
    objects: [{ ...secret, metadata: { name: 's', annotations: { ...OLD, [key]: JSON.stringify(secret) } } }],
  });
  const outcomes = [];
  for (const args of [
    `--nested --match ${key} --show .spec,kubectl.kubernetes.io/* -o jsonl`,
    `--nested --match ${key} -o sheet`,
    `--nested --match ${key} --remove ${key} --no-journal --dry-run`,
    `--nested --match ${key} --copy ${key}=copy`,
    RENAME,
  ]) {
    outcomes.push(await cluster.run(`${type} ${args}`));
  }
  expect(outcomes.map(({ code }) => code)).toEqual([0, 0, 0, 1, 0]);
  const journal = /^.*\.jsonl$/m.exec(cluster.journals().join('\n'))[0];
  expect(JSON.stringify(outcomes) + cluster.read(journal)).not.toContain('hunter2');
});

test.for([
  ['an atomic list', undefined],
  ['a list with keys', { 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['name'] }],
])('--keep-managers gives %s back to its applier', async ([, listType], { cluster }) => {
  const items = {
    type: 'object',
    required: ['name'],
    properties: { name: { type: 'string' } },
    'x-kubernetes-preserve-unknown-fields': true,
  };
  const { type, widget, spec } = await defineFreeWidgets(cluster, { templates: { type: 'array', items, ...listType } });
  const apply = (value) =>
    cluster.kubectl(
      'apply --server-side --field-manager=deployer -f -',
      JSON.stringify(widget('a', {}, specWith({ owner: value }))),
    );
  await apply('old');
  const handover = `${type} --nested --match owner=old --set owner=new`;
  expect((await cluster.run(`${handover} --dry-run`)).stderr).toContain('applier-owns-key');

  expect((await cluster.run(`${handover} --keep-managers`)).code).toBe(0);
  expect(await spec('a')).toEqual(specWith({ owner: 'new' }));
  // Without the hand-back, this apply would have a conflict.
  await apply('newer');
  expect(await spec('a')).toEqual(specWith({ owner: 'newer' }));
});

test('without --nested, a key in a nested map gets a warning, and only metadata is fetched', async ({ cluster }) => {
  const { type, add } = await defineFreeWidgets(cluster);
  await add('a', { infrastructure: { annotations: OLD } });
  await add('b', { target: { template: { metadata: { annotations: OLD } } } });
  await add('c', { infrastructure: { annotations: NEW } });
  const proxy = await cluster.proxy();
  const { code, stderr } = await cluster.run(`${type} --match old.io/* --check`);
  expect([code, stderr]).toEqual([
    0,
    expect.stringMatching(/2 objects: a nested map.*key old.io\/k in .spec.infrastructure.annotations/s),
  ]);
  const requests = proxy.requests.filter(({ url }) => url.pathname.includes('/widgets'));
  expect(requests.map(({ headers }) => headers.accept)).toEqual([expect.stringContaining('PartialObjectMetadataList')]);
  expect((await cluster.run(`${type} --match old.io/* --check --warnings-as-errors=key-in-nested-map`)).code).toBe(1);
  expect((await cluster.run(`${type} --nested --match old.io/*`)).stderr).not.toContain('key-in-nested-map');
});

testWithFleet('several contexts are edited and undone together', async ({ fleet }) => {
  for (const cluster of [fleet.east, fleet.west])
    await cluster.create(workload('Deployment', 'web', { template: OLD }));
  const edit = await fleet.records(`deploy --contexts east,west ${RENAME}`);
  expect(edit.records.map(({ context, result }) => `${context} ${result}`)).toEqual(['east changed', 'west changed']);
  expect((await fleet.run(undoOf(edit))).code).toBe(0);
  expect((await fleet.west.get('deploy web')).spec.template.metadata.annotations).toEqual(OLD);
});

testWithControllers(
  "a Deployment rolls out once, and its ReplicaSets' templates are left alone",
  { timeout: 120_000 },
  async ({ cluster }) => {
    await cluster.create(...[...'ab'].map((name) => workload('Deployment', name, { template: OLD })));
    await untilRolledOut(cluster);
    const templates = async () =>
      (await cluster.get('rs -l app=a')).items.map(({ spec }) => spec.template.metadata.annotations);

    // No pod becomes ready by itself here, so the first batch must time out.
    const stopped = await cluster.records(`deploy,rs ${RENAME} --batch 1 --timeout 2s`);
    expect([stopped.code, stopped.results]).toEqual([1, { a: 'changed', b: 'skipped' }]);
    expect(stopped.stderr).toMatch(/pods-restart.*key-in-copied-template|key-in-copied-template.*pods-restart/s);
    await untilRolledOut(cluster);

    expect((await cluster.run(`--all-kinds ${RENAME}`)).code).toBe(0);
    await untilRolledOut(cluster);
    expect(await templates()).toEqual(expect.arrayContaining([OLD, NEW]));
    expect(await templates()).toHaveLength(2);
    await cluster.kubectl('wait --for=jsonpath={.status.replicas}=1 deploy --all');
    expect((await cluster.run('deploy,rs --nested --match old.io/* --check')).code).toBe(0);
  },
);
