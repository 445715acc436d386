import { existsSync } from 'node:fs';
import { describe, expect, vi } from 'vitest';
import { parseDocuments } from '../../../src/manifests/read/documents.ts';
import { HANDOVER, test } from '../../support/fixtures.js';
import { configMap, workload } from '../../support/objects.js';
import { useOracles } from '../../support/oracles.js';

/** A base with no namespace and two overlays. Only `prod` has a namespace and a label. */
function writeTree(sandbox, namespace = 'shop') {
  sandbox.write('base/kustomization.yaml', 'resources: [a.yaml, b.yaml]\n');
  sandbox.write('base/a.yaml', configMap('a', { owner: 'old' }));
  sandbox.write('base/b.yaml', configMap('b', { owner: 'other' }));
  sandbox.write('overlays/dev/kustomization.yaml', 'resources: [../../base]\n');
  sandbox.write(
    'overlays/prod/kustomization.yaml',
    `resources: [../../base]\nnamespace: ${namespace}\nlabels:\n- pairs: {team: accounts}\n`,
  );
}

/** Writes the objects to a file, and returns the flags of a build that prints it. */
function buildOf(sandbox, file, ...objects) {
  sandbox.write(file, objects.map((object) => JSON.stringify(object)).join('\n---\n'));
  return ['--build', `cat ${file}`];
}

const matchesOf = ({ records }) => records.map(({ build, name }) => `${build} ${name}`);
const documentsOf = ({ stdout }) => parseDocuments(stdout, 'stdout').flatMap(({ value }) => value ?? []);
const namespace = (name, owner) => ({
  apiVersion: 'v1',
  kind: 'Namespace',
  metadata: { name, annotations: { owner } },
});

describe('selecting built objects', () => {
  test.for([
    ['-k . -R --match owner=old', ['overlays/dev a', 'overlays/prod a']],
    ['-k overlays -R cm base a --ignore-not-found', ['overlays/dev a', 'overlays/prod a']],
    ['-k . -R -l team=accounts', ['overlays/prod a', 'overlays/prod b']],
    ['-k overlays/prod/ -k ./overlays/prod -k base cm b', ['overlays/prod b', 'base b']],
  ])('%s finds %j', async ([args, matches], { local }) => {
    writeTree(local);
    expect(matchesOf(await local.records(`${args} --local`))).toEqual(matches);
  });

  test.for(['-n shop --match owner=old', '--rules rules.yaml'])(
    '%s leaves out an object with no namespace, and counts it if it matches the rest',
    async (args, { local }) => {
      writeTree(local);
      local.write('rules.yaml', 'rules:\n- {name: r, namespace: shop, match: owner=old}\n');
      const outcome = await local.records(`-k . -R --local ${args}`);
      expect([outcome.code, matchesOf(outcome)]).toEqual([0, ['overlays/prod a']]);
      expect(outcome.stderr).toMatch(/Warning: 1 object: .*\[built-without-namespace\]\n.*build overlays\/dev/);
    },
  );

  test.for([
    ['--match owner=old --check', 3],
    ['--match owner=nobody --check', 0],
    [`${HANDOVER} --max-matches 1`, 3],
    ['cm missing', 1],
  ])('%s exits %i', async ([args, code], { local }) => {
    writeTree(local);
    const outcome = await local.run(`-k . -R --local ${args}`);
    expect([outcome.code, outcome.stdout.includes('apiVersion')]).toEqual([code, false]);
  });

  test.for(['', '-o csv', '-o sheet', '-o sarif', '-o github'])(
    'a query with "%s" names the build',
    async (format, { local }) => {
      writeTree(local);
      expect((await local.run(`-k . -R --local --match owner=old ${format}`)).stdout).toMatch(
        /overlays\/dev.*overlays\/prod/s,
      );
    },
  );

  test("--inherit prefers the Namespace of the object's own build, and otherwise the builds must agree", async ({
    local,
  }) => {
    const inShop = (name) => configMap(name, {}, { namespace: 'shop' });
    const east = buildOf(local, 'east', inShop('east'), namespace('shop', 'e'));
    const west = buildOf(local, 'west', inShop('west'), namespace('shop', 'w'));
    const app = buildOf(local, 'app', inShop('app'));
    const inherit = async (...builds) => {
      const { records } = await local.records([...builds.flat(), 'cm', '--local', '--inherit', 'owner']);
      return records.map(({ result, changes }) => (result === 'failed' ? result : changes[0].to));
    };
    expect(await inherit(app, east)).toEqual(['e', 'e']);
    expect(await inherit(app, east, west)).toEqual(['failed', 'e', 'w']);
  });
});

