import { expect, vi } from 'vitest';
import { test } from '../../support/fixtures.js';
import { deployment, repositoryIn, service } from '../../support/source-trees.js';

const COMMON = 'resources:\n- all.yaml\ncommonAnnotations:\n  owner: a\n  pager: a\n';
const tree = (...manifests) => ({ 'kustomization.yaml': COMMON, 'all.yaml': manifests.join('---\n') });
const inNamespace = (text, namespace) => text.replace('metadata:\n', `metadata:\n  namespace: ${namespace}\n`);

/** Runs the edits in order, and returns the names of the transformers. */
async function transformersAfter(repository, ...edits) {
  for (const args of edits) {
    const { code, stderr } = await repository.run(`-k . --in-place --overwrite ${args}`);
    expect(code, stderr).toBe(0);
  }
  const text = repository.changedFiles()['kustomization.yaml'];
  return [...text.matchAll(/kind: PatchTransformer\n +metadata:\n +name: (.*)/g)].map(([, name]) => name);
}

test.for([
  [
    'a later run on another map',
    tree(deployment('web'), deployment('api')),
    ['deployment web --set owner=b', 'deployment web --nested --match owner=a --set owner=b'],
    ['deployment-web', 'deployment-web-2'],
  ],
  [
    'a later run on another key',
    tree(deployment('web'), deployment('api')),
    ['deployment web --set owner=b', 'deployment web --set pager=b'],
    ['deployment-web'],
  ],
  [
    'a later run on the same name in another namespace',
    tree(...['x', 'y', 'z'].map((namespace) => inNamespace(service('web'), namespace))),
    ['-n x --set owner=b', '-n y --set owner=c'],
    ['service-web', 'service-web-2'],
  ],
  [
    'one run on the same name in two namespaces',
    tree(inNamespace(service('web'), 'x'), inNamespace(service('web'), 'y'), service('api')),
    ['service web --set owner=b'],
    ['service-web', 'service-web-2'],
  ],
  [
    'one run on the same name in two groups',
    tree(service('web', {}, { x: 'z' }), service('web', {}, { x: 'z' }).replace('v1', 'a.io/v1'), service('api')),
    ['-l x=z --set owner=b'],
    ['service-web', 'service-web-2'],
  ],
  [
    'a name that a transformer in a file has',
    {
      ...tree(service('web'), service('api')),
      'kustomization.yaml': `${COMMON}transformers:\n- own.yaml\n`,
      'own.yaml': `apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: service-web}\ntarget: {name: web}\npatch: '- {op: add, path: /spec, value: {type: NodePort}}'\n`,
    },
    ['service web --set owner=b'],
    ['service-web-2'],
  ],
])('each transformer has its own name after %s', async ([, files, edits, names], { local }) => {
  expect(await transformersAfter(repositoryIn(local, files), ...edits)).toEqual(names);
});

test('a JSON patch leaves an object of the same kind and name in another group alone', async ({ local }) => {
  const other = deployment('web').replace('apps/v1', 'a.io/v1');
  const repository = repositoryIn(local, tree(deployment('web'), other));
  const edits = ['deployments.apps web --set owner=b', '--match owner=a --set pager=c'];
  expect(await transformersAfter(repository, ...edits)).toEqual(['deployment-web', 'deployment-web-2']);
});

const SPLIT = {
  ...tree(deployment('web'), service('api'), service('pay', {}, { app: 'pay' })),
  'split.csv': 'match owner,selector,owner\na,app=pay,checkout\na,,catalog\n',
};

test('if no map keeps a common value, it becomes the value that most objects get', async ({ local }) => {
  const repository = repositoryIn(local, SPLIT);
  expect(await transformersAfter(repository, '--table split.csv --nested')).toEqual(['service-pay']);
  expect(repository.changedFiles()['kustomization.yaml']).toContain(COMMON.replace('owner: a', 'owner: catalog'));
});

test('a common value stays if a pod template keeps it', async ({ local }) => {
  const repository = repositoryIn(local, SPLIT);
  expect(await transformersAfter(repository, '--table split.csv')).toHaveLength(3);
  expect(repository.changedFiles()['kustomization.yaml']).toContain(COMMON);
});

const NOTE =
  'Note: the edit adds 3 patches to kustomization.yaml, because a source such as kustomization.yaml:4 also feeds objects or pod templates that need another value.';

test.for(['', ' --dry-run', ' -o jsonl'])(
  'a note counts the added patches, and says why%s',
  async (flag, { local }) => {
    const { code, stderr } = await repositoryIn(local, SPLIT).run(`-k . --in-place --table split.csv${flag}`);
    expect([code, stderr]).toEqual([0, expect.stringContaining(NOTE)]);
  },
);

test('-i shows the note before it asks', async ({ local }) => {
  repositoryIn(local, SPLIT);
  const { child, output, done } = local.terminal(
    `sh -c 'cd repository && kubectl annotate-where -k . --in-place -i --table split.csv'`,
  );
  await vi.waitUntil(() => output.stdout.includes('[y/N]'), { timeout: 30_000 });
  expect(output.stdout).toContain(NOTE);
  child.stdin.write('n\n');
  await done;
});

test('a run that adds no patch has no such note', async ({ local }) => {
  const repository = repositoryIn(local, SPLIT);
  await transformersAfter(repository, 'service api --set owner=b');
  const { code, stderr } = await repository.run('-k . --in-place --match owner=b --set owner=c');
  expect([code, stderr]).toEqual([0, expect.not.stringContaining('Note:')]);
});

test('the note names the first kustomizations, and counts the others', async ({ local }) => {
  const overlays = [...'abcdefgh'].map((name) => [
    `${name}/kustomization.yaml`,
    `resources:\n- ../base\nlabels:\n- pairs: {app: ${name}}\n`,
  ]);
  const { stderr } = await repositoryIn(local, {
    'base/kustomization.yaml': 'resources:\n- web.yaml\n',
    'base/web.yaml': service('web', { owner: 'a' }),
    ...Object.fromEntries(overlays),
  }).run('-k . -R --in-place -l app!=h --match owner=a --set owner=b');
  expect(stderr).toMatch(/adds 1 patch to e\/kustomization.yaml.*\n.*also adds 2 patches to 2 other kustomizations/);
});
