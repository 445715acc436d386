import { expect } from 'vitest';
import { test } from '../../support/fixtures.js';
import { useOracles } from '../../support/oracles.js';
import { deployment, mapText, repositoryIn, service } from '../../support/source-trees.js';

const OVERLAY = 'resources:\n- ../base\n';
const BASE = { 'base/kustomization.yaml': 'resources:\n- web.yaml\n', 'base/web.yaml': service('web', { owner: 'a' }) };
const TWO_OVERLAYS = {
  ...BASE,
  'dev/kustomization.yaml': `${OVERLAY}namespace: dev\n`,
  'prod/kustomization.yaml': `${OVERLAY}namespace: prod\n`,
};
const PATCHED = `${OVERLAY}patches:\n- path: web.yaml\n`;
const inlinePatch = (annotations) =>
  `patches:\n- patch: |-\n${service('web', annotations).replace(/^(?=.)/gm, '    ')}`;

/** Runs an edit, checks that a second run changes nothing, and returns the files that changed. */
async function edit(repository, args) {
  const first = await repository.run(`--in-place ${args}`);
  expect(first.code, first.stderr).toBe(0);
  const changed = repository.changedFiles();
  const second = await repository.run(`--in-place --allow-empty ${args}`);
  expect([second.code, repository.changedFiles()], second.stderr).toEqual([0, changed]);
  expect(repository.temporaryFiles()).toEqual([]);
  return changed;
}

test('a label that a kustomization adds selects the object, and the new key goes into its manifest', async ({
  local,
}) => {
  const repository = repositoryIn(local, {
    'a/kustomization.yaml': 'resources:\n- web.yaml\nlabels:\n- pairs:\n    team: accounts\n',
    'a/web.yaml': service('web'),
    'b/kustomization.yaml': 'resources:\n- web.yaml\n',
    'b/web.yaml': service('web'),
  });
  expect(await edit(repository, '-k . -R -l team=accounts --set owner=accounts')).toEqual({
    'a/web.yaml': service('web', { owner: 'accounts' }),
  });
});

test('-n selects by the namespace of the build, and a shared base gets a patch that later runs edit', async ({
  local,
}) => {
  const repository = repositoryIn(local, TWO_OVERLAYS);
  const prodWith = (annotations) => ({
    'prod/kustomization.yaml': TWO_OVERLAYS['prod/kustomization.yaml'] + inlinePatch(annotations),
  });
  expect(await edit(repository, '-k . -R -n prod --match owner=a --set owner=b')).toEqual(prodWith({ owner: 'b' }));
  expect(await edit(repository, '-k . -R -n prod --match owner=b --set owner=c --set pager=p')).toEqual(
    prodWith({ owner: 'c', pager: 'p' }),
  );
  expect(await edit(repository, '-k . -R -n prod --remove owner')).toEqual(prodWith({ owner: null, pager: 'p' }));
});

test('a sheet gives the new pager to an overlay that patches only the pager', async ({ local }) => {
  const repository = repositoryIn(local, {
    ...TWO_OVERLAYS,
    'base/web.yaml': service('web', { owner: 'a', pager: 'a-day' }),
    'prod/kustomization.yaml': PATCHED,
    'prod/web.yaml': service('web', { pager: 'a-night' }),
    'reorg.csv': 'match owner,set owner,set pager\na,b,b-all\n',
  });
  expect(await edit(repository, '-k . -R --table reorg.csv --overwrite')).toEqual({
    'base/web.yaml': service('web', { owner: 'b', pager: 'b-all' }),
    'prod/web.yaml': service('web', { pager: 'b-all' }),
  });
});

test('a key that only the production patch adds keeps production out of the edit', async ({ local }) => {
  const repository = repositoryIn(local, {
    ...TWO_OVERLAYS,
    'prod/kustomization.yaml': PATCHED,
    'prod/web.yaml': service('web', { 'auth-url': 'login' }),
  });
  const changed = await edit(repository, '-k . -R --match owner=a --match !auth-url --set owner=b');
  expect(Object.keys(changed)).toEqual(['dev/kustomization.yaml']);
  expect(await repository.annotations('kubectl kustomize dev')).toEqual({ web: { owner: 'b' } });
  expect(await repository.annotations('kubectl kustomize prod')).toEqual({ web: { owner: 'a', 'auth-url': 'login' } });
});

