import { expect } from 'vitest';
import { HANDOVER, many } from '../../support/fixtures.js';
import { linesOf, test } from '../../support/fleet.js';
import { otherMachine, ownersIn, seedFleet } from '../../support/other-machine.js';

const EDIT = `cm --contexts east,west ${HANDOVER}`;
const isReview = ({ name }) => name === 'selfsubjectreviews';

function promiseWithResolve() {
  let resolve;
  const promise = new Promise((done) => {
    resolve = done;
  });
  return { promise, resolve };
}

test('--history and --inspect name the user as the cluster does', async ({ cluster }) => {
  await cluster.seed({ a: { owner: 'old' } });
  const answered = promiseWithResolve();
  await cluster.proxy(async (request) => {
    if (isReview(request)) answered.resolve(request.send(await request.forward()));
    else await answered.promise;
  });
  await cluster.run(`cm ${HANDOVER}`);
  const user = await cluster.kubectl('auth whoami -o jsonpath={.status.userInfo.username}');
  const [run] = (await cluster.records('--history')).records;
  expect(run.user).toBe(user);
  expect((await cluster.run('--history')).stdout).toMatch(new RegExp(`USER.*\n.* ${user} `));
  expect((await cluster.run(`--inspect ${run.id}`)).stdout).toContain(`User: ${user}`);
});

test('the patches do not wait for the name of the user, and a name that comes later is kept', async ({ cluster }) => {
  await cluster.seed({ a: { owner: 'old' } });
  const [patched, answered] = [promiseWithResolve(), promiseWithResolve()];
  await cluster.proxy(async (request) => {
    if (request.method === 'PATCH') {
      patched.resolve();
      await answered.promise;
    } else if (isReview(request)) {
      const reply = await request.forward();
      await patched.promise;
      answered.resolve(request.send(reply));
    }
  });
  await cluster.run(`cm ${HANDOVER}`);
  const user = await cluster.kubectl('auth whoami -o jsonpath={.status.userInfo.username}');
  const [run] = (await cluster.records('--history')).records;
  expect(run.user).toBe(user);
  expect((await cluster.run(`--inspect ${run.id}`)).stdout).toContain(`User: ${user}`);
  await cluster.run('--undo last');
  expect((await cluster.records('--history')).records.at(-1)).toMatchObject({ id: run.id, user, undone: 1 });
});

test.for([
  ['never answers', (request) => request.hang()],
  ['drops the connection', (request) => request.reset()],
  ['has no such API', (request) => request.refuse(404)],
  ['refuses the credential', (request) => request.refuse(401)],
])('the user is null, and the run is not disturbed, if the review %s', async ([, fault], { cluster }) => {
  await cluster.seed({ a: { owner: 'old' } });
  const proxy = await cluster.proxy((request) => isReview(request) && fault(request));
  await cluster.run(`cm ${HANDOVER} --dry-run`);
  expect(proxy.faults()).toEqual([]);
  const run = await cluster.records(`cm ${HANDOVER} --warnings-as-errors --request-timeout 1h`);
  expect([run.code, run.results]).toEqual([0, { a: 'changed' }]);
  expect((await cluster.records('--history')).records).toMatchObject([{ user: null }]);
});

test('--history with a type, a name or -n lists the runs that changed such an object, with no cluster', async ({
  cluster,
}) => {
  await cluster.seed({ a: { owner: 'old' }, b: { owner: 'old' } });
  await cluster.kubectl('create serviceaccount a');
  await cluster.run('cm a --set owner=new --overwrite --message first');
  await cluster.run('cm a b --set owner=new --overwrite --message second');
  await cluster.run('sa a --set owner=new --message third');
  await cluster.run(`ns ${cluster.namespace} --set owner=new --message fourth`);
  const listed = async (args) => {
    const { code, records } = await cluster.records(`--history ${args}`, { env: { KUBECONFIG: cluster.path('none') } });
    expect(code).toBe(0);
    return records.map(({ message }) => message);
  };
  expect(await listed('cm a')).toEqual(['first']);
  expect(await listed('configmaps')).toEqual(['second', 'first']);
  expect(await listed('ConfigMap/b sa/a')).toEqual(['third', 'second']);
  expect(await listed(`-n ${cluster.namespace}`)).toEqual(['third', 'second', 'first']);
  expect(await listed('cm -n elsewhere')).toEqual([]);
  expect((await cluster.run('--history svc')).stderr).toContain('changed such an object');
});

