import { expect } from 'vitest';
import { test } from '../../support/fixtures.js';

// The last line of a completion is a directive for the shell: ":0" completes file names, ":4" does not,
// and ":6" also adds no space after the word.

/** Completion reads only the first 500 objects, and other tests make more Namespaces than that. This one is listed before theirs. */
async function createFirstNamespace(cluster) {
  const name = `a${cluster.namespace}`;
  await cluster.api('POST', '/api/v1/namespaces', { metadata: { name, annotations: { [name]: '1' } } });
  return name;
}

test('kubectl completes flags, flag values, resource types, object names and annotations', async ({ cluster }) => {
  await cluster.seed({ alpha: { owner: 'team-one', note: '$(date)' }, beta: { owner: 'team-two' } });
  const complete = async (line) =>
    (await cluster.exec(['kubectl', '__complete', 'annotate-where', ...line.split(' ')])).stdout
      .trimEnd()
      .split('\n')
      .map((candidate) => candidate.split('\t')[0]);

  expect(await complete('cm --dry')).toEqual(['--dry-run', ':4']);
  expect(await complete('cm --dry-run=s')).toEqual(['server', ':4']);
  expect(await complete('cm -o js')).toEqual(['json', 'jsonl', 'jsonpath', ':4']);
  expect(await complete('cm -o jsonp')).toEqual(['jsonpath=', ':6']);
  expect(await complete('--context ')).toEqual(['local', ':4']);
  expect(await complete('svc,configm')).toEqual(['svc,configmaps', ':4']);
  expect(await complete('cm al')).toEqual(['alpha', ':4']);
  const namespace = await createFirstNamespace(cluster);
  expect(await complete(`cm -n ${namespace}`)).toEqual([namespace, ':4']);
  expect(await complete('cm --match o')).toEqual(['owner', ':6']);
  expect(await complete('cm --match owner=')).toEqual(['owner=team-one', 'owner=team-two', ':4']);
  expect(await complete('cm --match note=')).toEqual([':4']);
  expect(await complete('cm -n default --match o')).toEqual([':6']);
  expect(await complete('--apply-plan ')).toEqual([':0']);
});

test('completion offers comma-separated lists, keys of the Namespace, file paths and run ids', async ({ cluster }) => {
  await cluster.seed({ alpha: { owner: 'a', slack: 'b' } });
  const namespace = await createFirstNamespace(cluster);
  cluster.write('lists/teams.txt', 'a');
  const complete = async (...words) =>
    (await cluster.exec(['kubectl_complete-annotate_where', 'cm', ...words])).stdout.match(/^[^\t\n]+/gm);

  expect(await complete('--show', 'owner,')).toEqual(['owner,slack', ':4']);
  expect(await complete('--count-by=slack,o')).toEqual(['slack,owner', ':4']);
  expect(await complete('--inherit', namespace.slice(0, -1))).toEqual([namespace, ':4']);
  expect(await complete('--set-from', 'o')).toEqual(['owner', ':6']);
  expect(await complete('--table', '')).toEqual([':0']);
  expect(await complete('--rules', '')).toEqual([':0']);
  expect(await complete('--match', 'owner in @li')).toEqual(['owner in @lists/', ':6']);
  expect(await complete('--match', 'owner notin @lists/')).toEqual(['owner notin @lists/teams.txt', ':4']);
  expect(await complete('--match', 'owner in @missing/')).toEqual([':4']);
  expect(await complete('--contexts', 'prod,l')).toEqual(['prod,local', ':4']);
  expect(await complete('-o', 'cs')).toEqual(['csv', ':4']);

  await cluster.run('cm --match owner=a --set owner=b');
  const [last, id] = await complete('--undo', '');
  expect([last, (await cluster.run(['--undo', id])).code]).toEqual(['last', 0]);
  expect(await cluster.owners()).toEqual({ alpha: 'a' });
});

test('completion prints no error if the cluster does not answer, or if there is no kubeconfig', async ({
  cluster,
  local,
}) => {
  const proxy = await cluster.proxy((request) => request.hang());
  for (const sandbox of [cluster, local]) {
    expect(await sandbox.exec(['kubectl_complete-annotate_where', 'cm', '--match', ''])).toEqual({
      code: 0,
      stdout: ':4\n',
      stderr: '',
    });
  }
  expect(proxy.faults()).not.toEqual([]);
});