test('the base changes if all its users want the change', async ({ local }) => {
  const changed = await edit(repositoryIn(local, TWO_OVERLAYS), '-k . -R --match owner=a --set owner=b');
  expect(changed).toEqual({ 'base/web.yaml': service('web', { owner: 'b' }) });
});

test.for([
  ['builds', ''],
  ['does not build', '- missing.yaml\n'],
])('the base stays if an overlay that is not named includes it and %s', async ([, more], { local }) => {
  const repository = repositoryIn(local, { ...TWO_OVERLAYS, 'dev/kustomization.yaml': OVERLAY + more });
  expect(Object.keys(await edit(repository, '-k prod --match owner=a --set owner=b'))).toEqual([
    'prod/kustomization.yaml',
  ]);
});

test('a value is changed in the options of a generator, and in commonAnnotations that feed no pod', async ({
  local,
}) => {
  const text = (owner) =>
    `resources:\n- web.yaml\ncommonAnnotations:\n  team: ${owner}\nconfigMapGenerator:\n- name: settings\n  options:\n${mapText('annotations', { owner }, '    ')}`;
  const repository = repositoryIn(local, { 'kustomization.yaml': text('a'), 'web.yaml': service('web') });
  await edit(repository, '-k . --match owner=a --set owner=b');
  expect(await edit(repository, '-k . --match team=a --set team=b')).toEqual({ 'kustomization.yaml': text('b') });
});

test('a new key goes beside the key that selected the object, if the manifest is shared', async ({ local }) => {
  const repository = repositoryIn(local, {
    ...TWO_OVERLAYS,
    'prod/kustomization.yaml': PATCHED,
    'prod/web.yaml': service('web', { tier: 'gold' }),
  });
  expect(await edit(repository, '-k . -R --match tier=gold --set pager=p')).toEqual({
    'prod/web.yaml': service('web', { tier: 'gold', pager: 'p' }),
  });
});

test('a rename reaches the base, a patch, a deletion and each JSON patch operation', async ({ local }) => {
  const operation = (text) => `${OVERLAY}patches:\n- target:\n    kind: Service\n  patch: |-\n    - ${text}\n`;
  const tree = (key) => ({
    'base/web.yaml': service('web', { [key]: 'a', other: 'x' }),
    'merged/web.yaml': service('web', { [key]: 'b' }),
    'deleted/web.yaml': service('web', { [key]: null }),
    'replaced/kustomization.yaml': operation(
      `op: replace\n      path: /metadata/annotations/${key.replace('/', '~1')}\n      value: c`,
    ),
    'removed/kustomization.yaml': operation(`op: remove\n      path: /metadata/annotations/${key.replace('/', '~1')}`),
  });
  const repository = repositoryIn(local, {
    ...BASE,
    ...tree('old.io/x'),
    'merged/kustomization.yaml': PATCHED,
    'deleted/kustomization.yaml': PATCHED,
  });
  expect(await edit(repository, '-k . -R --rename old.io/x=new.io/x')).toEqual(tree('new.io/x'));
});

test('a removal reaches every layer, and keeps a map that a JSON patch adds to', async ({ local }) => {
  const repository = repositoryIn(local, {
    ...TWO_OVERLAYS,
    'dev/kustomization.yaml': `${OVERLAY}patches:\n- target: {kind: Service}\n  patch: |-\n    - {op: add, path: /metadata/annotations/x, value: z}\n`,
    'prod/kustomization.yaml': PATCHED,
    'prod/web.yaml': service('web', { owner: 'b', tier: 'gold' }),
  });
  expect(await edit(repository, '-k . -R --remove owner')).toEqual({
    'base/web.yaml': `${service('web')}  annotations: {}\n`,
    'prod/web.yaml': service('web', { tier: 'gold' }),
  });
});

