import { expect } from 'vitest';
import { many, test, uniqueName } from '../../support/fixtures.js';
import { configMap, service } from '../../support/objects.js';

const writeRulesFile = (sandbox, ...rules) => sandbox.write('rules.yaml', { rules });

async function createNamespace(cluster, annotations) {
  const name = uniqueName();
  await cluster.api('POST', '/api/v1/namespaces', { metadata: { name, annotations } });
  return name;
}

const timeoutRules = [
  { name: 'move', match: 'old/timeout', rename: 'old/timeout=new/timeout' },
  { match: 'new/timeout=~^\\d+$', replace: 'new/timeout=/$/s/' },
  { name: 'needs a person', match: 'old/*' },
];

test('a plan from several rules sends one patch for each object, and undo reverses it', async ({ cluster }) => {
  const before = { a: { 'old/timeout': '120' }, b: { 'old/timeout': '5m', 'old/x': '1' }, c: { 'old/x': '1' }, d: {} };
  await cluster.seed(before);
  const proxy = await cluster.proxy();
  const rules = writeRulesFile(cluster, ...timeoutRules);

  const preview = await cluster.records(['cm', '--rules', rules, '--save-plan', 'plan']);
  expect(preview.records.map(({ name, result, rules: names }) => [name, result, names])).toEqual([
    ['a', 'planned', ['move', 'rule 2']],
    ['b', 'planned', ['move', 'needs a person']],
    ['c', 'matched', ['needs a person']],
  ]);
  expect(preview.stderr).toContain('  move: 2 planned\n  rule 2: 1 planned\n  needs a person: 2 matched: configmap/b');
  expect(proxy.lists()).toHaveLength(1);

  expect(await cluster.records('--apply-plan plan')).toMatchObject({
    code: 0,
    results: { a: 'changed', b: 'changed' },
  });
  expect(
    proxy
      .patches()
      .map(({ name }) => name)
      .sort(),
  ).toEqual(['a', 'b']);
  expect(await cluster.annotations()).toEqual({
    ...before,
    a: { 'new/timeout': '120s' },
    b: { 'new/timeout': '5m', 'old/x': '1' },
  });
  expect((await cluster.run('--undo last')).code).toBe(0);
  expect(await cluster.annotations()).toEqual(before);
});

test('a key that one rule selects cannot be overwritten by another rule, and the failed object is not changed', async ({
  cluster,
}) => {
  await cluster.seed({ a: { owner: 'x', tier: 'gold' } });
  const rules = writeRulesFile(
    cluster,
    { match: 'owner', set: 'seen=1' },
    { name: 'reassign', match: 'tier', set: 'owner=y' },
  );
  const { code, records } = await cluster.records(['cm', '--rules', rules]);
  expect([code, records[0].reason]).toEqual([
    1,
    expect.stringMatching(/^reassign: annotation owner already has.*"overwrite: true"/),
  ]);
  expect(await cluster.annotations()).toEqual({ a: { owner: 'x', tier: 'gold' } });
});

test('after a conflict, every rule is evaluated again, including its label selector', async ({ cluster }) => {
  await cluster.seed({ a: { owner: 'x' } }, { labels: { app: 'one' } });
  const proxy = await cluster.proxy(async ({ isPatch, attempt }) => {
    if (isPatch && attempt === 1) await cluster.meddle('a', { labels: { app: 'two' } });
  });
  const rules = writeRulesFile(
    cluster,
    { selector: 'app=one', set: 'first=1' },
    { selector: 'app=two', set: 'second=1' },
  );
  const { code, records } = await cluster.records(['cm', '--rules', rules]);
  expect([code, records[0].rules, proxy.conflicts().length]).toEqual([0, ['rule 2'], 1]);
  expect(await cluster.annotations()).toEqual({ a: { owner: 'x', second: '1' } });
  await cluster.run('--undo last');
  expect(await cluster.annotations()).toEqual({ a: { owner: 'x' } });
});

test('each type is listed once, and full objects are requested only if a rule needs more than metadata', async ({
  cluster,
}) => {
  const other = await createNamespace(cluster);
  const key = uniqueName();
  await cluster.create(
    configMap('here', { [key]: 'x' }),
    configMap('there', { [key]: 'x' }, { namespace: other }),
    service('web', { [key]: 'x' }),
  );
  const proxy = await cluster.proxy();
  const rules = writeRulesFile(
    cluster,
    { types: 'cm', match: key },
    { types: 'configmaps', namespace: other, match: key },
    { types: 'svc', where: '@.spec.ports' },
  );
  const { records } = await cluster.records(['--rules', rules]);
  expect(Object.fromEntries(records.map(({ name, rules: names }) => [name, names]))).toEqual({
    here: ['rule 1'],
    there: ['rule 2'],
    web: ['rule 3'],
  });
  const lists = proxy.lists();
  expect(lists.map(({ name, headers }) => [name, headers.accept.includes('Metadata')]).sort()).toEqual([
    ['configmaps', true],
    ['services', false],
  ]);

  // A namespace or a type on the command line limits the scope of every rule.
  expect((await cluster.records(['--rules', rules, '-n', cluster.namespace])).results).toEqual({
    here: 'matched',
    web: 'matched',
  });
  expect(Object.keys((await cluster.records(['svc', '--rules', rules])).results)).toEqual(['web']);
});

