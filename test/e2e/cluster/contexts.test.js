import { describe, expect, vi } from 'vitest';
import { HANDOVER, many, uniqueName } from '../../support/fixtures.js';
import { linesOf, test } from '../../support/fleet.js';

const BOTH = '--contexts east,west';
const OLD = { owner: 'old' };
const seed = ({ east, west }) => Promise.all([east.seed({ a: OLD }), west.seed({ b: OLD })]);
const owners = async ({ east, west }) => ({ ...(await east.owners()), ...(await west.owners()) });

const outages = {
  'a broken entry': ({ define, west }) => define('west', west.plane, { cluster: { 'insecure-skip-tls-verify': true } }),
  'a failed login': ({ define, west }) =>
    define('west', west.plane, { user: { exec: { apiVersion: 'client.authentication.k8s.io/v1', command: 'false' } } }),
  'a refused token': ({ define, west }) => define('west', west.plane, { user: { token: 'wrong' } }),
};
const mend = ({ define, west }) => define('west', west.plane, { namespace: west.namespace });

describe('a search', () => {
  test('names the context in tables, previews and results, in the order given', async ({ fleet }) => {
    await seed(fleet);
    const table = await fleet.run('cm --contexts west,e* --match owner');
    expect(table.stdout).toMatch(/^CONTEXT +NAMESPACE +NAME +OWNER\nwest +\S+ +b +old\neast +\S+ +a +old\n$/);
    expect(table.stderr).toContain('in 2 contexts (west, east).');
    expect((await fleet.run(`cm ${BOTH} --match owner -o wide`)).stdout).toMatch(/^CONTEXT .*DATA.*\neast /);
    expect((await fleet.run(`cm ${BOTH} --match owner -o name`)).stderr).toContain('ambiguous across contexts');
    expect((await fleet.run(`cm ${BOTH} ${HANDOVER} --dry-run`)).stdout).toContain('configmap/b (context west,');
    expect((await fleet.run(`cm ${BOTH} ${HANDOVER}`)).stdout).toContain('configmap/b annotated (context west,');
    expect(await owners(fleet)).toEqual({ a: 'new', b: 'new' });
    expect((await fleet.run('cm --match owner')).stdout).toMatch(/^NAME /);
  });

  test('reads the kubeconfig once, so that it may be a pipe', async ({ fleet }) => {
    await seed(fleet);
    const { stdout } = await fleet.shell(
      `kubectl annotate-where cm --kubeconfig <(cat kubeconfig) ${BOTH} --match owner -o name`,
    );
    expect(stdout).toBe('configmap/a\nconfigmap/b\n');
  });

  test('says which cluster a warning, a log line and a failure are about', async ({ fleet }) => {
    await seed(fleet);
    await fleet.west.proxy((request) => request.isPatch && request.refuse(403, {}, { warning: '299 - "careful"' }));
    const { code, stderr } = await fleet.run(`cm ${BOTH} ${HANDOVER} -v 1`);
    expect(code).toBe(1);
    expect(stderr).toContain('Warning: context west: careful');
    expect(stderr).toContain('context east: PATCH https://');
    expect(stderr).toContain('1 object failed in context west: injected 403');
  });

  test.for([...Object.keys(outages), 'a dead server'])('goes on past %s', async (outage, { fleet }) => {
    await seed(fleet);
    await (outages[outage]?.(fleet) ?? (outage === 'a dead server' && (await fleet.west.proxy()).close()));
    const run = await fleet.records(`cm --contexts west,east ${HANDOVER}`);
    expect([run.code, linesOf(run)]).toEqual([1, ['east a changed']]);
    expect(run.stderr).toContain('error: context west: ');
    expect(run.stderr).toContain('in 1 of 2 contexts (east).');
  });

  test('is not held up by a slow cluster, and writes nothing before all are searched', async ({ fleet }) => {
    await seed(fleet);
    const east = await fleet.east.proxy();
    let patchesBefore;
    await fleet.west.proxy(async ({ isList }) => {
      await vi.waitUntil(() => east.lists()[0]?.status, { timeout: 20_000 });
      if (isList) patchesBefore ??= east.patches().length;
    });
    expect(linesOf(await fleet.records(`cm --contexts west,east ${HANDOVER}`))).toEqual([
      'west b changed',
      'east a changed',
    ]);
    expect(patchesBefore).toBe(0);
  });

  test('notes a type that only some have, and refuses one that none has', async ({ fleet }) => {
    await seed(fleet);
    const group = `${uniqueName()}.example.com`;
    const versions = [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }];
    await fleet.west.api('POST', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', {
      metadata: { name: `oars.${group}` },
      spec: { group, scope: 'Namespaced', names: { plural: 'oars', kind: 'Oar' }, versions },
    });
    await vi.waitFor(() => fleet.west.kubectl(`get oars.${group}`), { timeout: 20_000 });

    const none = await fleet.run(`cm,rudders ${BOTH} ${HANDOVER}`);
    expect([none.code, await owners(fleet)]).toEqual([1, { a: 'old', b: 'old' }]);
    expect(none.stderr).toContain('error: contexts east, west: the server has no type "rudders"');
    const some = await fleet.run(`cm,oars.${group} ${BOTH} ${HANDOVER}`);
    expect([some.code, await owners(fleet)]).toEqual([0, { a: 'new', b: 'new' }]);
    expect(some.stderr).toContain(`Warning: context east: the server has no type "oars.${group}"`);
  });

  test('fails for a name, and warns of a namespace, that only some have', async ({ fleet }) => {
    await seed(fleet);
    const named = await fleet.records(`cm a ${BOTH} ${HANDOVER}`);
    expect([named.code, linesOf(named)]).toEqual([1, ['east a changed']]);
    expect(named.stderr).toMatch(/error: context west: configmaps "a" .* not found/);
    expect((await fleet.run(`cm a ${BOTH} ${HANDOVER} --ignore-not-found`)).code).toBe(0);
    const within = await fleet.run(`cm ${BOTH} -n ${fleet.namespace} --match owner`);
    expect(within.code).toBe(0);
    expect(within.stderr).toContain(`Warning: context west: the namespace "${fleet.namespace}" does not exist`);
  });

  test("follows a table's context column, which may leave a context out", async ({ fleet }) => {
    await seed(fleet);
    fleet.write('one.csv', 'context,match owner,owner\nwest,old,sunset\n');
    expect((await fleet.run(`cm ${BOTH} --table one.csv --check`)).code).toBe(3);
    fleet.write('two.csv', 'context,match owner,owner\nwest,old,sunset\neast,old,sunrise\n');
    expect((await fleet.run(`cm ${BOTH} --table two.csv`)).code).toBe(0);
    expect(await owners(fleet)).toEqual({ a: 'sunrise', b: 'sunset' });
  });

  test('asks one short question for 20 contexts', async ({ fleet }) => {
    for (let index = 0; index < 20; index++) {
      const namespace = uniqueName();
      await fleet.api('POST', '/api/v1/namespaces', { metadata: { name: namespace } });
      await fleet.api('POST', `/api/v1/namespaces/${namespace}/configmaps`, {
        metadata: { name: 'a', annotations: OLD },
      });
      fleet.define(`c${index}`, fleet.east.plane, { namespace });
    }
    const { child, output, done } = fleet.terminal(`kubectl annotate-where cm --contexts 'c*' ${HANDOVER} -i`);
    await vi.waitUntil(() => output.stdout.includes('[y/N]'), { timeout: 20_000 });
    child.stdin.write('n\n');
    expect((await done).stdout).toContain('Change 20 objects in 20 contexts (c0, c1, c2 and 17 more)?');
  });
});