describe('--local with an edit', () => {
  test.for(['', '-o yaml'])('"%s" prints every built object, and writes no file', async (format, { local }) => {
    writeTree(local);
    const before = local.read('base/a.yaml');
    const outcome = await local.run(`-k . -R --local -l team=accounts ${HANDOVER} ${format}`);
    const objects = documentsOf(outcome).flatMap((document) => document.items ?? document);
    expect(objects.map(({ metadata }) => metadata.annotations.owner)).toEqual(['old', 'other', 'new', 'other']);
    expect([outcome.code, local.read('base/a.yaml')]).toEqual([0, before]);
  });

  test.for([
    ['', ['new', 'old'], /key-on-pod-template/],
    ['--pod-template', ['old', 'new'], /1 changed/],
    ['--nested', ['new', 'new'], /2 changed, of the annotation maps in 1 object/],
  ])('"%s" gives an object and its pod template the owners %j', async ([flag, owners, message], { local }) => {
    const web = workload('Deployment', 'web', { annotations: { owner: 'old' }, template: { owner: 'old' } });
    const outcome = await local.run([
      ...buildOf(local, 'web', web),
      ...`--local ${HANDOVER} ${flag}`.trim().split(' '),
    ]);
    const [edited] = documentsOf(outcome);
    expect([edited, edited.spec.template].map(({ metadata }) => metadata.annotations.owner)).toEqual(owners);
    expect(outcome.stderr).toMatch(message);
  });

  test("keeps the comments of a chart's output", async ({ local, skip }) => {
    useOracles(local, skip, 'kubernetes-helm');
    local.write('chart/Chart.yaml', 'apiVersion: v2\nname: shop\nversion: 1.0.0\n');
    local.write('chart/templates/a.yaml', 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n');
    const { stdout } = await local.run(['--build', 'helm template chart', '--local', '--set-label', 'tier=web']);
    expect(stdout).toMatch(/# Source: shop\/templates\/a.yaml\n.*labels:\n +tier: web/s);
  });
});

describe('a sheet', () => {
  async function exportAndEditLastMatch(local, flags) {
    const { stdout } = await local.run([...flags, '--local', '--match', 'owner=old', '-o', 'sheet']);
    local.write('sheet.csv', stdout.replace(/,old,old,(?=.*\n$)/, ',new,old,'));
  }
  const changedIn = ({ records }) => records.filter(({ result }) => result === 'changed').map(({ build }) => build);

  test('goes back to the build of each row', async ({ local }) => {
    writeTree(local);
    await exportAndEditLastMatch(local, ['-k', 'base', '-k', 'overlays/dev']);
    expect(changedIn(await local.records('--table sheet.csv --local'))).toEqual(['overlays/dev']);
    expect(await local.run('--table sheet.csv --local -f base')).toMatchObject({ code: 2 });
    expect(await local.run('--table sheet.csv -k base')).toMatchObject({ code: 2 });

    local.write('base/kustomization.yaml', 'resources: [b.yaml]\n');
    const { code, stderr } = await local.run('--table sheet.csv --local');
    expect([code, stderr]).toEqual([1, expect.stringContaining('[edited-row-not-found]')]);
  });

  test('never runs the command in its rows', async ({ local }) => {
    const build = buildOf(local, 'a', configMap('a', { owner: 'old' }));
    await exportAndEditLastMatch(local, build);
    expect(changedIn(await local.records([...build, '--table', 'sheet.csv', '--local']))).toEqual(['cat a']);

    local.write('sheet.csv', local.read('sheet.csv').replace('cat a', 'touch ran'));
    const { code, stderr } = await local.run('--table sheet.csv --local');
    expect([code, stderr, existsSync(local.path('ran'))]).toEqual([2, expect.stringContaining('never run'), false]);
  });
});

describe('a build that gives no objects', () => {
  test.for([
    ["printf 'bad \\033[31m' >&2; exit 4", /exit code 4 \[build-failed\]\n {2}bad \\u001b\[31m/],
    ['no-such-helm template', /no-such-helm.*not found/],
    ['echo "a: b"', /\[build-empty\]/],
    ['echo "a: ["', /\[build-output-unreadable\]/],
    ['yes', /larger than the limit of 64 MiB/],
  ])('%s exits 1, and nothing is printed', async ([command, message], { local }) => {
    writeTree(local);
    const outcome = await local.run(['-k', 'base', '--build', command, '--local', '--set', 'k=v']);
    expect(outcome).toEqual({ code: 1, stdout: '', stderr: expect.stringMatching(message) });
  });

  test("kustomize's own error is shown", async ({ local }) => {
    local.write('kustomization.yaml', 'resources: [gone.yaml]\n');
    expect(await local.run('-k . --local')).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/gone.yaml.*no such file/),
    });
  });

  test('a missing kubectl is named', async ({ local }) => {
    writeTree(local);
    const { code, stderr } = await local.run('-k base --local', { env: { PATH: local.path('bin') } });
    expect([code, stderr]).toEqual([1, expect.stringContaining('kubectl is not in the PATH')]);
  });

  test('a password in the command is not printed', async ({ local }) => {
    const { stderr } = await local.run(['--local', '--build', 'echo --set db.password=sesame >&2; false']);
    expect(stderr).toContain('db.password=<redacted>');
    expect(stderr).not.toContain('sesame');
  });

  test('an interrupt ends the programs that a build started', async ({ local }) => {
    const { child, done } = local.launch(['--local', '--build', 'sleep 60 & echo $! >pid; wait']);
    await vi.waitFor(() => expect(local.read('pid')).toMatch(/\n/), 20_000);
    child.kill('SIGINT');
    expect((await done).code).toBe(130);
    const state = async () => (await local.exec(`ps -o stat= -p ${local.read('pid').trim()}`)).stdout;
    await expect.poll(state, { timeout: 20_000 }).toMatch(/^(Z|$)/);
  });
});

