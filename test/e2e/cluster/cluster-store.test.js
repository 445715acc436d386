import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect, vi } from 'vitest';
import { countOf, HANDOVER, many, uniqueName } from '../../support/fixtures.js';
import { linesOf, test } from '../../support/fleet.js';
import { historyIn, loseLocalState, useHistoryNamespace } from '../../support/team-history.js';

const manual = readFileSync(new URL('../../../docs/team-history.md', import.meta.url), 'utf8');
const isEdit = ({ isPatch, url }) => isPatch && url.pathname.includes('/configmaps/');
const runIdIn = ({ stderr }) => /the run (\w{8})/.exec(stderr)[1];

async function setUp(cluster, objects = many(3)) {
  await cluster.seed(objects);
  const namespace = await useHistoryNamespace(cluster);
  return { namespace, ...historyIn(cluster, namespace) };
}

/** Starts an edit that takes a minute, and resolves at its first patch. */
async function startSlowEdit(cluster) {
  const proxy = await cluster.proxy();
  const history = await setUp(cluster, many(60));
  const run = cluster.launch(`cm ${HANDOVER} --qps 1 --concurrency 1`);
  await vi.waitUntil(() => proxy.requests.some(isEdit), { timeout: 30_000 });
  const [lease] = await history.leases();
  return { ...run, history, lease, id: lease.metadata.labels['kubectl-annotate-where/run'] };
}

test('each change is in the cluster before it is sent, also one that a conflict has changed', async ({ cluster }) => {
  const history = await setUp(cluster, { a: { owner: 'old' } });
  const atPatches = [];
  await cluster.proxy(async (request) => {
    if (!isEdit(request)) return;
    atPatches.push([(await history.lines()).at(-1).changes[0].from, (await history.leases()).length]);
    if (request.attempt === 1) await cluster.meddle('a', { annotations: { owner: 'other' } });
  });
  const run = await cluster.run('cm --match owner --set owner=new');
  expect([run.code, atPatches.flat()]).toEqual([0, ['old', 1, 'other', 1]]);
  expect(run.stderr).toContain(`--undo ${runIdIn(run)} --history-namespace=${history.namespace}\n`);
  expect([(await history.lines()).at(-1).result, await history.leases()]).toEqual(['changed', []]);
});

test('a changed entry that the cluster refuses to store is not sent', async ({ cluster }) => {
  await setUp(cluster, { a: { owner: 'old' } });
  await cluster.proxy(async (request) => {
    if (isEdit(request)) await cluster.meddle('a', { annotations: { owner: 'other' } });
    else if (request.isPatch && request.url.pathname.includes('/secrets/')) request.refuse(403);
  });
  expect((await cluster.run('cm --match owner --set owner=new')).code).toBe(1);
  expect(await cluster.owners()).toEqual({ a: 'other' });
});

test('a cluster that cannot store its part is not patched, and the other goes on', async ({ fleet }) => {
  await Promise.all([fleet.east.seed({ a: { owner: 'old' } }), fleet.west.seed({ b: { owner: 'old' } })]);
  const namespace = await useHistoryNamespace(fleet, [fleet.west]);
  const run = await fleet.records(`cm ${HANDOVER} --contexts east,west`);
  expect([run.code, linesOf(run)]).toEqual([1, ['east a failed', 'west b changed']]);
  expect(run.stderr).toMatch(/east.*nothing was patched in this cluster.*not found.*history-not-stored/);
  expect(await fleet.east.owners()).toEqual({ a: 'old' });

  await fleet.east.api('POST', '/api/v1/namespaces', { metadata: { name: namespace } });
  const finished = await fleet.run(/To finish: kubectl annotate-where (.*)/.exec(run.stderr)[1]);
  expect([finished.code, await fleet.east.owners()]).toEqual([0, { a: 'new' }]);
});

test('a run without the flag uses no Secret or Lease, and neither does a dry run with it', async ({ cluster }) => {
  await cluster.seed(many(2));
  const proxy = await cluster.proxy();
  for (const flags of ['--dry-run', '--dry-run=server', '--save-plan plan']) {
    expect((await cluster.run(`cm ${HANDOVER} ${flags} --history-namespace absent`)).code).toBe(0);
  }
  expect((await cluster.run(`cm ${HANDOVER}`)).code).toBe(0);
  expect(proxy.requests.filter(({ url }) => /secrets|leases/.test(url.pathname))).toEqual([]);
});

test('a wrong name is refused, and says where it came from', async ({ cluster }) => {
  const env = { KUBECTL_ANNOTATE_WHERE_HISTORY_NAMESPACE: 'A/b' };
  expect(await cluster.run(`cm ${HANDOVER}`, { env })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('KUBECTL_ANNOTATE_WHERE_HISTORY_NAMESPACE cannot be'),
  });
});