describe('logins', () => {
  function logInWith(fleet, interactiveMode, script) {
    for (const name of ['east', 'west']) {
      const { plane, namespace } = fleet[name];
      const apiVersion = 'client.authentication.k8s.io/v1';
      const reply = JSON.stringify({ apiVersion, kind: 'ExecCredential', status: { token: plane.tokens.engineer } });
      const args = ['-c', `echo begin >> log; ${script}; echo end >> log; echo '${reply}'`];
      fleet.define(name, plane, { namespace, user: { exec: { apiVersion, command: 'sh', args, interactiveMode } } });
    }
    return fleet.terminal(`kubectl annotate-where cm ${BOTH} --match owner`).done;
  }

  test('that may prompt take turns', async ({ fleet }) => {
    expect((await logInWith(fleet, 'IfAvailable', 'sleep 0.5')).code).toBe(0);
    expect(fleet.read('log')).toBe('begin\nend\nbegin\nend\n');
  });

  test('that cannot prompt overlap', async ({ fleet }) => {
    const untilBothBegan = 'for _ in $(seq 100); do [ $(wc -l < log) -ge 2 ] || sleep 0.1; done';
    expect((await logInWith(fleet, 'Never', untilBothBegan)).code).toBe(0);
    expect(fleet.read('log')).toBe('begin\nbegin\nend\nend\n');
  });
});

