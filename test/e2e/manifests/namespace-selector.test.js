import { describe, expect } from 'vitest';
import { HANDOVER, test } from '../../support/fixtures.js';
import { configMap } from '../../support/objects.js';

const namespace = (name, labels) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } });
const owned = (name, inNamespace) => configMap(name, { owner: 'old' }, { namespace: inNamespace });
const OBJECTS = [owned('a', 'pay'), owned('b', 'tax'), namespace('pay', { team: 'pay' }), namespace('tax')];
const PAY = '--namespace-selector team=pay';

function writeObjects(local, objects) {
  local.write('app/objects.yaml', objects.map((object) => `${JSON.stringify(object)}\n`).join('---\n'));
  local.write('app/kustomization.yaml', 'resources: [objects.yaml]\n');
}

describe.for(['-f app/objects.yaml', '-k app'])('%s', (input) => {
  test.for(['', '--nested'])('the Namespace manifests decide what is edited %s', async (flag, { local }) => {
    writeObjects(local, OBJECTS);
    const run = await local.records(`${input} --in-place ${PAY} ${HANDOVER} ${flag}`);
    expect([run.code, run.results], run.stderr).toEqual([0, { a: 'changed' }]);
    expect(run.stderr).not.toContain('Warning');
    expect((await local.records(`${input} --local --match owner=old`)).results).toEqual({ b: 'matched' });
  });

  test('a Namespace has the label that the server adds, and is itself left out', async ({ local }) => {
    writeObjects(local, OBJECTS);
    const run = await local.records(`${input} --local cm,ns --namespace-selector kubernetes.io/metadata.name=tax`);
    expect(run.results).toEqual({ b: 'matched' });
    expect(run.stderr).toContain('[cluster-scoped-left-out]');
  });

  test.for([undefined, 'elsewhere'])('an object in the namespace %s is reported', async (name, { local }) => {
    writeObjects(local, [...OBJECTS, owned('c', name), configMap('unowned')]);
    const command = `${input} --local --namespace-selector team!=pay --match owner`;
    const run = await local.records(command);
    expect([run.code, run.results]).toEqual([0, { b: 'matched' }]);
    expect(run.stderr).toMatch(/Warning: 1 object: .*\[namespace-labels-unknown\]/);
    expect((await local.run(`${command}=none --check`)).code).toBe(0);
    expect((await local.run(`${command} --check`)).code).toBe(1);
  });

  test('a selector that matches no Namespace fails a check', async ({ local }) => {
    writeObjects(local, OBJECTS);
    const command = `${input} --local --namespace-selector team=typo`;
    expect(await local.run(command)).toMatchObject({ code: 0, stderr: expect.stringContaining('team=typo') });
    expect((await local.run(`${command} --check`)).code).toBe(1);
  });

  test('a rule with a table sees the label that an earlier rule gave the Namespace', async ({ local }) => {
    writeObjects(local, OBJECTS);
    local.write('rows.csv', 'name,set seen\na,yes\nb,yes\n');
    const rules = [
      { types: 'ns', selector: '!team', 'set-label': 'team=tax' },
      { 'namespace-selector': 'team=tax', table: 'rows.csv' },
    ];
    local.write('rules.json', { rules });
    const run = await local.records(`${input} --in-place --rules rules.json`);
    expect(run.results, run.stderr).toEqual({ tax: 'changed', b: 'changed' });
  });
});

test('manifests of one Namespace that disagree are an error', async ({ local }) => {
  writeObjects(local, [...OBJECTS, namespace('pay', { team: 'other' })]);
  const run = await local.records(`-f app/objects.yaml --in-place ${PAY} ${HANDOVER}`);
  expect([run.code, run.results]).toEqual([1, {}]);
  expect(run.stderr).toContain('disagree');
});

test.for([
  [{ tier: 'gold' }, 0],
  [{ team: null }, 1],
])('a patch of the Namespace with the labels %j exits %i', async ([labels, code], { local }) => {
  writeObjects(local, OBJECTS);
  local.write('app/patch.yaml', namespace('pay', labels));
  local.write('app/kustomization.yaml', 'resources: [objects.yaml]\npatches: [{path: patch.yaml}]\n');
  const run = await local.records(`-f app --local ${PAY} --match owner`);
  expect([run.code, run.results], run.stderr).toEqual([code, code === 0 ? { a: 'matched' } : {}]);
});

test.for(['', ' ', 'team=', 'team!=', 'team in (a,)', '=pay', 'team=pay,', '!', 'team=$TEAM'])(
  'the selector "%s" exits 2',
  async (selector, { local }) => {
    writeObjects(local, OBJECTS);
    const run = await local.run(['-f', 'app', '--local', '--namespace-selector', selector]);
    expect([run.code, run.stderr]).toEqual([2, expect.stringMatching(/--namespace-selector (has|")/)]);
  },
);

test.for([
  [`cm ${PAY} -n pay`, '--namespace-selector cannot go with --namespace'],
  [`cm ${PAY} --set a=b`, 'add --all'],
])('%s exits 2', async ([args, message], { local }) => {
  expect(await local.run(args)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});
