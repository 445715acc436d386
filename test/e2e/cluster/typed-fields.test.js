import { expect } from 'vitest';
import { test } from '../../support/fixtures.js';
import { defineWidgets, service, workload } from '../../support/objects.js';

const specOf = async (cluster, resource) => (await cluster.get(resource)).spec;
const versionOf = (cluster, file) => JSON.parse(cluster.read(file).split('\n')[0]).version;
const setField = (resource, field, ...args) => [...resource.split(' '), '--set-field', field, ...args];
async function succeed(cluster, args) {
  const result = await cluster.run(args);
  expect(result.code, result.stderr).toBe(0);
  return result;
}

test.concurrent.for([
  ['.spec.replicas:=0', { replicas: 0 }],
  ['.spec.replicas:=null', { replicas: 1 }],
  ['.spec.paused:=false', { paused: undefined }],
  ['.spec.strategy:={"type":"Recreate"}', { strategy: { type: 'Recreate' } }],
  [
    '.spec.strategy:={"rollingUpdate":{"maxSurge":4}}',
    { strategy: { type: 'RollingUpdate', rollingUpdate: { maxSurge: 4, maxUnavailable: '25%' } } },
  ],
  [
    '.spec.strategy.rollingUpdate.maxSurge:=null',
    { strategy: { type: 'RollingUpdate', rollingUpdate: { maxSurge: '25%', maxUnavailable: 3 } } },
  ],
  ['.spec.template.spec.tolerations:=[{"operator":"Exists"}]', { template: expect.anything() }],
  // The server gives every pod template an empty securityContext.
  ['.spec.template.spec.securityContext.seccompProfile:={"type":"RuntimeDefault"}', { template: expect.anything() }],
  ['.spec.template.spec.serviceAccountName:=null', { template: expect.anything() }],
])('a plan with %s can be applied twice, and undo restores the spec exactly', async ([field, edited], { cluster }) => {
  const strategy = { rollingUpdate: { maxSurge: 2, maxUnavailable: 3 } };
  const deployment = workload('Deployment', 'web', { spec: { replicas: 3, paused: true, strategy } });
  deployment.spec.template.spec.serviceAccountName = 'web';
  await cluster.create(deployment);
  const before = await specOf(cluster, 'deploy web');

  await succeed(cluster, setField('deploy web', field, '--overwrite', '--save-plan', 'plan'));
  await succeed(cluster, '--apply-plan plan --journal edit');
  const after = await specOf(cluster, 'deploy web');
  expect(after).toEqual({ ...before, ...edited });
  expect(after).not.toEqual(before);
  await succeed(cluster, '--apply-plan plan');
  await succeed(cluster, setField('deploy web', field, '--overwrite'));
  await succeed(cluster, '--undo edit --journal undo');
  expect(await specOf(cluster, 'deploy web')).toEqual(before);
  await succeed(cluster, '--undo undo');
  expect(await specOf(cluster, 'deploy web')).toEqual(after);
});

test.concurrent('a default that takes the place of a removed field is recorded and named', async ({ cluster }) => {
  await cluster.create(workload('Deployment', 'web', { spec: { replicas: 3 } }));
  const { records, stderr } = await cluster.records('deploy web --set-field .spec.replicas:=null');
  expect(records[0].changes).toEqual([
    { field: 'spec', key: 'replicas', from: '3', to: '1', fromType: 'number', toType: 'number' },
  ]);
  expect(stderr).toContain('the server also changes .spec.replicas');
});