test('a run needs no state folder', async ({ cluster }) => {
  await setUp(cluster);
  const env = { XDG_STATE_HOME: cluster.write('a-file', '') };
  const run = await cluster.run(`cm ${HANDOVER} --warnings-as-errors`, { env });
  expect([run.code, countOf(await cluster.owners(), 'new')]).toEqual([0, 3]);
  expect((await cluster.run(`--undo ${runIdIn(run)}`, { env })).code).toBe(0);
  expect(countOf(await cluster.owners(), 'old')).toBe(3);
});

test('a journal of several MiB is stored although answers are lost, and damage to it is reported', async ({
  cluster,
}) => {
  const objects = Object.fromEntries(
    Object.keys(many(16)).map((name) => [name, { owner: randomBytes(120_000).toString('base64') }]),
  );
  const history = await setUp(cluster, objects);
  const sent = new Set();
  await cluster.proxy(async (request) => {
    const key = `${request.method} ${request.body?.metadata?.name}`;
    if (!request.body?.metadata?.name || sent.has(key)) return;
    sent.add(key);
    await request.forward();
    request.reset();
  });
  const id = runIdIn(await cluster.run('cm --match owner --set owner=new -o name'));
  loseLocalState(cluster);
  cluster.configure();
  const [head, ...chunks] = await history.secrets();
  expect(chunks.length).toBeGreaterThan(2);

  const replace = async (secret, data) => {
    const { name, labels, annotations } = secret.metadata;
    await cluster.api('DELETE', `${history.secretsPath}/${name}`);
    const create = (content) =>
      cluster.api('POST', history.secretsPath, { metadata: { name, labels, annotations }, data: content });
    if (data) await create(data);
    const undo = await cluster.run(`--undo ${id}`);
    if (data) await cluster.api('DELETE', `${history.secretsPath}/${name}`);
    await create(secret.data);
    return [undo.code > 0, /is missing|recorded hash/.exec(undo.stderr)?.[0]];
  };
  expect(await replace(chunks.at(-1))).toEqual([true, 'is missing']);
  expect(await replace(head)).toEqual([true, 'is missing']);
  expect(await replace(chunks[0], chunks[1].data)).toEqual([true, 'recorded hash']);
  expect(countOf(await cluster.owners(), 'new')).toBe(16);

  expect((await cluster.run(`--undo ${id} -o name`)).code).toBe(0);
  const restored = await cluster.api('GET', `/api/v1/namespaces/${cluster.namespace}/configmaps`);
  expect(
    restored.items.filter(({ metadata }) => metadata.annotations.owner === objects[metadata.name]?.owner),
  ).toHaveLength(16);
});

test('--no-journal stores no values, and --undo last does not pass over that run', async ({ cluster }) => {
  const history = await setUp(cluster);
  await cluster.run(`cm ${HANDOVER}`);
  expect((await cluster.run('cm --match owner=new --set owner=private --no-journal')).code).toBe(0);
  expect(JSON.stringify(await history.secrets())).not.toContain('private');
  loseLocalState(cluster);
  expect(await cluster.run('--undo last')).toMatchObject({ code: 2, stderr: expect.stringContaining('--no-journal') });
});

test.concurrent('the Lease keeps others from a running run, and after kill -9 they take over', async ({ cluster }) => {
  const { child, done, history, id } = await startSlowEdit(cluster);
  // The lock on this machine would refuse first, so the Lease is renewed here after the kill.
  child.kill('SIGKILL');
  await done;
  loseLocalState(cluster);
  await cluster.proxy(async (request) => {
    if (request.method !== 'GET' || !request.url.pathname.includes('/leases/') || request.attempt !== 2) return;
    // A clock that is years behind must not make the Lease look expired.
    await cluster.api('PATCH', request.url.pathname, { spec: { renewTime: '2001-01-01T00:00:00.000000Z' } });
  });
  expect(await cluster.run(`--undo ${id}`)).toMatchObject({ code: 2, stderr: expect.stringContaining('still going') });

  await history.shortenLeases();
  expect((await cluster.run(`--apply-plan ${id}`)).code).toBe(0);
  expect([countOf(await cluster.owners(), 'new'), await history.leases()]).toEqual([60, []]);
  loseLocalState(cluster);
  expect((await cluster.run(`--undo ${id}`)).code).toBe(0);
  expect(countOf(await cluster.owners(), 'old')).toBe(60);
});

