import { expect, vi } from 'vitest';
import { countOf, HANDOVER, many } from '../../support/fixtures.js';
import { test } from '../../support/fleet.js';
import { workload } from '../../support/objects.js';
import { printedCommand } from '../../support/printed-commands.js';

const deploymentPath = ({ namespace }, name) => `/apis/apps/v1/namespaces/${namespace}/deployments/${name}`;
const healthyCounts = { replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1 };
/** Gives a Deployment a healthy status. The high observedGeneration keeps it healthy after later edits. */
const markHealthy = (cluster, name) =>
  cluster.api('PATCH', `${deploymentPath(cluster, name)}/status`, {
    status: { observedGeneration: 99, ...healthyCounts },
  });

/** Each letter of `names` is the name of one Deployment. Those in `unhealthy` get no status. */
async function createDeployments(cluster, names, unhealthy = '', specs = {}) {
  const annotations = { owner: 'old' };
  await cluster.create(...[...names].map((name) => workload('Deployment', name, { annotations, spec: specs[name] })));
  for (const name of names) if (!unhealthy.includes(name)) await markHealthy(cluster, name);
}

test('--limit changes the objects that its preview shows, and the run can be finished and undone in steps', async ({
  cluster,
}) => {
  await cluster.seed({ a: { owner: 'new' }, ...many(5) });
  const edit = 'cm --match owner --set owner=new --limit 2';
  const results = async (args) => Object.values((await cluster.records(args)).results).join(' ');
  expect(await results(`${edit} --save-plan plan`)).toBe('unchanged planned planned skipped skipped skipped');
  expect(await results('--inspect plan')).toBe('planned planned');

  const changed = async () => countOf(await cluster.owners(), 'new') - 1;
  const first = await cluster.run(edit);
  expect([first.code, await changed()]).toEqual([0, 2]);
  const second = await cluster.shell(`${printedCommand('finish', first)} --limit 1`);
  expect([second.code, await changed()]).toEqual([0, 3]);
  const third = await cluster.shell(printedCommand('finish', second));
  expect([third.code, await changed(), third.stderr.includes('To finish')]).toEqual([0, 5, false]);
  expect((await cluster.records('--history')).records).toMatchObject([{ changed: 5 }]);

  const undo = await cluster.shell(`${printedCommand('undo', third)} --limit 4`);
  expect([undo.code, await changed()]).toEqual([0, 1]);
  expect([(await cluster.shell(printedCommand('finish', undo))).code, await changed()]).toEqual([0, 0]);
});

test('if an object within --limit stops matching, no other object is changed instead', async ({ cluster }) => {
  await cluster.seed({ a: { owner: 'old' }, b: { owner: 'old' } });
  await cluster.proxy((request) => request.isPatch && cluster.meddle('a', { annotations: { owner: 'theirs' } }));
  await cluster.run(`cm ${HANDOVER} --limit 1`);
  expect(await cluster.owners()).toEqual({ a: 'theirs', b: 'old' });
});

test('an unhealthy batch stops the run, and the run cannot be finished until that batch is healthy', async ({
  cluster,
}) => {
  await createDeployments(cluster, 'abcd', 'b');
  const proxy = await cluster.proxy();
  const run = await cluster.records(`deploy ${HANDOVER} --batch 2 --timeout 1s --qps 50`);
  expect([run.code, run.results]).toEqual([1, { a: 'changed', b: 'changed', c: 'skipped', d: 'skipped' }]);
  expect(run.stderr).toMatch(
    /unhealthy before the change \[unhealthy-before-run\]\n {2}deployment.apps\/b.*Batch 1 of 2.*\/b [^\n]*after 1s/s,
  );
  for (const purpose of ['finish', 'undo'])
    expect(printedCommand(purpose, run)).toContain('--qps=50 --batch=2 --timeout=1s');

  let step = run;
  for (const _ of [1, 2]) {
    step = await cluster.shell(printedCommand('finish', step));
    expect([step.code, step.stderr, proxy.patches().length]).toEqual([1, expect.stringContaining('earlier step'), 2]);
  }
  await markHealthy(cluster, 'b');
  step = await cluster.shell(printedCommand('finish', step));
  expect([step.code, countOf(await cluster.owners('deploy'), 'new')]).toEqual([0, 4]);
  expect((await cluster.shell(printedCommand('undo', step))).code).toBe(0);
  expect(countOf(await cluster.owners('deploy'), 'old')).toBe(4);
  expect(proxy.requests.filter(({ url }) => url.searchParams.has('watch'))).toEqual([]);
});