describe('a file for several contexts', () => {
  async function plan(fleet) {
    await seed(fleet);
    expect((await fleet.run(`cm ${BOTH} ${HANDOVER} --save-plan plan`)).code).toBe(0);
  }

  test.for(Object.keys(outages))('is applied past %s, and finished later', async (outage, { fleet }) => {
    await plan(fleet);
    outages[outage](fleet);
    const run = await fleet.records('--apply-plan plan --journal journal');
    expect([run.code, linesOf(run)]).toEqual([1, ['east a changed', 'west b failed']]);
    expect(run.stderr).toContain('To finish: kubectl annotate-where --apply-plan journal');
    mend(fleet);
    expect(linesOf(await fleet.records('--apply-plan journal'))).toEqual(['east a unchanged', 'west b changed']);
  });

  test('is undone past an outage, and finishing that never widens a narrowed undo', async ({ fleet }) => {
    await seed(fleet);
    await fleet.run(`cm ${BOTH} ${HANDOVER} --journal run`);
    outages['a failed login'](fleet);
    const narrowed = await fleet.run('--undo run --match absent --journal narrow');
    expect([narrowed.code, narrowed.stderr]).toEqual([1, expect.stringContaining('Run the same command again')]);
    expect(linesOf(await fleet.records('cm --undo run --journal undo'))).toEqual(['east a changed', 'west b failed']);
    mend(fleet);
    await fleet.run('--apply-plan narrow');
    expect(await owners(fleet)).toEqual({ a: 'old', b: 'new' });
    await fleet.run('--apply-plan undo');
    expect(await owners(fleet)).toEqual({ a: 'old', b: 'old' });
  });

  test("goes on where one cluster's objects are gone, and is refused where all are", async ({ fleet }) => {
    await plan(fleet);
    await fleet.west.remove('b');
    const run = await fleet.records('--apply-plan plan');
    expect([run.code, linesOf(run)]).toEqual([0, ['east a changed', 'west b skipped']]);
    expect(run.stderr).toContain('Warning: context west: none of the objects');
    await fleet.east.remove('a');
    expect((await fleet.run('--apply-plan plan')).code).toBe(1);
  });

  test('is refused for a context that has moved or is missing, until it is narrowed', async ({ fleet }) => {
    await plan(fleet);
    const { server } = await fleet.west.proxy();
    const moved = await fleet.run('--apply-plan plan');
    expect(moved.code).toBe(2);
    expect(moved.stderr).toContain(`"west" at ${fleet.west.plane.server}, which now names ${server}`);
    await fleet.exec('kubectl config delete-context west');
    const missing = await fleet.run('--apply-plan plan');
    expect([missing.code, await owners(fleet)]).toEqual([2, { a: 'old', b: 'old' }]);
    expect(missing.stderr).toMatch(/the kubeconfig does not have\n.*--contexts east\n/);
    expect(linesOf(await fleet.records('--apply-plan plan --contexts east'))).toEqual(['east a changed']);
  });

  test('is the last run only with --contexts, and otherwise the command for it is printed', async ({ fleet }) => {
    await seed(fleet);
    await fleet.run(`cm ${BOTH} ${HANDOVER} --journal run`);
    expect((await fleet.run('--undo run --context west')).code).toBe(2);
    const refused = await fleet.run('--undo last --context west --user west');
    expect(refused.code).toBe(2);
    expect(linesOf(await fleet.records('--undo last --contexts west'))).toEqual(['west b changed']);
    expect((await fleet.shell(/To undo it all: (.*)/.exec(refused.stderr)[1])).code).toBe(0);
    expect(await owners(fleet)).toEqual({ a: 'old', b: 'old' });
  });

  test('takes --context for its only context', async ({ fleet }) => {
    await seed(fleet);
    await fleet.run(`cm --contexts west ${HANDOVER}`);
    expect(linesOf(await fleet.records('--undo last --context west'))).toEqual(['west b changed']);
  });
});

test('a warning that holds in several contexts is given once, and names them', async ({ fleet }) => {
  for (const cluster of [fleet.east, fleet.west]) await cluster.seed({ a: { 'meta.helm.sh/release-name': 'shop' } });
  const { stderr } = await fleet.run('cm a --contexts west,east --set owner=new --dry-run');
  expect(stderr.match(/.*managed by Helm/g)).toEqual(['Warning: contexts west, east: 2 objects: managed by Helm']);
  expect(stderr).toContain('By context:\n  west, east: 1 planned each\n');
});

test('a cluster that throttles does not narrow the writes to another', async ({ fleet }) => {
  await Promise.all([fleet.east.seed(many(8)), fleet.west.seed(many(8))]);
  const east = await fleet.east.proxy((request) => request.isPatch && request.attempt === 1 && request.refuse(429));
  // West answers nothing until all its patches are in flight at once, which one shared throttle would not allow.
  const west = await fleet.west.proxy(async ({ isPatch }) => {
    if (isPatch) await vi.waitUntil(() => west.patches().length === 8, { timeout: 20_000 });
  });
  const { code, stderr } = await fleet.run(`cm ${BOTH} ${HANDOVER} --concurrency 8`);
  expect([code, stderr, east.faults().length]).toEqual([0, expect.stringContaining('16 changed'), 8]);
});

test('a table says which of its contexts were not searched', async ({ fleet }) => {
  await seed(fleet);
  fleet.write('t.csv', 'context,match owner,owner\nwest,old,sunset\neast,old,sunrise\n');
  expect((await fleet.run('cm --table t.csv --dry-run')).stderr).toMatch(/not searched.*: west\n.*--contexts/);
  expect((await fleet.run(`cm ${BOTH} --table t.csv --dry-run`)).stderr).not.toContain('not searched');
});

test.for([
  ['cm --context east,west', /use --contexts/],
  ['cm --context e*', /use --contexts/],
  ['undo 7f3a91c2', /Did you mean --undo/],
  ['history', /Did you mean --history/],
  ['--history 7f3a91c2', /--inspect ID/],
  ['--inspect last', /--history/],
  ['--undo 7f3a', /--history/],
])('the slip %s names what was meant', async ([args, hint], { fleet }) => {
  const { code, stderr } = await fleet.run(args);
  expect([code > 0, stderr]).toEqual([true, expect.stringMatching(hint)]);
});
