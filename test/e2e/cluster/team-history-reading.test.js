import { expect } from 'vitest';
import { HANDOVER, uniqueName } from '../../support/fixtures.js';
import { linesOf, test } from '../../support/fleet.js';
import { otherMachine, ownersIn, seedFleet } from '../../support/other-machine.js';
import { historyIn, loseLocalState, useHistoryNamespace } from '../../support/team-history.js';

const OLD = { a: 'old', b: 'old' };
const NEW = { a: 'new', b: 'new' };

/** Edits an object in each cluster, with one history namespace in both. `other` calls them `one` and `two`. */
async function editBoth(fleet, extra = '', machineOptions = {}) {
  const namespace = uniqueName();
  const create = ({ api }) => api('POST', '/api/v1/namespaces', { metadata: { name: namespace } });
  await Promise.all([seedFleet(fleet), create(fleet.east), create(fleet.west)]);
  const flag = `--history-namespace ${namespace}`;
  const run = await fleet.run(`cm --contexts east,west ${HANDOVER} ${flag} ${extra}`);
  const output = run.stdout + run.stderr;
  const other = await otherMachine(fleet, { one: fleet.east, two: fleet.west }, machineOptions);
  const printed = (label) => output.match(new RegExp(`${label}: (.*)`))[1];
  return { namespace, flag, both: `${flag} --contexts one,two`, other, printed, id: output.match(/the run (\w+)/)[1] };
}

test('the parts of two clusters make one run, which another machine lists, inspects and undoes', async ({ fleet }) => {
  const { flag, both, other, id } = await editBoth(fleet);
  const listed = await other.records(`--history ${both}`);
  expect(listed).toMatchObject({ code: 0, stderr: '' });
  expect(listed.records).toMatchObject([{ id, contexts: ['one', 'two'], changed: 2, user: expect.any(String) }]);
  const requests = other.proxies.one.requests.map(({ name }) => name);
  expect(requests).toEqual(['secrets']);

  expect((await other.records(`--history cm b ${both}`)).records).toMatchObject([{ id }]);
  expect((await other.records(`--history svc ${both}`)).records).toEqual([]);
  expect(linesOf(await other.records(`--inspect ${id} ${both}`))).toEqual(['one a changed', 'two b changed']);
  const undo = await other.records(`--undo last ${both}`);
  expect([undo.code, linesOf(undo)]).toEqual([0, ['one a changed', 'two b changed']]);
  expect(await ownersIn(fleet)).toEqual(OLD);

  const atHome = await fleet.records(`--history ${flag} --contexts east,west`);
  expect(atHome.records).toMatchObject([{ contexts: ['east', 'west'] }, { id, changed: 2, undone: 2 }]);
});

test('the printed commands finish and undo the run on a machine with other context names', async ({ fleet }) => {
  const { flag, other, printed, id } = await editBoth(fleet, '--limit 1', { keepsAddresses: true });
  expect(await other.shell(printed('To finish'))).toMatchObject({ code: 0 });
  expect(await ownersIn(fleet)).toEqual(NEW);
  const listed = await fleet.records(`--history ${flag} --contexts east,west`);
  expect(listed.records).toMatchObject([{ id, changed: 2, contexts: ['east', 'west'] }]);
  // The first machine has only the first step in its state folder.
  expect(await fleet.shell(printed('To undo'))).toMatchObject({ code: 0 });
  expect(await ownersIn(fleet)).toEqual(OLD);
});

test('a run is not taken for a shorter one if a cluster was not named', async ({ fleet }) => {
  const { flag, other, id } = await editBoth(fleet);
  const listed = await other.records(`--history ${flag}`);
  expect(listed.records).toMatchObject([{ changed: 1, unreadContexts: ['west'] }]);
  expect(listed.stderr).toContain('parts were not read: west');
  for (const command of [`--undo ${id}`, '--undo last', `--inspect ${id}`, `--apply-plan ${id}`]) {
    expect(await other.run(`${command} ${flag}`)).toMatchObject({ code: 2, stderr: expect.stringContaining('west') });
  }
  expect(await other.run(`--undo ${id} ${flag} --contexts two`)).toMatchObject({ code: 0 });
  expect(await ownersIn(fleet)).toEqual({ a: 'new', b: 'old' });
});

test.for([
  ['deleted', 'delete secrets --all', /west.* was not found/],
  ['damaged', 'annotate secrets --all --overwrite kubectl-annotate-where/state=x', /is damaged/],
])('a part that is %s is reported, and nothing is undone', async ([, harm, message], { fleet }) => {
  const { namespace, flag, both, other, id } = await editBoth(fleet);
  await fleet.west.kubectl(`${harm} -n ${namespace}`);
  for (const run of [id, 'last']) {
    const undo = await other.run(`--undo ${run} ${both}`);
    expect([undo.code, undo.stderr]).toEqual([2, expect.stringMatching(message)]);
  }
  expect(await ownersIn(fleet)).toEqual(NEW);
  const sameKubeconfig = { env: { XDG_STATE_HOME: fleet.path('empty') } };
  expect((await fleet.run(`--history ${flag} --contexts east,west`, sameKubeconfig)).code).toBe(1);
});

