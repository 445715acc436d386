import { expect, vi } from 'vitest';
import { HANDOVER, uniqueName } from '../../support/fixtures.js';
import { test } from '../../support/fleet.js';

/** Creates a namespace for each name, with a ConfigMap of that name. `key` is a label that no other test uses. */
async function seedTeams(cluster, teamsByName, key = uniqueName()) {
  const namespaceOf = (name) => `${key}-${name}`;
  for (const [name, team] of Object.entries(teamsByName)) {
    await cluster.api('POST', '/api/v1/namespaces', { metadata: { name: namespaceOf(name), labels: { [key]: team } } });
    await cluster.api('POST', `/api/v1/namespaces/${namespaceOf(name)}/configmaps`, {
      metadata: { name, annotations: { owner: 'old' } },
    });
  }
  const relabel = (name, team) =>
    cluster.api('PATCH', `/api/v1/namespaces/${namespaceOf(name)}`, { metadata: { labels: { [key]: team } } });
  return { key, namespaceOf, relabel, pay: `--namespace-selector ${key}=pay` };
}

const TEAMS = { a: 'pay', b: 'pay', c: 'tax' };
const outcome = ({ code, results }) => [code, results];
const handOver = { types: 'cm', match: 'owner=old', set: 'owner=new' };

test('it edits in the namespaces that match, and leaves out cluster-scoped types', async ({ cluster }) => {
  const { pay } = await seedTeams(cluster, TEAMS);
  const run = await cluster.records(`cm,ns ${pay} ${HANDOVER}`);
  expect(outcome(run), run.stderr).toEqual([0, { a: 'changed', b: 'changed' }]);
  expect(run.stderr).toMatch(/namespaces.*\[cluster-scoped-left-out\]/);
  expect((await cluster.run(`cm a ${pay}`)).stderr).toContain('cannot be found by name across namespaces');
});

test.for([
  [2, 3],
  [12, 2],
])('%i namespaces take %i requests', async ([count, requestCount], { cluster }) => {
  const teams = Object.fromEntries(Array.from({ length: count }, (_, index) => [`n${index}`, 'pay']));
  const { pay } = await seedTeams(cluster, { ...teams, other: 'tax' });
  const { requests } = await cluster.proxy();
  const run = await cluster.records(`cm ${pay} --match owner`);
  expect(Object.keys(run.results).sort()).toEqual(Object.keys(teams).sort());
  // Other tests fill the cluster, so a list of all namespaces may have further pages.
  const firstPages = requests.filter(
    ({ url }) => url.pathname.startsWith('/api/v1/') && !url.searchParams.has('continue'),
  );
  expect(firstPages).toHaveLength(requestCount);
});

test('each context has its own labels, and a check fails only if no context has a namespace', async ({ fleet }) => {
  const { key, pay } = await seedTeams(fleet.east, { a: 'pay', b: 'tax' });
  await seedTeams(fleet.west, { a: 'tax' }, key);
  const run = await fleet.records(`cm --contexts east,west ${pay} ${HANDOVER}`);
  expect(run.records.map(({ context, name }) => `${context} ${name}`)).toEqual(['east a']);
  expect(run.stderr).toMatch(/context west: .*\[no-namespace-selected\]/);
  expect((await fleet.run(`cm --contexts east,west ${pay} ${HANDOVER} --check`)).code).toBe(0);
  expect((await fleet.run(`cm --contexts west ${pay} ${HANDOVER} --check`)).code).toBe(1);
});

test('without permission to list namespaces, no rule writes, unless -n names one', async ({ cluster }) => {
  const { key, namespaceOf } = await seedTeams(cluster, TEAMS);
  await cluster.kubectl(`create clusterrole ${key} --verb=get,patch --resource=namespaces,configmaps`);
  await cluster.kubectl(`create clusterrole ${key}-list --verb=list --resource=configmaps`);
  for (const role of [key, `${key}-list`])
    await cluster.kubectl(`create clusterrolebinding ${role} --clusterrole=${role} --user=${key}`);
  await vi.waitFor(() => cluster.kubectl(`auth can-i list configmaps -A --as ${key}`), 30_000);
  await cluster.seed({ own: { owner: 'old' } });
  cluster.write('rules.json', { rules: [{ ...handOver, 'namespace-selector': `${key}=pay` }, handOver] });

  const refused = await cluster.records(`--rules rules.json --as ${key}`);
  expect(outcome(refused)).toEqual([1, {}]);
  expect(refused.stderr).toContain('cannot read the labels of namespaces');
  const named = await cluster.records(`--rules rules.json --as ${key} -n ${namespaceOf('a')}`);
  expect(outcome(named), named.stderr).toEqual([0, { a: 'changed' }]);
});