test('commonAnnotations that feed a pod template need --nested, which warns of the restart', async ({ local }) => {
  const text = (owner) => `resources:\n- app.yaml\ncommonAnnotations:\n  owner: ${owner}\n`;
  const repository = repositoryIn(local, { 'kustomization.yaml': text('a'), 'app.yaml': deployment('app') });
  const refused = await repository.run('-k . --in-place --match owner=a --set owner=b');
  expect([refused.code, repository.changedFiles()]).toEqual([1, {}]);
  expect(refused.stderr).toMatch(
    /annotation owner at kustomization.yaml:4: it is in commonAnnotations.*deployment.apps\/app.*--nested/s,
  );

  const { stderr } = await repository.run('-k . --in-place --nested --match owner=a --set owner=b');
  expect(repository.changedFiles()).toEqual({ 'kustomization.yaml': text('b') });
  expect(stderr).toContain('the next apply restarts pods');
});

test("one object leaves its own kustomization's commonAnnotations through a transformer that later runs edit", async ({
  local,
}) => {
  const repository = repositoryIn(local, {
    'kustomization.yaml': 'namePrefix: p-\nresources:\n- all.yaml\ncommonAnnotations:\n  owner: a\n',
    'all.yaml': `${service('web')}---\n${service('api')}`,
  });
  const first = await edit(repository, '-k . service p-web --match owner=a --set owner=b');
  const second = await edit(repository, '-k . service p-web --match owner=b --set owner=c --set pager=p');
  expect(second['kustomization.yaml']).toBe(first['kustomization.yaml'].replace('owner: b', 'owner: c'));
  expect(await repository.annotations('kubectl kustomize')).toEqual({
    'p-web': { owner: 'c', pager: 'p' },
    'p-api': { owner: 'a' },
  });
});

test.for(['a-', ''])(
  'a patch finds one use of a base that is included twice, with the prefix "%s"',
  async (prefix, { local, skip }) => {
    useOracles(local, skip, 'kustomize');
    const repository = repositoryIn(local, {
      'base/kustomization.yaml': 'resources:\n- web.yaml\n',
      'base/web.yaml': service('web', { owner: 'a', old: 'x' }),
      'a/kustomization.yaml': `${OVERLAY}namePrefix: "${prefix}"\n`,
      'b/kustomization.yaml': `${OVERLAY}namePrefix: b-\n`,
      'top/kustomization.yaml': 'nameSuffix: -z\nnamespace: top\nresources:\n  - ../a\n  - ../b\n',
    });
    await edit(repository, `-k top service ${prefix}web-z --set owner=b --remove old --overwrite`);
    for (const builder of ['kubectl kustomize', 'kustomize build'])
      expect(await repository.annotations(`${builder} top`)).toEqual({
        [`${prefix}web-z`]: { owner: 'b' },
        'b-web-z': { owner: 'a', old: 'x' },
      });
  },
);

test('a deletion does not go into a patch with a target, and later deletions join the first', async ({ local }) => {
  const text = `${PATCHED}  target:\n    kind: Service\n`;
  const repository = repositoryIn(local, {
    ...TWO_OVERLAYS,
    'base/web.yaml': service('web', { owner: 'a', pager: 'a' }),
    'prod/kustomization.yaml': text,
    'prod/web.yaml': service('web', { owner: 'b', pager: 'b', tier: 'gold' }),
  });
  await edit(repository, '-k prod --remove owner');
  expect(await edit(repository, '-k prod --remove pager')).toEqual({
    'prod/kustomization.yaml': text + inlinePatch({ owner: null, pager: null }).replace('patches:\n', ''),
    'prod/web.yaml': service('web', { tier: 'gold' }),
  });
});

test('a value that a replacement copies to another field is changed after the replacement', async ({ local }) => {
  const repository = repositoryIn(local, {
    'kustomization.yaml':
      'resources:\n- web.yaml\nreplacements:\n- source: {kind: Service, fieldPath: metadata.annotations.owner}\n  targets:\n  - select: {kind: Service}\n    fieldPaths: [metadata.annotations.copy]\n',
    'web.yaml': service('web', { owner: 'a', copy: 'none' }),
  });
  await edit(repository, '-k . --match owner=a --set owner=b');
  expect(await repository.annotations('kubectl kustomize')).toEqual({ web: { owner: 'b', copy: 'a' } });
});

test('a command that builds a kustomization may edit it', async ({ local }) => {
  const repository = repositoryIn(local, { ...BASE, 'prod/kustomization.yaml': OVERLAY });
  const { stderr } = await repository.run(['--build', 'kubectl kustomize prod', '--in-place', '--remove', 'owner']);
  expect(repository.changedFiles(), stderr).toEqual({ 'base/web.yaml': service('web') });
});