test.for([
  ['-k base -f base --local', /--filename cannot go with --kustomize/],
  ['--build true -f base --local', /--filename cannot go with --build/],
  ['--build true -R --local', /--recursive needs/],
  ['-k base --all-kinds', /--all-kinds cannot go with/],
  ['-k base --undo last', /--undo cannot go with --kustomize/],
  ['-k typo --local', /cannot read typo/],
  ['-k overlays --local', /add -R/],
  ['-k bin -R --local', /no kustomization to build/],
  ['-k base/a.yaml --local', /is a file/],
  ['-k https://example.com/base --local', /does not fetch URLs/],
  ['-k overlays/dev overlays/prod --local', /-k takes one folder/],
  ['-k base --local --rules build.yaml', /Put --build on the command line/],
])('%s exits 2', async ([args, message], { local }) => {
  writeTree(local);
  local.write('build.yaml', 'rules:\n- {name: r, build: "touch ran", match: owner}\n');
  expect(await local.run(args)).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
});

test('--in-place refuses a kustomization outside the repository', async ({ local }) => {
  writeTree(local);
  const outcome = await local.run(`-k ../base --in-place ${HANDOVER}`, { cwd: local.path('overlays') });
  expect(outcome).toMatchObject({ code: 2, stderr: expect.stringContaining('is outside it') });
});

test('-f on a kustomize tree suggests -k once', async ({ local }) => {
  writeTree(local);
  local.write('plain/a.yaml', configMap('a', { owner: 'old' }));
  const inTree = await local.run(`-f base -f overlays -R --in-place ${HANDOVER} --warnings-as-errors`);
  expect([inTree.code, inTree.stderr.match(/use -k/g)]).toEqual([0, ['use -k']]);
  expect((await local.run(`-f plain --in-place ${HANDOVER}`)).stderr).not.toContain('use -k');
});

test('-k completes paths', async ({ local }) => {
  expect((await local.run(['__complete', '-k', ''])).stdout).toBe((await local.run(['__complete', '-f', ''])).stdout);
});

test('a spinner counts the builds', async ({ local }) => {
  buildOf(local, 'a', configMap('a'));
  const { output, done } = local.terminal(
    "kubectl-annotate_where --local --build 'cat a' --build 'until [ -e go ]; do sleep 0.1; done; cat a'",
  );
  await vi.waitFor(() => expect(output.stdout).toContain('Finished 1 of 2 builds'), 20_000);
  local.write('go', '');
  expect((await done).code).toBe(0);
});

describe('without --local, builds name live objects', () => {
  test('an object of two builds is edited once, and others are left alone', async ({ cluster }) => {
    writeTree(cluster, cluster.namespace);
    await cluster.seed({ a: { owner: 'old' }, b: { owner: 'old' }, c: { owner: 'old' } });
    const { code, records } = await cluster.records(`-k overlays -R ${HANDOVER} --contexts *`);
    expect([code, records.map(({ context, name }) => `${context} ${name}`)]).toEqual([0, ['local a', 'local b']]);
    expect(await cluster.owners()).toEqual({ a: 'new', b: 'new', c: 'old' });
  });

  test('a plan and a journal store no part of the command', async ({ cluster }) => {
    await cluster.seed({ a: { owner: 'old' } });
    const unserved = { apiVersion: 'example.com/v1', kind: 'Unserved', metadata: { name: 'u' } };
    const build = buildOf(cluster, 'sesame', configMap('a'), unserved);
    for (const flag of ['--save-plan', '--journal']) {
      const file = `${flag.slice(2)}.jsonl`;
      expect(await cluster.run([...build, ...HANDOVER.split(' '), '--ignore-not-found', flag, file])).toMatchObject({
        code: 0,
      });
      expect(cluster.read(file)).toContain('$BUILD');
      expect(cluster.read(file)).not.toContain('sesame');
    }
  });
});