test('a user who may list only in the namespaces of the rules can run them', async ({ cluster }) => {
  const other = await createNamespace(cluster);
  await cluster.create(configMap('here', { owner: 'x' }), configMap('there', { owner: 'x' }, { namespace: other }));
  const user = uniqueName();
  for (const namespace of [cluster.namespace, other]) {
    await cluster.kubectl(`create rolebinding ${user} --clusterrole cluster-admin --user ${user} -n ${namespace}`);
  }
  const rules = writeRulesFile(cluster, {
    types: 'cm',
    namespace: [cluster.namespace, other],
    match: 'owner',
    set: 'owner=y',
  });
  await expect
    .poll(() => cluster.records(['--rules', rules, '--as', user, '--dry-run']))
    .toMatchObject({ code: 0, results: { here: 'planned', there: 'planned' } });
});

test('a rule with a namespace does not edit the cluster-scoped kinds that the command line names', async ({
  cluster,
}) => {
  const key = uniqueName();
  await createNamespace(cluster, { [key]: 'x' });
  await cluster.seed({ a: { [key]: 'x' } });
  const rules = writeRulesFile(cluster, { namespace: cluster.namespace, match: key, set: `${key}=y` });
  expect((await cluster.records(['ns,cm', '-A', '--rules', rules])).results).toEqual({ a: 'changed' });
});

test('the whole run stops when one rule has more matches than its max-matches', async ({ cluster }) => {
  await cluster.seed(many(3));
  const rules = writeRulesFile(cluster, { match: 'owner', set: 'a=1' }, { name: 'few', match: 'a', 'max-matches': 2 });
  const { code, stderr } = await cluster.run(['cm', '--rules', rules]);
  expect([code, stderr]).toEqual([3, expect.stringContaining('few: 3 objects matched, more than max-matches 2')]);
  expect(await cluster.annotations()).toEqual(many(3));
});

test('an unknown type is an error with a line number, and only a warning with --ignore-not-found', async ({
  cluster,
}) => {
  await cluster.seed({ a: { owner: 'x' } });
  const rules = cluster.write('rules.yaml', 'rules:\n- types: cm\n  match: owner\n- types: gizmos\n  match: owner\n');
  const cause = expect.stringContaining('line 4: the server has no type "gizmos"');
  expect(await cluster.records(['--rules', rules])).toMatchObject({ code: 1, records: [], stderr: cause });
  expect(await cluster.records(['--rules', rules, '--ignore-not-found'])).toMatchObject({
    code: 0,
    results: { a: 'matched' },
    stderr: cause,
  });
});

test('with --ignore-not-found, -f edits the objects that exist and warns about the others', async ({ cluster }) => {
  await cluster.seed({ a: {} });
  const items = [
    configMap('a'),
    configMap('b'),
    { apiVersion: 'example.com/v1', kind: 'Gizmo', metadata: { name: 'c' } },
  ];
  const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
  expect((await cluster.run('-f - --set owner=x --dry-run', { input })).code).toBe(1);
  const { code, results, stderr } = await cluster.records('-f - --set owner=x --ignore-not-found', { input });
  expect([code, results]).toEqual([0, { a: 'changed' }]);
  expect(stderr).toMatch(/Warning: .*no kind Gizmo.*\n.*\nWarning: configmaps "b" .* not found/);

  // An object that cannot be read may still exist, so --ignore-not-found does not ignore it.
  await cluster.proxy((request) => request.name === 'b' && request.refuse(403));
  expect((await cluster.run('cm a b --set owner=x --ignore-not-found')).code).toBe(1);
});

test.for([
  ['a pending change', 3, 'cm --match owner=x --set owner=y'],
  ['a query that matches', 3, 'cm --match owner=x'],
  ['nothing to change', 0, 'cm --match owner=x --set owner=x'],
  ['a query that matches nothing', 0, 'cm --match owner=z'],
  ['an object that would fail', 1, 'cm --all --set owner=y'],
  ['a namespace that does not exist', 1, 'cm --match owner=x -n no-such-namespace'],
  ['a missing object', 1, 'cm a gone --match owner=x'],
])('--check on %s exits %i', async ([, code, args], { cluster }) => {
  await cluster.seed({ a: { owner: 'x' }, b: {} });
  expect((await cluster.run(`${args} --check`)).code).toBe(code);
  expect([await cluster.owners(), cluster.journals()]).toEqual([{ a: 'x', b: undefined }, []]);
});