test("a label of a base's commonLabels changes in the metadata, and not in the selector", async ({ local }) => {
  const repository = repositoryIn(local, {
    ...TWO_OVERLAYS,
    'base/kustomization.yaml': 'resources:\n- web.yaml\ncommonLabels:\n  team: a\n',
    'base/web.yaml': deployment('web'),
  });
  const first = await edit(repository, '-k prod --set-label team=b --overwrite');
  expect(first).toEqual({
    'prod/kustomization.yaml': expect.stringContaining('path: /metadata/labels/team\n      value: b'),
  });
  const second = await edit(repository, '-k prod --set-label team=c --overwrite');
  expect(second['prod/kustomization.yaml']).toBe(first['prod/kustomization.yaml'].replace('value: b', 'value: c'));
});

test('a removal takes the last operation out of a patch file', async ({ local }) => {
  const repository = repositoryIn(local, {
    ...TWO_OVERLAYS,
    'prod/kustomization.yaml': `${PATCHED}  target:\n    kind: Service\n`,
    'prod/web.yaml': '- {op: replace, path: /metadata/annotations/owner, value: b}\n',
  });
  expect(await edit(repository, '-k . -R --remove owner')).toEqual({
    'base/web.yaml': service('web'),
    'prod/web.yaml': '[]\n',
  });
});

test('values that look like other YAML are strings in a new patch', async ({ local }) => {
  const values = { a: 'null', b: 'on', c: '0123', d: '2020-01-01', e: 'x\n y', f: 'x\ny\n' };
  const repository = repositoryIn(local, TWO_OVERLAYS);
  const { stderr } = await repository.run([
    '-k',
    'prod',
    '--in-place',
    ...Object.entries(values).map((pair) => `--set=${pair.join('=')}`),
  ]);
  expect(await repository.annotations('kubectl kustomize prod'), stderr).toEqual({ web: { owner: 'a', ...values } });
});

test('a patch finds a generated ConfigMap before its hash', async ({ local }) => {
  const repository = repositoryIn(local, {
    ...TWO_OVERLAYS,
    'base/kustomization.yaml': 'namePrefix: p-\nconfigMapGenerator:\n- name: settings\n  literals: [a=b]\n',
  });
  const changed = await edit(repository, '-k prod --set owner=b');
  expect(changed).toEqual({ 'prod/kustomization.yaml': expect.stringContaining('name: p-settings\n') });
});

test('a claim template gets a JSON patch, and a warning that it is immutable', async ({ local }) => {
  const repository = repositoryIn(local, {
    ...TWO_OVERLAYS,
    'base/web.yaml':
      'apiVersion: apps/v1\nkind: StatefulSet\nmetadata:\n  name: db.1\nspec:\n  volumeClaimTemplates:\n  - metadata:\n      annotations:\n        a.io/owner: a\n',
  });
  const { code, stderr } = await repository.run('-k prod --in-place --nested --match a.io/owner=a --set a.io/owner=b');
  expect([code, stderr]).toEqual([
    0,
    expect.stringContaining('spec.volumeClaimTemplates of a StatefulSet is immutable'),
  ]);
  expect(repository.changedFiles()).toEqual({
    'prod/kustomization.yaml': expect.stringContaining(
      'path: /spec/volumeClaimTemplates/0/metadata/annotations/a.io~1owner',
    ),
  });
});

test('labels and fields are written in the base, or in a patch', async ({ local }) => {
  const repository = repositoryIn(local, { ...TWO_OVERLAYS, 'base/web.yaml': service('web') });
  const both = await edit(repository, '-k . -R --set-label tier=gold --set-field .spec.type=NodePort');
  expect(both).toEqual({ 'base/web.yaml': `${service('web', {}, { tier: 'gold' })}spec:\n  type: NodePort\n` });
  const one = await edit(repository, '-k prod --set-field .spec.type=LoadBalancer --overwrite');
  expect(one).toEqual({
    ...both,
    'prod/kustomization.yaml': expect.stringContaining('    spec:\n      type: LoadBalancer\n'),
  });
});