test.concurrent('a run stops when its Lease is taken, and leaves that Lease alone', async ({ cluster }) => {
  const { done, history, lease } = await startSlowEdit(cluster);
  await cluster.api('PATCH', `${history.leasesPath}/${lease.metadata.name}`, { spec: { holderIdentity: 'other' } });
  const { code, stderr } = await done;
  expect([code, stderr]).toEqual([1, expect.stringMatching(/another process has taken it.*lease-lost/)]);
  expect(stderr).toContain('To finish: ');
  expect(countOf(await cluster.owners(), 'old')).toBeGreaterThan(0);
  expect((await history.leases()).map(({ spec }) => spec.holderIdentity)).toEqual(['other']);
});

test.concurrent('Ctrl-C stores the results and releases the Lease', async ({ cluster }) => {
  const { child, done, history } = await startSlowEdit(cluster);
  child.kill('SIGINT');
  expect((await done).code).toBe(130);
  expect([(await history.lines()).filter(({ result }) => result).length, await history.leases()]).toEqual([60, []]);
});

test('an edit of all kinds leaves the Secrets and Leases of the history alone', async ({ cluster }) => {
  await cluster.seed({ a: { owner: 'old' } });
  const labels = { 'kubectl-annotate-where/run': 'crashed' };
  await cluster.create(
    { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', metadata: { name: 'left-behind', labels } },
    { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'mine' } },
  );
  await cluster.run(`cm ${HANDOVER} --history-namespace ${cluster.namespace}`);
  const { records } = await cluster.records('--all-kinds --all --set checked=1');
  expect(records.filter(({ kind }) => /Secret|Lease/.test(kind)).map(({ name }) => name)).toEqual(['mine']);
  expect((await cluster.records('secrets')).records).toHaveLength(2);
});

test("the manual's roles are enough for a writer and a reader, and a reader cannot edit", async ({ cluster }) => {
  const { namespace, shortenLeases } = await setUp(cluster);
  await cluster.kubectl(`apply -n ${namespace} -f -`, /```yaml\n(.*?)```/s.exec(manual)[1]);
  const users = { writer: uniqueName(), reader: uniqueName() };
  await cluster.kubectl('create role editor --verb get,list,patch --resource configmaps');
  for (const [role, user] of Object.entries(users)) {
    await cluster.kubectl(`create rolebinding ${role} --role editor --user ${user}`);
    await cluster.kubectl(`create rolebinding ${role} -n ${namespace} --role history-${role} --user ${user}`);
  }
  const as = (role, args) => {
    loseLocalState(cluster);
    return cluster.run(`${args} --as ${users[role]}`);
  };
  await expect.poll(async () => (await as('reader', '--history')).code, { timeout: 20_000 }).toBe(0);

  const refused = await as('reader', `cm ${HANDOVER}`);
  expect([refused.code, refused.stderr]).toEqual([1, expect.stringContaining('[history-not-stored]')]);
  const run = await as('writer', `cm ${HANDOVER}`);
  expect([run.code, run.stderr]).toEqual([0, expect.stringMatching(/^(?!.*Warning).*3 changed/s)]);
  const id = runIdIn(run);
  expect((await as('reader', '--history -o jsonl')).stdout).toContain(`"user":"${users.writer}"`);
  expect((await as('reader', `--inspect ${id}`)).stdout).toContain('item-002');

  // Taking over a Lease needs the remaining verbs.
  const history = historyIn(cluster, namespace);
  const name = `annotate-where.${(await history.secrets())[0].metadata.labels['kubectl-annotate-where/run']}`;
  await cluster.api('POST', history.leasesPath, { metadata: { name }, spec: { holderIdentity: 'crashed' } });
  await shortenLeases();
  expect((await as('writer', `--undo ${id}`)).code).toBe(0);
  expect([countOf(await cluster.owners(), 'old'), await history.leases()]).toEqual([3, []]);
});

test("the manual's command deletes old runs, and nothing else", async ({ cluster }) => {
  const history = await setUp(cluster);
  await cluster.run(`cm ${HANDOVER}`);
  await cluster.kubectl(`label secrets --all -n ${history.namespace} --overwrite kubectl-annotate-where/date=20251231`);
  const kept = runIdIn(await cluster.run('cm --match owner=new --set owner=newer'));
  await cluster.kubectl(`create secret generic unrelated -n ${history.namespace}`);
  const command = /^kubectl delete .*/m.exec(manual)[0].replace('annotate-history', history.namespace);
  expect((await cluster.shell(command)).code).toBe(0);
  const names = (await history.secrets()).map(({ metadata }) => metadata.name);
  expect(names).toEqual([expect.stringContaining(kept), 'unrelated']);
});