test('--batch does not wait for a Deployment that is paused, has no replicas or is deleted during the wait', async ({
  cluster,
}) => {
  await createDeployments(cluster, 'abcd', 'abc', { a: { paused: true }, b: { replicas: 0 } });
  const { output, done } = cluster.launch(`deploy ${HANDOVER} --batch 1`);
  await vi.waitUntil(() => output.stderr.includes('Batch 3') && output.stdout.includes('/b annotated'), 30_000);
  await cluster.api('DELETE', deploymentPath(cluster, 'c'));
  const { code, stderr } = await done;
  expect([code, stderr]).toEqual([0, expect.stringMatching(/is paused.*no replicas.*was deleted.*4 changed/s)]);
});

test('with --batch, an object that cannot be read stops the run, and a plan with such an object writes nothing', async ({
  cluster,
}) => {
  await createDeployments(cluster, 'ab');
  const proxy = await cluster.proxy((request) => !request.isPatch && request.name === 'a' && request.refuse(403));
  const run = await cluster.records(`deploy ${HANDOVER} --batch 1`);
  expect([run.code, run.results]).toEqual([1, { a: 'changed', b: 'skipped' }]);
  expect(run.records[0].reason).toContain('cannot be read: injected 403');

  await cluster.run('deploy --all --set team=x --save-plan plan');
  const { code, results } = await cluster.records('--apply-plan plan --batch 1');
  expect([code, results, proxy.patches().length]).toEqual([1, { a: 'failed', b: 'skipped' }, 1]);
});

test('with --batch, nothing is written if the search is incomplete', async ({ cluster }) => {
  await cluster.seed(many(1));
  const proxy = await cluster.proxy((request) => request.name === 'services' && request.refuse(403));
  const { code, stderr } = await cluster.run(`cm,svc ${HANDOVER} --batch 1`);
  expect([code, proxy.patches(), cluster.journals()]).toEqual([1, [], []]);
  expect(stderr).toContain('nothing is written unless the search is complete');
});

test('the spinner names the object that the batch is waiting for, and Ctrl-C ends the wait', async ({ cluster }) => {
  await createDeployments(cluster, 'ab', 'a');
  const { child, output, done } = cluster.terminal(`kubectl annotate-where deploy ${HANDOVER} --batch 1`);
  await vi.waitUntil(
    () => /Batch 1 of 2: waiting for deployment.apps\/a .*: its controller/.test(output.stdout),
    30_000,
  );
  child.stdin.write('\x03');
  const { code, stdout } = await done;
  expect([code, stdout]).toEqual([130, expect.stringMatching(/1 changed, 1 skipped.*To finish.*To undo/s)]);
  expect(stdout).not.toContain('in flight');
});

test('a batch has objects of only one context, and an unhealthy batch stops the run before the next cluster', async ({
  fleet,
}) => {
  await createDeployments(fleet.east, 'a', 'a');
  await createDeployments(fleet.west, 'bc');
  const run = await fleet.records(`deploy --contexts east,west ${HANDOVER} --batch 5 --timeout 1s`);
  expect([run.code, run.results]).toEqual([1, { a: 'changed', b: 'skipped', c: 'skipped' }]);
  expect(run.stderr).toMatch(/\/a \(context east.*after 1s/);
  await markHealthy(fleet.east, 'a');
  expect((await fleet.shell(printedCommand('finish', run))).code).toBe(0);
  expect(await fleet.west.owners('deploy')).toEqual({ b: 'new', c: 'new' });
});

test('--batch needs only the get, list and patch permissions', async ({ cluster }) => {
  await createDeployments(cluster, 'a');
  await cluster.kubectl('create role least --verb=get,list,patch --resource=deployments');
  await cluster.kubectl('create rolebinding least --role=least --user=least');
  await vi.waitFor(() => cluster.kubectl('auth can-i patch deploy --as=least'), 10_000);
  expect(await cluster.records(`deploy ${HANDOVER} --batch 1 --as least`)).toMatchObject({
    code: 0,
    results: { a: 'changed' },
  });
});

test('a run with --limit prints only the objects within the limit, and counts the others', async ({ cluster }) => {
  await cluster.seed(many(3));
  expect((await cluster.run(`cm ${HANDOVER} --limit 1 --dry-run`)).stdout).not.toContain('item-001');
  const { stdout, stderr } = await cluster.run(`cm ${HANDOVER} --limit 1`);
  expect([stdout, stderr]).toEqual(['configmap/item-000 annotated\n', expect.stringContaining('1 changed, 2 skipped')]);
});

test('undoing only one step of a run prints a warning with the command that undoes all steps', async ({ cluster }) => {
  await cluster.seed(many(3));
  const first = await cluster.run(`cm ${HANDOVER} --limit 1 --journal first`);
  const [, id] = /the run (\w+)/.exec(first.stderr);
  const preview = async (name) => (await cluster.run(`--undo ${name} --dry-run`)).stderr;
  expect(await preview('first')).not.toContain('one step');
  await cluster.shell(printedCommand('finish', first));
  for (const name of ['first', 'last'])
    expect(await preview(name)).toMatch(new RegExp(`one step.*\\n.*--undo ${id}\\b`));
  expect(await preview(id)).not.toContain('one step');
});
