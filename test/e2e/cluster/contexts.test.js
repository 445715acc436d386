import { describe, expect, vi } from 'vitest';
import { HANDOVER, many, uniqueName } from '../../support/fixtures.js';
import { linesOf, test } from '../../support/fleet.js';
import { printedCommand } from '../../support/printed-commands.js';

const BOTH_CONTEXTS = '--contexts east,west';
const OLD_OWNER = { owner: 'old' };
const seedBothClusters = ({ east, west }) => Promise.all([east.seed({ a: OLD_OWNER }), west.seed({ b: OLD_OWNER })]);
const owners = async ({ east, west }) => ({ ...(await east.owners()), ...(await west.owners()) });

/** Each function changes the kubeconfig so that the context "west" cannot be used. */
const contextFailures = {
  'an invalid kubeconfig entry': ({ define, west }) =>
    define('west', west.plane, { cluster: { 'insecure-skip-tls-verify': true } }),
  'a failed login': ({ define, west }) =>
    define('west', west.plane, { user: { exec: { apiVersion: 'client.authentication.k8s.io/v1', command: 'false' } } }),
  'a refused token': ({ define, west }) => define('west', west.plane, { user: { token: 'wrong' } }),
};
const repairWestContext = ({ define, west }) => define('west', west.plane, { namespace: west.namespace });