test('an object of a remote base gets a patch', async ({ local }) => {
  local.write('remote/kustomization.yaml', 'resources:\n- web.yaml\ncommonLabels:\n  team: a\n');
  local.write('remote/web.yaml', service('web', { owner: 'a', old: 'x' }));
  await local.shell(
    'cd remote && git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm base',
  );
  const text = `resources:\n- file://${local.path('remote')}\n`;
  const repository = repositoryIn(local, { 'kustomization.yaml': text });
  const changed = await edit(repository, '-k . --match owner=a --set owner=b --remove old');
  expect(changed).toEqual({ 'kustomization.yaml': text + inlinePatch({ old: null, owner: 'b' }) });
  // Only a trial shows that a merge patch would change the selector too.
  expect(await edit(repository, '-k . --set-label team=b --overwrite')).toEqual({
    'kustomization.yaml': expect.stringContaining('path: /metadata/labels/team'),
  });
});

test('a named base cannot change if an overlay that is not named includes it', async ({ local }) => {
  const repository = repositoryIn(local, TWO_OVERLAYS);
  const { code, stderr } = await repository.run('-k base --in-place --match owner=a --set owner=b');
  expect([code, repository.changedFiles()]).toEqual([1, {}]);
  expect(stderr).toMatch(/annotation owner at base\/web.yaml:6: (dev|prod) includes base.*service\/web.*-k \. -R/s);
});

test('a hidden entry of a shared base stays if a patch deletes the key anyway', async ({ local }) => {
  const repository = repositoryIn(local, {
    ...TWO_OVERLAYS,
    'base/kustomization.yaml': BASE['base/kustomization.yaml'] + inlinePatch({ owner: 'a' }),
  });
  expect(await edit(repository, '-k prod --rename owner=team')).toEqual({
    'prod/kustomization.yaml': TWO_OVERLAYS['prod/kustomization.yaml'] + inlinePatch({ owner: null, team: 'a' }),
  });
});

test.for(['--rename', '--copy'])('%s of an `op: replace` adds a key that the base lacks', async (flag, { local }) => {
  const repository = repositoryIn(local, {
    ...TWO_OVERLAYS,
    'prod/kustomization.yaml': `${PATCHED}  target:\n    kind: Service\n`,
    'prod/web.yaml': '- {op: replace, path: /metadata/annotations/owner, value: b}\n',
  });
  const changed = await edit(repository, `-k prod ${flag} owner=team`);
  expect(changed['prod/web.yaml']).toContain('- {op: add, path: /metadata/annotations/team, value: b}\n');
});

test.for([
  ['a merge patch', TWO_OVERLAYS],
  [
    'a merge patch after another patch',
    { ...TWO_OVERLAYS, 'prod/kustomization.yaml': `${OVERLAY}patches:\n- target: {kind: Job}\n  patch: '[]'\n` },
  ],
])('%s that loses its last key is removed', async ([, files], { local }) => {
  const repository = repositoryIn(local, files);
  await edit(repository, '-k prod --set pager=p --set-label tier=gold');
  expect(await edit(repository, '-k prod --remove pager')).toEqual({
    'prod/kustomization.yaml': expect.stringContaining('tier: gold'),
  });
  expect(await edit(repository, '-k prod --remove-label tier')).toEqual({});
});

test('an emptied JSON patch and an emptied transformer are removed, but not a patch with a comment', async ({
  local,
}) => {
  const transformer = `transformers:\n- |-\n  apiVersion: builtin\n  kind: PatchTransformer\n  metadata:\n    name: web\n  ${inlinePatch({ pager: 'q' }).replace('patches:\n- ', '')}`;
  const repository = repositoryIn(local, {
    ...BASE,
    'dev/kustomization.yaml': `${OVERLAY}patches:\n- target: {kind: Service}\n  patch: |-\n    - {op: add, path: /metadata/annotations/pager, value: p}\n${transformer}`,
    'prod/kustomization.yaml': `${OVERLAY}${inlinePatch({ pager: 'p' })}    # Ask before you change this.\n`,
  });
  expect(await edit(repository, '-k . -R --remove pager')).toEqual({
    'dev/kustomization.yaml': OVERLAY,
    'prod/kustomization.yaml': expect.stringContaining('# Ask before'),
  });
});