test('a run that is killed before its parts name each other is finished in every cluster', async ({ fleet }) => {
  const clusters = [fleet.east, fleet.west];
  await seedFleet(fleet);
  const namespace = await useHistoryNamespace(fleet, clusters);
  let killed;
  const killAtFirstPatch = async (request) => {
    if (!request.isPatch || killed.child.signalCode) return request.send(await request.forward());
    killed.child.kill('SIGKILL');
    request.reset();
  };
  for (const cluster of clusters) await cluster.proxy(killAtFirstPatch);
  killed = fleet.launch(`cm --contexts east,west ${HANDOVER}`);
  await killed.done;
  loseLocalState(fleet);
  for (const cluster of clusters) await historyIn(cluster, namespace).shortenLeases();
  expect(await ownersIn(fleet)).toEqual(OLD);

  const [{ id }] = (await fleet.records('--history')).records;
  const { code, stderr } = await fleet.run(`--apply-plan ${id}`);
  expect([code, await ownersIn(fleet)], stderr).toEqual([0, NEW]);
});

test('a cluster that is down is named, and the others go on', async ({ fleet }) => {
  const { both, other, id } = await editBoth(fleet);
  other.proxies.two.close();
  const failure = { code: 1, stderr: expect.stringMatching(/cannot read the history in .*context "two"/) };
  expect(await other.records(`--history ${both}`)).toMatchObject({ ...failure, records: [{ id }] });
  expect(await other.records(`--inspect ${id} ${both}`)).toMatchObject({ ...failure, results: { a: 'changed' } });
  expect(await other.run(`--undo last ${both}`)).toMatchObject(failure);
  expect(await ownersIn(fleet)).toEqual({ a: 'old', b: 'new' });
});

test('a run of one cluster is undone elsewhere, but not over a later run that made the same change', async ({
  fleet,
}) => {
  await seedFleet(fleet);
  const env = { KUBECTL_ANNOTATE_WHERE_HISTORY_NAMESPACE: fleet.east.namespace };
  const other = await otherMachine(fleet, { one: fleet.east });
  await fleet.run('cm a --set local=only');
  await fleet.run(`cm ${HANDOVER}`, { env });
  const { records } = await fleet.records('--history', { env });
  expect(records).toHaveLength(2);
  await fleet.east.meddle('a', { annotations: { owner: 'old' } });
  await other.run(`cm ${HANDOVER}`, { env });

  const undo = await fleet.run(`--undo ${records[0].id}`, { env });
  expect(undo).toMatchObject({ code: 1, stderr: expect.stringContaining('the later run') });
  expect(await fleet.run('--undo last', { env })).toMatchObject({ code: 0 });
  expect(await ownersIn(fleet)).toEqual(OLD);
});

test('the printed command has what the variable and the current context would not tell another machine', async ({
  fleet,
}) => {
  await seedFleet(fleet);
  const env = { KUBECTL_ANNOTATE_WHERE_HISTORY_NAMESPACE: fleet.west.namespace };
  const { stdout, stderr } = await fleet.run(`cm --contexts west ${HANDOVER}`, { env });
  const [, command] = /To undo: (.*)/.exec(stdout + stderr);
  expect(await fleet.shell(command, { env: { XDG_STATE_HOME: fleet.path('empty') } })).toMatchObject({ code: 0 });
  expect(await ownersIn(fleet)).toEqual(OLD);
});

test('an undo is refused if another step of the run has ended since the run was read', async ({ fleet }) => {
  const { flag, both, other, id } = await editBoth(fleet, '--limit 1');
  let finished;
  await fleet.west.proxy(async (request) => {
    if (!request.isList || request.attempt > 1) return;
    const staleList = await request.forward();
    finished = await other.run(`--apply-plan ${id} ${both}`);
    request.send(staleList);
  });
  const undo = await fleet.run(`--undo ${id} ${flag} --contexts west`);
  expect(finished).toMatchObject({ code: 0 });
  expect(undo).toMatchObject({ code: 2, stderr: expect.stringContaining('is being finished') });
  expect(await ownersIn(fleet)).toEqual(NEW);
});

test('a part that two contexts have is listed once, and is not undone in either', async ({ fleet }) => {
  const { flag, id } = await editBoth(fleet);
  const other = await otherMachine(fleet, { one: fleet.east, copy: fleet.east, two: fleet.west });
  expect((await other.records(`--history ${flag} --contexts *`)).records).toMatchObject([{ id, changed: 2 }]);
  const undo = await other.run(`--undo ${id} ${flag} --contexts *`);
  expect(undo).toMatchObject({ code: 2, stderr: expect.stringContaining('one, copy') });
  expect(await ownersIn(fleet)).toEqual(NEW);
});

test('a machine whose connection has no context undoes a run that named its one context', async ({ fleet }) => {
  await seedFleet(fleet);
  const flag = `--history-namespace ${fleet.east.namespace}`;
  await fleet.run(`cm --contexts east ${HANDOVER} ${flag}`);
  const { server, ca, tokens } = fleet.east.plane;
  const undo = await fleet.run(
    `--undo last ${flag} --server ${server} --certificate-authority ${ca} --token ${tokens.admin}`,
    {
      env: { KUBECONFIG: fleet.path('none'), XDG_STATE_HOME: fleet.path('empty') },
    },
  );
  expect(undo).toMatchObject({ code: 0 });
  expect((await fleet.records(`--history ${flag}`)).records[1]).toMatchObject({ changed: 1, undone: 1 });
});
