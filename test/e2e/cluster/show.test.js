import { expect } from 'vitest';
import { LAST_APPLIED } from '../../../src/model/keys.ts';
import { test } from '../../support/fixtures.js';
import { workload } from '../../support/objects.js';

const cellsOf = ({ stdout }) =>
  stdout
    .trimEnd()
    .split('\n')
    .map((line) => line.split(/ {3,}/));

async function createDeployments(cluster) {
  await cluster.create(
    workload('Deployment', 'a', {
      annotations: { owner: 'x', 'p.io/one': '1', 'p.io/two': '2' },
      spec: { replicas: 3 },
    }),
    workload('Deployment', 'b', { annotations: { owner: 'x', 'p.io/one': '1' } }),
    workload('Deployment', 'c'),
  );
}

test('--show adds columns, but does not select objects or allow a key to be overwritten', async ({ cluster }) => {
  await createDeployments(cluster);
  expect(cellsOf(await cluster.run('deploy --show owner,p.io/* --show .spec.replicas'))).toEqual([
    ['NAME', 'OWNER', 'P.IO/ONE', 'P.IO/TWO', '.SPEC.REPLICAS'],
    ['a', 'x', '1', '2', '3'],
    ['b', 'x', '1', '<none>', '1'],
    ['c', '<none>', '<none>', '<none>', '1'],
  ]);
  const { records } = await cluster.records(
    'deploy a --show owner,.spec.replicas,.spec.template.spec.containers[0,0].name --set owner=y',
  );
  expect(records).toMatchObject([{ result: 'failed', annotations: {}, shown: { owner: 'x', '.spec.replicas': 3 } }]);
});

test('--show lists full objects only if a path is outside the metadata', async ({ cluster }) => {
  const proxy = await cluster.proxy();
  await cluster.run('deploy --show owner,.metadata.labels');
  await cluster.run('deploy --show .spec.replicas');
  expect(proxy.lists().map(({ headers }) => headers.accept.includes('Metadata'))).toEqual([true, false]);
});

test('--count-by takes keys and paths, and counts each key when it is given only a prefix', async ({ cluster }) => {
  await createDeployments(cluster);
  expect(cellsOf(await cluster.run('deploy --count-by owner,.metadata.namespace --no-headers'))).toEqual([
    ['x', cluster.namespace, '2'],
    ['<none>', cluster.namespace, '1'],
  ]);
  expect(cellsOf(await cluster.run('deploy --count-by p.io/*'))).toEqual([
    ['KEY', 'COUNT'],
    ['p.io/one', '2'],
    ['p.io/two', '1'],
  ]);
});

test("--show and --count-by never print a Secret's data, whatever the path", async ({ cluster }) => {
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 's' }, stringData: { password: 'hunter22' } };
  await cluster.kubectl('apply -f -', JSON.stringify(secret));
  cluster.write('s.json', secret);
  const encoded = Buffer.from('hunter22').toString('base64');
  const paths = [
    '.data',
    '.stringData',
    '.data.password',
    '.*',
    '..*',
    '.metadata',
    '.metadata.annotations',
    LAST_APPLIED,
  ].join();
  for (const source of ['secret', '-f s.json --local']) {
    for (const output of [
      `--show ${paths}`,
      `--show ${paths} -o csv`,
      `--show ${paths} -o jsonl`,
      `--count-by ${paths}`,
    ]) {
      const { code, stdout } = await cluster.run(`${source} ${output}`);
      expect([code, stdout]).toEqual([0, expect.stringContaining('<redacted>')]);
      expect(stdout).not.toMatch(new RegExp(`hunter22|${encoded}`));
    }
  }
  const guess = await cluster.records(['secret', '--show', `.data[?(@=='${encoded}')]`]);
  expect(guess.records[0].shown).toEqual({});
  const sheet = await cluster.run(`secret --show ${LAST_APPLIED} -o csv`);
  expect((await cluster.run(['--table', cluster.write('t.csv', sheet.stdout), '--check'])).code).toBe(0);
});

test.for(['owner,', '{.spec}', 'NAME:.metadata.name', '.spec[', 'a b'])(
  '--show %s is refused',
  async (list, { local }) => {
    expect((await local.run(['svc', '--show', list])).code).toBe(2);
  },
);