test('-f names live objects, which are evaluated by their live Namespaces', async ({ cluster }) => {
  const { pay, namespaceOf } = await seedTeams(cluster, TEAMS);
  const items = ['a', 'c'].map((name) => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name, namespace: namespaceOf(name) },
  }));
  items.push({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespaceOf('a') } });
  cluster.write('list.json', { apiVersion: 'v1', kind: 'List', items });
  expect(outcome(await cluster.records(`-f list.json ${pay} --set x=y`))).toEqual([0, { a: 'changed' }]);
});

test('a plan skips a namespace that has lost the label, and an undo does not', async ({ cluster }) => {
  const { pay, relabel } = await seedTeams(cluster, TEAMS);
  await cluster.run(`cm ${pay} ${HANDOVER} --save-plan plan`);
  expect(JSON.parse(cluster.read('plan').split('\n')[0]).version).toBe(3);
  await relabel('b', null);
  expect(outcome(await cluster.records('--apply-plan plan'))).toEqual([0, { a: 'changed', b: 'skipped' }]);
  await relabel('a', null);
  expect(outcome(await cluster.records('--undo last --journal undo'))).toEqual([0, { a: 'changed' }]);
  expect(JSON.parse(cluster.read('undo').split('\n')[0]).version).toBe(1);
});

test('a plan fails an object whose Namespace cannot be read', async ({ cluster }) => {
  const { pay, namespaceOf } = await seedTeams(cluster, TEAMS);
  const proxied = { isDown: false };
  await cluster.proxy((request) => proxied.isDown && request.name === namespaceOf('b') && request.refuse(400));
  await cluster.run(`cm ${pay} ${HANDOVER} --save-plan plan`);
  proxied.isDown = true;
  expect(outcome(await cluster.records('--apply-plan plan'))).toEqual([1, { a: 'changed', b: 'failed' }]);
});

test('it takes a part of a plan or of an undo', async ({ cluster }) => {
  const { key, pay } = await seedTeams(cluster, TEAMS);
  await cluster.run(`cm --namespace-selector ${key} ${HANDOVER} --save-plan plan`);
  expect((await cluster.records(`--apply-plan plan ${pay}`)).results).toEqual({ a: 'changed', b: 'changed' });
  await cluster.run('--apply-plan plan');
  const none = await cluster.records(`--undo last ${pay}`);
  expect([none.results, none.stderr]).toEqual([{}, expect.stringContaining('[no-namespace-selected]')]);
  expect((await cluster.records(`--undo last --namespace-selector ${key}=tax`)).results).toEqual({ c: 'changed' });
});

test.for(['before', 'after'])('a plan knows the label that it sets %s it is applied', async (when, { cluster }) => {
  const { key, namespaceOf } = await seedTeams(cluster, { a: 'pay', c: 'tax' });
  const inTeam = (team, set) => ({ types: 'cm', 'namespace-selector': `${key}=${team}`, match: 'owner', set });
  const relabel = { types: 'ns', selector: `${key}=tax`, 'set-label': `${key}=pay`, overwrite: true };
  cluster.write('rules.json', { rules: [inTeam('tax', 'was=tax'), relabel, inTeam('pay', 'is=pay')] });
  await cluster.run('--rules rules.json --save-plan plan');
  if (when === 'after') await cluster.run('--apply-plan plan ns');
  const run = await cluster.records('--apply-plan plan');
  expect(run.results, run.stderr).toMatchObject({ a: 'changed', c: 'changed' });
  expect(await cluster.annotations(`cm -n ${namespaceOf('c')}`)).toEqual({
    c: { owner: 'old', was: 'tax', is: 'pay' },
  });
});

test('completion offers the labels of Namespaces', async ({ cluster }) => {
  // Completion reads only the first 500 Namespaces. These names are listed before those of other tests.
  const key = `a${cluster.namespace}`;
  for (const team of ['pay', 'tax']) {
    await cluster.api('POST', '/api/v1/namespaces', { metadata: { name: `${key}-${team}`, labels: { [key]: team } } });
  }
  const { stdout } = await cluster.exec(`kubectl __complete annotate-where cm --namespace-selector ${key}=`);
  expect(stdout).toContain(`${key}=pay\n${key}=tax\n`);
});

test('the output names the namespace, even if only one matches', async ({ cluster }) => {
  const { pay, namespaceOf } = await seedTeams(cluster, { a: 'pay' });
  expect((await cluster.run(`cm ${pay} ${HANDOVER}`)).stdout).toContain(`(namespace ${namespaceOf('a')})`);
});
