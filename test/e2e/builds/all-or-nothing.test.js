import { existsSync } from 'node:fs';
import { expect, vi } from 'vitest';
import { HANDOVER, test } from '../../support/fixtures.js';
import { useOracles } from '../../support/oracles.js';
import { repositoryIn, service } from '../../support/source-trees.js';

const TREE = {
  'kustomization.yaml': 'resources:\n- api.yaml\n- web.yaml\n- other.yaml\n',
  'api.yaml': service('api', { owner: 'old' }),
  'web.yaml': service('web', { owner: 'old' }),
  'other.yaml': service('other'),
};
const EDIT = ['--in-place', ...HANDOVER.split(' ')];

/** A build that runs `inTrial` when it finds the edited files. */
const buildWith = (inTrial) => [
  '--build',
  `if grep -q 'owner: new' web.yaml; then ${inTrial}; fi; kubectl kustomize .`,
];

test('a build that fails changes no file of the other builds', async ({ local }) => {
  const repository = repositoryIn(local, { ...TREE, 'broken/kustomization.yaml': 'resources:\n- missing.yaml\n' });
  const { code, stderr } = await repository.run(['-k', '.', '-k', 'broken', ...EDIT]);
  expect([code, repository.changedFiles(), repository.temporaryFiles()]).toEqual([1, {}, []]);
  expect(stderr).toContain('missing.yaml');
});

test('an object that fails in the rules changes no file', async ({ local }) => {
  const repository = repositoryIn(local, { ...TREE, 'web.yaml': service('web', { owner: 'old', team: 'taken' }) });
  const { code, stderr } = await repository.run('-k . --in-place --rename owner=team');
  expect([code, repository.changedFiles()]).toEqual([1, {}]);
  expect(stderr).toContain('no file is changed, because the run has an error');
});

test.for(['SIGINT', 'SIGTERM', 'SIGHUP'])(
  '%s in a trial build changes no file, and removes the copy',
  async (signal, { local }) => {
    const repository = repositoryIn(local, TREE);
    const { child, done } = repository.launch([...buildWith(`touch ${local.path('started')}; sleep 60`), ...EDIT]);
    await vi.waitUntil(() => existsSync(local.path('started')), { timeout: 30_000 });
    expect(repository.temporaryFiles()).toHaveLength(1);
    child.kill(signal);
    expect((await done).code).not.toBe(0);
    expect([repository.changedFiles(), repository.temporaryFiles()]).toEqual([{}, []]);
  },
);

test.for(['web.yaml', 'other.yaml'])('no file is written if %s changes meanwhile', async (name, { local }) => {
  const repository = repositoryIn(local, TREE);
  local.env.WORK_TREE = repository.cwd;
  const { code, stderr } = await repository.run([...buildWith(`echo '# new' >> "$WORK_TREE/${name}"`), ...EDIT]);
  expect([code, repository.changedFiles()]).toEqual([1, { [name]: `${TREE[name]}# new\n` }]);
  expect(stderr).toContain(`${name} changed during the run`);
});

test('no file is written if one of them is locked', async ({ local }) => {
  const repository = repositoryIn(local, { ...TREE, '.web.yaml.draft': '' });
  const { code, stderr } = await repository.run(['-k', '.', ...EDIT]);
  expect([code, repository.changedFiles()]).toEqual([1, {}]);
  expect(stderr).toMatch(/cannot write web.yaml .*so no file was changed/);
});

test('a SOPS file fails the run, and no other file is changed', async ({ local, skip }) => {
  useOracles(local, skip, 'go-sops', 'age');
  local.write('plain.yaml', `${service('web', { owner: 'old' }).replace('Service', 'Secret')}stringData:\n  a: b\n`);
  const { stdout } = await local.shell(
    'age-keygen -o key && sops --encrypted-regex "^stringData$" --age $(age-keygen -y key) -e plain.yaml',
  );
  const repository = repositoryIn(local, { ...TREE, 'web.yaml': stdout });
  const { code, stderr } = await repository.run(['-k', '.', ...EDIT]);
  expect([code, repository.changedFiles()]).toEqual([1, {}]);
  expect(stderr).toMatch(/SOPS would no longer decrypt web.yaml.*sops edit web.yaml/s);
});

test('a dry run shows the changes and the diff, with no Secret data', async ({ local }) => {
  const annotations = { owner: 'old', 'kubectl.kubernetes.io/last-applied-configuration': 'hunter2' };
  const repository = repositoryIn(local, {
    'kustomization.yaml':
      'resources: [a.json, b.yaml]\nsecretGenerator:\n- name: c\n  options:\n    annotations:\n      owner: old\n  literals:\n  - password=hunter2',
    'a.json': JSON.stringify({
      apiVersion: 'v1',
      kind: 'Secret',
      stringData: { a: 'hunter2' },
      metadata: { name: 'a', annotations: { owner: 'old' } },
    }),
    'b.yaml': service('b', annotations).replace('Service', 'Secret'),
  });
  const { code, stdout, stderr } = await repository.run([
    '-k',
    '.',
    ...EDIT,
    '--remove',
    Object.keys(annotations)[1],
    '--dry-run',
  ]);
  expect([code, repository.changedFiles(), repository.temporaryFiles()], stderr).toEqual([0, {}, []]);
  expect(stdout).toContain('+++ kustomization.yaml\n@@ -6,1 +6,1 @@\n-      owner: old\n+      owner: new\n');
  expect(stdout).toContain('-…owner":"old"}}}\n+…owner":"new"}}}\n');
  expect(stdout + stderr).not.toContain('hunter2');
});

test.for([
  ['y', ['api.yaml', 'web.yaml']],
  ['n', []],
])('-i shows the diff, and takes the answer %s', async ([answer, changed], { local }) => {
  const repository = repositoryIn(local, TREE);
  const { child, output, done } = local.terminal(
    `sh -c 'cd repository && kubectl annotate-where -k . -i ${EDIT.join(' ')}'`,
  );
  await vi.waitUntil(() => output.stdout.includes('[y/N]'), { timeout: 30_000 });
  expect(output.stdout).toMatch(/\+\+\+ web.yaml.*Change 2 objects in 2 files\?/s);
  expect(repository.temporaryFiles()).toEqual([]);
  child.stdin.write(`${answer}\n`);
  await done;
  expect(Object.keys(repository.changedFiles()).sort()).toEqual(changed);
});
