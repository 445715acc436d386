import { expect } from 'vitest';
import { LAST_APPLIED } from '../../../src/model/keys.ts';
import { test } from '../../support/fixtures.js';
import { configMap, workload } from '../../support/objects.js';

const logs = (service) => JSON.stringify([{ service }]);
const A = { allow: '10.0.0.0/8, 192.0.2.1', 'dd.io/web.logs': logs('shop'), 'dd.io/proxy.logs': logs('edge') };
const B = { allow: '192.0.2.10', 'dd.io/web.logs': logs('edge'), 'dd.io/web.checks': 'text' };
const CONDITIONS = [
  'allow has 192.0.2.1',
  'dd.io/*.logs:[0].service=shop',
  'dd.io/* except (*/web.*)',
  'dd.io/p*.logs',
];

const cellsOf = ({ stdout }) =>
  stdout
    .trimEnd()
    .split('\n')
    .map((line) => line.split(/ {3,}/));
const headerOf = (cluster, file) => JSON.parse(cluster.read(file).split('\n')[0]);

test.for(CONDITIONS)('%s selects the same in a cluster, in a file and in a build', async (match, { cluster }) => {
  const objects = [workload('Deployment', 'a', { annotations: A, template: A })];
  objects.push(workload('Deployment', 'b', { annotations: B, template: B }));
  await cluster.create(...objects);
  cluster.write('app/objects.yaml', objects.map((object) => JSON.stringify(object)).join('\n---\n'));
  cluster.write('app/kustomization.yaml', 'resources: [objects.yaml]\n');
  for (const source of ['deploy', 'deploy --pod-template', 'deploy --nested', '-f app --local', '-k app --local']) {
    const { results } = await cluster.records([...source.split(' '), '--match', match]);
    expect(results, source).toEqual({ a: 'matched' });
  }
});

test.for(CONDITIONS)('a plan with %s has version 3, and checks the condition again', async (match, { cluster }) => {
  await cluster.seed({ a: A, b: B, c: A });
  await cluster.run(['cm', '--match', match, '--set', 'seen=yes', '--save-plan', 'plan']);
  expect(headerOf(cluster, 'plan').version).toBe(3);
  await cluster.meddle('c', { annotations: { ...B, 'dd.io/proxy.logs': null } });
  expect((await cluster.records('--apply-plan plan')).results).toEqual({ a: 'changed', c: 'skipped' });
});

test('a pattern in an edit needs no new version, and --was reads the members that it removed', async ({ cluster }) => {
  await cluster.seed({ a: A, b: B });
  await cluster.run('cm --match dd.io/* --remove dd.io/*.logs --save-plan plan');
  expect(headerOf(cluster, 'plan').version).toBe(1);
  await cluster.run('--apply-plan plan');
  const undo = await cluster.records(['--undo', cluster.journals()[0], '--was', 'dd.io/*.logs:[0].service=shop']);
  expect(undo.results).toEqual({ a: 'changed' });
  expect(await cluster.annotations()).toEqual({ a: A, b: { allow: B.allow, 'dd.io/web.checks': 'text' } });
});

test('a table chooses its row by a member', async ({ cluster }) => {
  await cluster.seed({ a: A, b: B, c: { 'dd.io/web.logs': 'text' } });
  cluster.write('t.csv', 'match dd.io/web.logs:[0].service,owner\nshop,sales\nedge,net\n<none>,nobody\n');
  expect((await cluster.run('cm --table t.csv')).code).toBe(0);
  expect(await cluster.owners()).toEqual({ a: 'sales', b: 'net', c: 'nobody' });

  cluster.write('t.csv', 'name,label dd.io/web.logs:[0].service\na,b\n');
  expect(await cluster.run('cm --table t.csv')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('JSON path'),
  });
});

test('--show and --count-by take members and all keys', async ({ cluster }) => {
  await cluster.create(configMap('a', { ...A, [LAST_APPLIED]: '{}' }), configMap('b', B));
  expect(cellsOf(await cluster.run('cm --count-by * --no-headers'))).toEqual([
    ['allow', '2'],
    ['dd.io/web.logs', '2'],
    ['dd.io/proxy.logs', '1'],
    ['dd.io/web.checks', '1'],
  ]);
  expect(cellsOf(await cluster.run('cm --count-by dd.io/*.logs:[0].service --no-headers'))).toEqual([
    ['edge', '2'],
    ['shop', '1'],
  ]);
  expect(cellsOf(await cluster.run('cm b --show .kind,*,*.logs:[0].service'))).toEqual([
    ['NAME', '.KIND', 'ALLOW', 'DD.IO/WEB.CHECKS', 'DD.IO/WEB.LOGS', 'DD.IO/WEB.LOGS:[0].SERVICE'],
    ['b', 'ConfigMap', B.allow, 'text', logs('edge'), 'edge'],
  ]);
  for (const format of ['csv', 'sheet']) {
    cluster.write('t.csv', (await cluster.run(`cm --show allow,*.logs:[0].service -o ${format}`)).stdout);
    expect((await cluster.records('--table t.csv')).results).toEqual({ a: 'unchanged', b: 'unchanged' });
  }
});

test("no path prints or tests a Secret's data", async ({ cluster }) => {
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'db' }, stringData: { password: 'hunter2' } };
  cluster.write('secret.json', JSON.stringify(secret));
  await cluster.kubectl('apply -f secret.json');
  const path = `${LAST_APPLIED}:.stringData.password`;
  cluster.write('t.csv', `match ${path},owner\nhunter2,a\n`);
  for (const flag of ['--show', '--count-by']) {
    expect((await cluster.run(`secret ${flag} ${path}`)).stdout).toContain('<redacted>');
  }
  for (const selection of [`--match ${path}=hunter2`, `--match ${path}`, '--table t.csv']) {
    expect((await cluster.records(`secret ${selection}`)).results).toEqual({});
  }
});

test('a misspelled pattern gets a suggestion', async ({ cluster }) => {
  await cluster.seed({ a: A });
  for (const pattern of ['dd.io/*.lgos', 'ddd.io/*.logs']) {
    expect((await cluster.run(`cm --match ${pattern}`)).stderr).toContain('Did you mean dd.io/*.logs?');
  }
});