test('a plan is applied, finished and undone in the contexts that reach its clusters, as one run', async ({
  fleet,
}) => {
  await seedFleet(fleet);
  await fleet.run(`${EDIT} --save-plan plan`);
  const other = await otherMachine(fleet, { one: fleet.west, two: fleet.east });
  expect((await other.run('--apply-plan plan')).stderr).toContain('add the context that reaches it to --contexts');
  expect(linesOf(await other.records('--apply-plan plan --contexts two'))).toEqual(['two a changed']);
  const rest = await other.records('--apply-plan plan --contexts *');
  expect([rest.code, linesOf(rest)]).toEqual([0, ['one b changed', 'two a unchanged']]);

  const [{ id }] = (await other.records('--history')).records;
  expect((await other.run(`--undo ${id}`)).code).toBe(0);
  expect(await ownersIn(fleet)).toEqual({ a: 'old', b: 'old' });
  expect((await other.records('--history')).records).toMatchObject([{}, { id, changed: 2, undone: 2 }]);
});

test('names that are swapped do not mislead, and the undo counts for the run', async ({ fleet }) => {
  await seedFleet(fleet);
  await fleet.run(`${EDIT} --journal run`);
  const other = await otherMachine(fleet, { east: fleet.west, west: fleet.east });
  const undo = await other.records('--undo run --contexts east,west', {
    env: { XDG_STATE_HOME: fleet.env.XDG_STATE_HOME },
  });
  expect([undo.code, linesOf(undo)]).toEqual([0, ['east b changed', 'west a changed']]);
  expect((await fleet.records('--history')).records[1]).toMatchObject({ changed: 2, undone: 2 });
});

test('a version 1 journal finds its cluster by the last object that is left', async ({ fleet }) => {
  const names = Object.keys(many(20));
  await Promise.all([fleet.east.seed(many(20)), fleet.west.seed(many(20))]);
  await fleet.run(`cm ${HANDOVER} --journal run`);
  expect(fleet.read('run')).toContain('"version":1');
  await Promise.all(names.slice(0, -1).map(fleet.east.remove));
  const other = await otherMachine(fleet, { one: fleet.west, two: fleet.east });
  expect((await other.run('--undo run --contexts one')).code).toBe(2);
  expect((await other.run('--undo run --contexts one,two')).code).toBe(0);
  expect(await fleet.east.owners()).toEqual({ 'item-019': 'old' });
});

test('two contexts with the same objects are ambiguous, and nothing is written', async ({ fleet }) => {
  await seedFleet(fleet);
  await fleet.run(`${EDIT} --save-plan plan`);
  const other = await otherMachine(fleet, { one: fleet.east, copy: fleet.east, two: fleet.west });
  const run = await other.run('--apply-plan plan --contexts one,copy,two');
  expect([run.code, run.stderr]).toEqual([2, expect.stringContaining('any of the contexts one, copy')]);
  expect(await ownersIn(fleet)).toEqual({ a: 'old', b: 'old' });
});

test('a context that is down is named, and the others go on', async ({ fleet }) => {
  await seedFleet(fleet);
  await fleet.run(`${EDIT} --save-plan plan`);
  const other = await otherMachine(fleet, { one: fleet.east, two: fleet.west });
  other.proxies.two.close();
  const run = await other.records('--apply-plan plan --contexts one,two');
  expect([run.code, linesOf(run)]).toEqual([1, ['one a changed']]);
  expect(run.stderr).toMatch(/context two: cannot tell whether it is a cluster of plan.*\n.*left out: west/);
});