test.concurrent('large numbers keep every digit, and a change of the type alone is drift', async ({ cluster }) => {
  const { type, widget } = await defineWidgets(cluster, {
    type: 'object',
    'x-kubernetes-preserve-unknown-fields': true,
  });
  await cluster.create(widget('a', {}, { withNull: { a: null } }));
  const patch = (size) => cluster.kubectl(['patch', type, 'a', '--type=merge', `-p={"spec":{"size":${size}}}`]);
  const size = () => cluster.kubectl(['get', type, 'a', '-o=jsonpath={.spec.size}']);
  await patch('9007199254740993');
  await succeed(cluster, `${type} a --set-field .spec.size:=9007199254740995 --overwrite --journal edit`);
  expect([await size(), versionOf(cluster, 'edit')]).toEqual(['9007199254740995', 3]);

  await patch('"9007199254740995"');
  expect((await cluster.run('--undo edit')).stderr).toContain(
    'it is "9007199254740995", and was recorded as the number 9007199254740995',
  );
  const { stdout } = await succeed(cluster, `${type} a --set-field .spec.size:=9007199254740995 --overwrite --dry-run`);
  expect(stdout).toContain('- .spec.size: "9007199254740995"\n  + .spec.size: 9007199254740995');
  await patch('9007199254740993');
  await succeed(cluster, `${type} a --set-field .spec.size:=null`);
  await succeed(cluster, '--undo last');
  expect(await size()).toBe('9007199254740993');
  expect((await cluster.run(`${type} a --set-field .spec.withNull:=null`)).stderr).toContain('contains a null');
});

test.concurrent.for([
  ['.spec.replicas:=true', '.spec.replicas has the type integer, so it cannot be true'],
  ['.spec.replicas:=1.5', 'so it cannot be 1.5'],
  ['.spec.replicas:=3000000000', 'has the type int32'],
  ['.spec.replicas:="2"', 'has the type integer, not string'],
  ['.spec.paused=true', 'use :='],
  ['.spec.strategy:={"typ":"Recreate"}', 'no field .spec.strategy.typ. Did you mean type?'],
  ['.spec.template.spec.tolerations:=[{"key":1}]', '.spec.template.spec.tolerations[0].key has the type string'],
  ['.spec.template.spec.tolerations.key=a', 'kubectl set or kubectl patch'],
  ['.spec.selector:=null', 'requires .spec.selector'],
])('the preview fails %s', async ([field, message], { cluster }) => {
  await cluster.create(workload('Deployment', 'web'));
  const { code, stdout } = await cluster.run(setField('deploy web', field, '--overwrite', '--dry-run'));
  expect([code, stdout]).toEqual([1, expect.stringContaining(message)]);
});

test.concurrent('loadBalancerIP moves to an annotation and back, in files that need no version 3', async ({
  cluster,
}) => {
  const spec = { type: 'LoadBalancer', loadBalancerIP: '192.0.2.1', ports: [{ port: 80 }] };
  await cluster.create({ ...service('lb'), spec }, service('plain'));
  const before = await specOf(cluster, 'svc lb');
  const copy = ['--where', '@.spec.loadBalancerIP', '--set-from', 'metallb.io/loadBalancerIPs={.spec.loadBalancerIP}'];
  await succeed(cluster, setField('svc', '.spec.loadBalancerIP:=null', ...copy, '--save-plan', 'plan'));
  await succeed(cluster, '--apply-plan plan --journal edit');
  expect([await specOf(cluster, 'svc lb'), (await cluster.annotations('svc')).lb]).toEqual([
    { ...before, loadBalancerIP: undefined },
    { 'metallb.io/loadBalancerIPs': '192.0.2.1' },
  ]);
  expect([versionOf(cluster, 'plan'), versionOf(cluster, 'edit')]).toEqual([2, 2]);
  await succeed(cluster, '--undo last');
  expect(await specOf(cluster, 'svc lb')).toEqual(before);
});

test.concurrent('an applier that owns a part of a replaced map is named, and undo gives that part back', async ({
  cluster,
}) => {
  const spec = { strategy: { rollingUpdate: { maxSurge: 2 } } };
  cluster.write('web.json', JSON.stringify(workload('Deployment', 'web', { spec })));
  const apply = () => cluster.kubectl('apply --server-side --field-manager=deployer -f web.json');
  await apply();
  const { stderr } = await succeed(
    cluster,
    setField('deploy web', '.spec.strategy:={"type":"Recreate"}', '--overwrite'),
  );
  expect(stderr).toContain('deployer');
  await succeed(cluster, '--undo last');
  cluster.write('web.json', cluster.read('web.json').replace('"maxSurge":2', '"maxSurge":5'));
  await apply();
  expect((await specOf(cluster, 'deploy web')).strategy.rollingUpdate.maxSurge).toBe(5);
});