test('--check exits 3 if a rule with no edit matches, even when the other rule has nothing to change', async ({
  cluster,
}) => {
  await cluster.seed({ a: { owner: 'x' } });
  const check = (...rules) => cluster.run(['cm', '--check', '--rules', writeRulesFile(cluster, ...rules)]);
  expect((await check({ match: 'owner', set: 'owner=x' }, { match: '!owner' })).code).toBe(0);
  expect((await check({ match: 'owner', set: 'owner=x' }, { match: '!pager' })).code).toBe(3);
});

test('--inherit copies the value from the Namespace of each object, including changes by earlier rules', async ({
  cluster,
}) => {
  const key = uniqueName();
  const [annotatedNamespace, plainNamespace] = [
    await createNamespace(cluster, { [key]: 'billing' }),
    cluster.namespace,
  ];
  const labels = { [key]: 'x' };
  await cluster.create(
    configMap('a', {}, { namespace: annotatedNamespace, labels }),
    configMap('b', {}, { namespace: plainNamespace, labels }),
  );
  const withoutRules = await cluster.records(`cm -A -l ${key} --inherit ${key} --dry-run`);
  expect(withoutRules.results).toEqual({ a: 'planned', b: 'unchanged' });
  expect(withoutRules.records.find(({ name }) => name === 'a').changes).toMatchObject([{ key, to: 'billing' }]);
  expect(withoutRules.stderr).toContain(`1 object: nothing to inherit for ${key}`);

  const rules = writeRulesFile(
    cluster,
    { types: 'cm', selector: key, match: '!unused', set: 'first=1' },
    { types: 'ns', match: `${key}=billing`, set: `${key}=money` },
    { types: 'cm', selector: key, inherit: key },
  );
  expect((await cluster.run(['-A', '--rules', rules])).code).toBe(0);
  expect((await cluster.get(`cm a -n ${annotatedNamespace}`)).metadata.annotations[key]).toBe('money');
});

test('with --inherit, an object fails if its Namespace cannot be read', async ({ cluster }) => {
  await cluster.seed({ a: {} });
  await cluster.proxy((request) => [cluster.namespace, 'namespaces'].includes(request.name) && request.refuse(403));
  const { code, records } = await cluster.records('cm --all --inherit owner');
  expect([code, records[0].reason]).toEqual([1, expect.stringContaining('cannot read its Namespace')]);
});

test('in manifests, --inherit reads the Namespace from any file, and fails if two files give different values', async ({
  local,
}) => {
  const namespace = (name, owner) => ({
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name, annotations: { owner } },
  });
  local.write('repo/a.json', configMap('a', {}, { namespace: 'one' }));
  local.write('repo/b.json', configMap('b', {}, { namespace: 'two' }));
  for (const [file, name, owner] of [
    ['x', 'one', 'p'],
    ['y', 'two', 'q'],
    ['z', 'two', 'r'],
  ]) {
    local.write(`repo/${file}.json`, namespace(name, owner));
  }
  const { code, results } = await local.records('cm -f repo --in-place --inherit owner');
  expect([code, results]).toEqual([1, { a: 'changed', b: 'failed' }]);
  expect(JSON.parse(local.read('repo/a.json')).metadata.annotations).toEqual({ owner: 'p' });
});

test('--check fails if the types on the command line exclude every rule', async ({ cluster }) => {
  const args = ['svc', '--rules', writeRulesFile(cluster, { types: 'cm', match: '!owner' })];
  expect(await cluster.run(args)).toMatchObject({ code: 0, stderr: expect.stringContaining('nothing was searched') });
  expect((await cluster.run([...args, '--check'])).code).toBe(1);
});

test.for([
  ['.spec.externalIPs.first=x', /.spec.externalIPs is a list, not a map/],
  ['.spec.externalName.host=x', /.spec.externalName is a string, not a map/],
  ['.spec.externalNam=x', /no field .spec.externalNam. Did you mean externalName/],
  ['.spec.sessionAffinityConfig.client.x=x', /no field .spec.sessionAffinityConfig.client\b/],
  ['.spec.healthCheckNodePort=1', /has the type integer/],
])('the preview of --set-field %s fails as the write would', async ([edit, cause], { cluster }) => {
  await cluster.create(service('web'));
  const { code, records } = await cluster.records(`svc web --set-field ${edit} --dry-run`);
  expect([code, records[0].reason]).toEqual([1, expect.stringMatching(cause)]);
  expect((await cluster.run('svc web --set-field .spec.selector.app=x --dry-run')).code).toBe(0);
});