describe('a run with --contexts', () => {
  test('prints the context in tables, previews and results, and keeps the order of the contexts', async ({ fleet }) => {
    await seedBothClusters(fleet);
    const table = await fleet.run('cm --contexts west,e* --match owner');
    expect(table.stdout).toMatch(/^CONTEXT +NAMESPACE +NAME +OWNER\nwest +\S+ +b +old\neast +\S+ +a +old\n$/);
    expect(table.stderr).toContain('in 2 contexts (west, east).');
    expect((await fleet.run(`cm ${BOTH_CONTEXTS} --match owner -o wide`)).stdout).toMatch(/^CONTEXT .*DATA.*\neast /);
    expect((await fleet.run(`cm ${BOTH_CONTEXTS} --match owner -o name`)).stderr).toContain(
      'ambiguous across contexts',
    );
    expect((await fleet.run(`cm ${BOTH_CONTEXTS} ${HANDOVER} --dry-run`)).stdout).toContain(
      'configmap/b (context west,',
    );
    expect((await fleet.run(`cm ${BOTH_CONTEXTS} ${HANDOVER}`)).stdout).toContain(
      'configmap/b annotated (context west,',
    );
    expect(await owners(fleet)).toEqual({ a: 'new', b: 'new' });
    expect((await fleet.run('cm --match owner')).stdout).toMatch(/^NAME /);
  });

  test('reads the kubeconfig once, so the kubeconfig can be a pipe', async ({ fleet }) => {
    await seedBothClusters(fleet);
    const { stdout } = await fleet.shell(
      `kubectl annotate-where cm --kubeconfig <(cat kubeconfig) ${BOTH_CONTEXTS} --match owner -o name`,
    );
    expect(stdout).toBe('configmap/a\nconfigmap/b\n');
  });

  test('says which cluster a warning, a log line and a failure are about', async ({ fleet }) => {
    await seedBothClusters(fleet);
    await fleet.west.proxy((request) => request.isPatch && request.refuse(403, {}, { warning: '299 - "careful"' }));
    const { code, stderr } = await fleet.run(`cm ${BOTH_CONTEXTS} ${HANDOVER} -v 1`);
    expect(code).toBe(1);
    expect(stderr).toContain('Warning: context west: careful [server-warning]');
    expect(stderr).toContain('context east: PATCH https://');
    expect(stderr).toContain('1 object failed in context west: injected 403');
  });

  test.for([...Object.keys(contextFailures), 'a stopped server'])(
    'continues with the other context when one has %s',
    async (failure, { fleet }) => {
      await seedBothClusters(fleet);
      await (contextFailures[failure]?.(fleet) ??
        (failure === 'a stopped server' && (await fleet.west.proxy()).close()));
      const run = await fleet.records(`cm --contexts west,east ${HANDOVER}`);
      expect([run.code, linesOf(run)]).toEqual([1, ['east a changed']]);
      expect(run.stderr).toContain('error: context west: ');
      expect(run.stderr).toContain('in 1 of 2 contexts (east).');
    },
  );

  test('searches the clusters in parallel, and writes nothing until all of them are searched', async ({ fleet }) => {
    await seedBothClusters(fleet);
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

  test('warns about a type that only some clusters have, and fails for a type that no cluster has', async ({
    fleet,
  }) => {
    await seedBothClusters(fleet);
    const group = `${uniqueName()}.example.com`;
    const versions = [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }];
    await fleet.west.api('POST', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', {
      metadata: { name: `gears.${group}` },
      spec: { group, scope: 'Namespaced', names: { plural: 'gears', kind: 'Gear' }, versions },
    });
    await vi.waitFor(() => fleet.west.kubectl(`get gears.${group}`), { timeout: 20_000 });

    const inNoCluster = await fleet.run(`cm,missingtypes ${BOTH_CONTEXTS} ${HANDOVER}`);
    expect([inNoCluster.code, await owners(fleet)]).toEqual([1, { a: 'old', b: 'old' }]);
    expect(inNoCluster.stderr).toContain('error: contexts east, west: the server has no type "missingtypes"');
    const inOneCluster = await fleet.run(`cm,gears.${group} ${BOTH_CONTEXTS} ${HANDOVER}`);
    expect([inOneCluster.code, await owners(fleet)]).toEqual([0, { a: 'new', b: 'new' }]);
    expect(inOneCluster.stderr).toContain(`Warning: context east: the server has no type "gears.${group}"`);
  });

  test('fails if one cluster lacks a named object, and only warns if one lacks the namespace', async ({ fleet }) => {
    await seedBothClusters(fleet);
    const named = await fleet.records(`cm a ${BOTH_CONTEXTS} ${HANDOVER}`);
    expect([named.code, linesOf(named)]).toEqual([1, ['east a changed']]);
    expect(named.stderr).toMatch(/error: context west: configmaps "a" .* not found/);
    expect((await fleet.run(`cm a ${BOTH_CONTEXTS} ${HANDOVER} --ignore-not-found`)).code).toBe(0);
    const inNamespace = await fleet.run(`cm ${BOTH_CONTEXTS} -n ${fleet.namespace} --match owner`);
    expect(inNamespace.code).toBe(0);
    expect(inNamespace.stderr).toContain(`Warning: context west: the namespace "${fleet.namespace}" does not exist`);
  });

  test('applies each row of a table to the context in its context column, and allows a context with no row', async ({
    fleet,
  }) => {
    await seedBothClusters(fleet);
    fleet.write('one.csv', 'context,match owner,owner\nwest,old,west-team\n');
    expect((await fleet.run(`cm ${BOTH_CONTEXTS} --table one.csv --check`)).code).toBe(3);
    fleet.write('two.csv', 'context,match owner,owner\nwest,old,west-team\neast,old,east-team\n');
    expect((await fleet.run(`cm ${BOTH_CONTEXTS} --table two.csv`)).code).toBe(0);
    expect(await owners(fleet)).toEqual({ a: 'east-team', b: 'west-team' });
  });

  test('asks for confirmation once, and names only the first three of 20 contexts', async ({ fleet }) => {
    for (let index = 0; index < 20; index++) {
      const namespace = uniqueName();
      await fleet.api('POST', '/api/v1/namespaces', { metadata: { name: namespace } });
      await fleet.api('POST', `/api/v1/namespaces/${namespace}/configmaps`, {
        metadata: { name: 'a', annotations: OLD_OWNER },
      });
      fleet.define(`c${index}`, fleet.east.plane, { namespace });
    }
    const { child, output, done } = fleet.terminal(`kubectl annotate-where cm --contexts 'c*' ${HANDOVER} -i`);
    await vi.waitUntil(() => output.stdout.includes('[y/N]'), { timeout: 20_000 });
    child.stdin.write('n\n');
    expect((await done).stdout).toContain('Change 20 objects in 20 contexts (c0, c1, c2 and 17 more)?');
  });
});

describe('the credential plugins of several contexts', () => {
  function runWithLoginScript(fleet, interactiveMode, script) {
    for (const name of ['east', 'west']) {
      const { plane, namespace } = fleet[name];
      const apiVersion = 'client.authentication.k8s.io/v1';
      const reply = JSON.stringify({ apiVersion, kind: 'ExecCredential', status: { token: plane.tokens.engineer } });
      const args = ['-c', `echo begin >> log; ${script}; echo end >> log; echo '${reply}'`];
      fleet.define(name, plane, { namespace, user: { exec: { apiVersion, command: 'sh', args, interactiveMode } } });
    }
    return fleet.terminal(`kubectl annotate-where cm ${BOTH_CONTEXTS} --match owner`).done;
  }

  test('run one at a time if they may prompt the user', async ({ fleet }) => {
    expect((await runWithLoginScript(fleet, 'IfAvailable', 'sleep 0.5')).code).toBe(0);
    expect(fleet.read('log')).toBe('begin\nend\nbegin\nend\n');
  });

  test('run at the same time if they cannot prompt the user', async ({ fleet }) => {
    const waitUntilBothStarted = 'for _ in $(seq 100); do [ $(wc -l < log) -ge 2 ] || sleep 0.1; done';
    expect((await runWithLoginScript(fleet, 'Never', waitUntilBothStarted)).code).toBe(0);
    expect(fleet.read('log')).toBe('begin\nbegin\nend\nend\n');
  });
});

describe('a plan file or a journal for several contexts', () => {
  async function savePlan(fleet) {
    await seedBothClusters(fleet);
    expect((await fleet.run(`cm ${BOTH_CONTEXTS} ${HANDOVER} --save-plan plan`)).code).toBe(0);
  }

  test.for(Object.keys(contextFailures))(
    'is applied in one context when the other has %s, and can be finished later',
    async (failure, { fleet }) => {
      await savePlan(fleet);
      contextFailures[failure](fleet);
      const run = await fleet.records('--apply-plan plan --journal journal');
      expect([run.code, linesOf(run)]).toEqual([1, ['east a changed', 'west b failed']]);
      expect(run.stderr).toContain('To finish: kubectl annotate-where --apply-plan journal');
      repairWestContext(fleet);
      expect(linesOf(await fleet.records('--apply-plan journal'))).toEqual(['east a unchanged', 'west b changed']);
    },
  );

  test('is undone in one context when the other is down, and finishing an undo changes only the objects that it selected', async ({
    fleet,
  }) => {
    await seedBothClusters(fleet);
    await fleet.run(`cm ${BOTH_CONTEXTS} ${HANDOVER} --journal run`);
    contextFailures['a failed login'](fleet);
    const narrowed = await fleet.run('--undo run --match absent --journal narrow');
    expect([narrowed.code, narrowed.stderr]).toEqual([1, expect.stringContaining('Run the same command again')]);
    expect(linesOf(await fleet.records('cm --undo run --journal undo'))).toEqual(['east a changed', 'west b failed']);
    repairWestContext(fleet);
    await fleet.run('--apply-plan narrow');
    expect(await owners(fleet)).toEqual({ a: 'old', b: 'new' });
    await fleet.run('--apply-plan undo');
    expect(await owners(fleet)).toEqual({ a: 'old', b: 'old' });
  });

  test('is applied if its objects were deleted in one cluster, and fails if they were deleted in all clusters', async ({
    fleet,
  }) => {
    await savePlan(fleet);
    await fleet.west.remove('b');
    const run = await fleet.records('--apply-plan plan');
    expect([run.code, linesOf(run)]).toEqual([0, ['east a changed', 'west b skipped']]);
    expect(run.stderr).toContain('Warning: context west: none of the objects');
    await fleet.east.remove('a');
    expect((await fleet.run('--apply-plan plan')).code).toBe(1);
  });

  test('is refused if a context is missing or points to another server, unless --contexts leaves that context out', async ({
    fleet,
  }) => {
    await savePlan(fleet);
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

  test('can be partly undone with --contexts but not with --context, and the error prints the command that undoes all of it', async ({
    fleet,
  }) => {
    await seedBothClusters(fleet);
    await fleet.run(`cm ${BOTH_CONTEXTS} ${HANDOVER} --journal run`);
    expect((await fleet.run('--undo run --context west')).code).toBe(2);
    const refused = await fleet.run('--undo last --context west --user west');
    expect(refused.code).toBe(2);
    expect(linesOf(await fleet.records('--undo last --contexts west'))).toEqual(['west b changed']);
    expect((await fleet.shell(printedCommand('undo it all', refused))).code).toBe(0);
    expect(await owners(fleet)).toEqual({ a: 'old', b: 'old' });
  });

  test('can be undone with --context if the run used only that context', async ({ fleet }) => {
    await seedBothClusters(fleet);
    await fleet.run(`cm --contexts west ${HANDOVER}`);
    expect(linesOf(await fleet.records('--undo last --context west'))).toEqual(['west b changed']);
  });
});

test('a warning that applies to several contexts is printed once, with the names of the contexts', async ({
  fleet,
}) => {
  for (const cluster of [fleet.east, fleet.west]) await cluster.seed({ a: { 'meta.helm.sh/release-name': 'shop' } });
  const { stderr } = await fleet.run('cm a --contexts west,east --set owner=new --dry-run');
  expect(stderr.match(/.*managed by Helm/g)).toEqual(['Warning: contexts west, east: 2 objects: managed by Helm']);
  expect(stderr).toContain('By context:\n  west, east: 1 planned each\n');
});

test('429 responses from one cluster do not reduce the concurrency for another cluster', async ({ fleet }) => {
  await Promise.all([fleet.east.seed(many(8)), fleet.west.seed(many(8))]);
  const east = await fleet.east.proxy((request) => request.isPatch && request.attempt === 1 && request.refuse(429));
  // West answers only when it has received all 8 patches. If the clusters shared one throttle, that would never happen.
  const west = await fleet.west.proxy(async ({ isPatch }) => {
    if (isPatch) await vi.waitUntil(() => west.patches().length === 8, { timeout: 20_000 });
  });
  const { code, stderr } = await fleet.run(`cm ${BOTH_CONTEXTS} ${HANDOVER} --concurrency 8`);
  expect([code, stderr, east.faults().length]).toEqual([0, expect.stringContaining('16 changed'), 8]);
});

test('a warning names the contexts that have rows in a table but were not searched', async ({ fleet }) => {
  await seedBothClusters(fleet);
  fleet.write('t.csv', 'context,match owner,owner\nwest,old,west-team\neast,old,east-team\n');
  expect((await fleet.run('cm --table t.csv --dry-run')).stderr).toMatch(
    /not searched.*: west \[table-contexts-not-searched\]\n.*--contexts/,
  );
  expect((await fleet.run(`cm ${BOTH_CONTEXTS} --table t.csv --dry-run`)).stderr).not.toContain('not searched');
});

test.for([
  ['cm --context east,west', /give --contexts/],
  ['cm --context e*', /give --contexts/],
  ['undo 7f3a91c2', /Did you mean --undo/],
  ['history', /Did you mean --history/],
  ['--history 7f3a91c2', /--inspect ID/],
  ['--inspect last', /--history/],
  ['--undo 7f3a', /--history/],
])('the mistaken command "%s" fails with a hint about the correct flag', async ([args, hint], { fleet }) => {
  const { code, stderr } = await fleet.run(args);
  expect([code > 0, stderr]).toEqual([true, expect.stringMatching(hint)]);
});
