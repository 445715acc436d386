import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { HANDOVER, many, plane, test } from '../../support/fixtures.js';
import { service } from '../../support/objects.js';
import { printedCommand } from '../../support/printed-commands.js';

const historyOf = async (sandbox) => (await sandbox.records('--history')).records;

function createStateFolder({ env }) {
  const folder = path.join(env.XDG_STATE_HOME, 'kubectl-annotate-where');
  mkdirSync(folder, { recursive: true });
  return folder;
}

test('--history lists each run with its command, message and counts, and an id that undoes it', async ({ cluster }) => {
  await cluster.seed(many(3));
  await cluster.run(`cm ${HANDOVER} --save-plan plan --message PLAT-123`);
  const { stderr } = await cluster.run('--apply-plan plan');
  await cluster.run('cm --all --set tier=gold --journal elsewhere');

  const [second, first] = await historyOf(cluster);
  expect(second).toMatchObject({
    command: 'kubectl annotate-where cm --all --set tier=gold --journal elsewhere',
    message: null,
    file: cluster.path('elsewhere'),
  });
  expect(first).toMatchObject({ contexts: ['local'], message: 'PLAT-123', changed: 3, undone: 0 });
  expect(stderr).toContain(`the run ${first.id}`);

  expect((await cluster.run(`--undo ${first.id} --journal undo`)).code).toBe(0);
  expect(await cluster.annotations()).toEqual(many(3, { owner: 'old', tier: 'gold' }));
  const [undo, , original] = await historyOf(cluster);
  expect([undo.changed, original.undone]).toEqual([3, 3]);
  await cluster.run(`--undo ${undo.id}`);
  expect((await historyOf(cluster)).at(-1).undone).toBe(0);

  const table = await cluster.run('--history', { env: { KUBECONFIG: 'none' } });
  expect(table.stdout).toMatch(new RegExp(`${first.id} .* local +3 +0 +\\S+ +PLAT-123 +--apply-plan plan`));
  const completions = await cluster.exec(['kubectl_complete-annotate_where', '--undo', '']);
  expect(completions.stdout).toMatch(new RegExp(`^last\\n.*${first.id}\\t.*PLAT-123`, 's'));
});

test('the command that is stored in a journal contains no token or password', async ({ cluster }) => {
  await cluster.seed(many(1));
  const server = plane.server.replace('//', '//name:hunter2@');
  await cluster.run(`cm ${HANDOVER} --token ${plane.tokens.engineer} -s${server}`);
  expect((await historyOf(cluster))[0].command).toContain('--token "$TOKEN"');
  expect(readFileSync(cluster.journals()[0], 'utf8')).not.toMatch(new RegExp(`hunter2|${plane.tokens.engineer}`));
});

test.for(['journal', 'plan'])(
  'one command undoes a run that was finished in several steps from its %s',
  async (source, { cluster }) => {
    await cluster.seed(many(3));
    let lastAllowedIndex = 0;
    await cluster.proxy(
      (request) => request.isPatch && request.name > `item-00${lastAllowedIndex}` && request.refuse(403),
    );
    await cluster.run(`cm ${HANDOVER} --save-plan plan`);
    let step = await cluster.run('--apply-plan plan');
    while (++lastAllowedIndex < 3)
      step = await cluster.shell(
        source === 'plan' ? 'kubectl annotate-where --apply-plan plan' : printedCommand('finish', step),
      );
    expect(await historyOf(cluster)).toMatchObject([{ changed: 3 }]);

    expect((await cluster.records('--undo last --dry-run')).results).toEqual({ 'item-002': 'planned' });
    expect((await cluster.shell(printedCommand('undo', step))).code).toBe(0);
    expect(await cluster.annotations()).toEqual(many(3));
    expect((await historyOf(cluster)).at(-1)).toMatchObject({ changed: 3, undone: 3 });
  },
);

test.for([
  ['svc', ['web']],
  ['cm/a', ['a']],
  ['-l app=x', ['b']],
  ['--match owner=new --match tier', ['a']],
  ['--where @.spec.ports', ['web']],
  ['-n another', []],
])('%s limits an undo to the objects that match it now', async ([args, names], { cluster }) => {
  await cluster.seed({ a: { owner: 'old' }, b: { owner: 'old' } });
  await cluster.create(service('web', { owner: 'old' }));
  await cluster.run(`cm,svc ${HANDOVER}`);
  await cluster.meddle('a', { annotations: { tier: 'gold' } });
  await cluster.meddle('b', { labels: { app: 'x' } });
  expect((await cluster.run(`${args} --undo last`)).code).toBe(0);
  const owners = Object.entries(await cluster.owners('cm,svc'));
  expect(owners.filter(([, owner]) => owner === 'old').map(([name]) => name)).toEqual(names);
});

test('a mistyped selection or run id with --apply-plan or --undo is an error, and changes nothing', async ({
  cluster,
}) => {
  await cluster.seed(many(1));
  await cluster.run(`cm ${HANDOVER} --save-plan plan`);
  expect((await cluster.run('--apply-plan plan --match owner!=')).code).toBe(2);
  expect(await cluster.run('cm/typo --apply-plan plan')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('has no cm "typo"'),
  });
  expect((await cluster.run('--undo 0123abcd')).code).toBe(2);
  expect(await cluster.annotations()).toEqual(many(1));
});

test('--inspect needs no cluster to show the preview of a plan, or a run given by its id', async ({ cluster }) => {
  await cluster.seed(many(2));
  const preview = await cluster.records(`cm ${HANDOVER} --save-plan plan --message PLAT-1`);
  const offline = { env: { KUBECONFIG: 'none' } };
  const { records, stderr } = await cluster.records('--inspect plan', offline);
  expect(records).toEqual(preview.records.map((record) => ({ ...record, annotations: {} })));
  expect(stderr).toContain('Message: PLAT-1');

  await cluster.run('--apply-plan plan');
  const [{ id }] = await historyOf(cluster);
  expect(await cluster.run(`--inspect ${id}`, offline)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/ {2}- owner: old\n {2}\+ owner: new\n.*2 changed/s),
    stderr: '',
  });
});

test('--history lists a version 1 journal without its command, and warns about a damaged journal', async ({
  local,
}) => {
  const folder = createStateFolder(local);
  const fixture = new URL('../../fixtures/journal-v1.jsonl', import.meta.url);
  const { id, created } = JSON.parse(readFileSync(fixture, 'utf8').split('\n')[0]);
  copyFileSync(fixture, path.join(folder, `2026-01-01T000000.000Z-0123456789ab-${id.slice(0, 8)}.jsonl`));
  writeFileSync(path.join(folder, '2026-01-02T000000.000Z-0123456789ab-00000000.jsonl'), '{"format"');
  const { code, records, stderr } = await local.records('--history');
  expect([code, stderr]).toEqual([0, expect.stringMatching(/^Warning: .*00000000.jsonl.*\[journal-unreadable\]/)]);
  expect(records).toMatchObject([{ id: id.slice(0, 8), created, command: null, changed: 1, undone: 0 }]);
});

test('--history reads only the start and the end of a complete journal', async ({ cluster }) => {
  await cluster.seed(many(3));
  await cluster.run(`cm ${HANDOVER}`);
  const [file] = cluster.journals();
  writeFileSync(file, readFileSync(file, 'utf8').replace('"name":"item-001"', 'never read'));
  expect(await cluster.records('--history')).toMatchObject({ stderr: '', records: [{ changed: 3 }] });
});

/** Makes a run of three steps, each of which changes one object. */
async function runInThreeSteps(cluster, flags = '') {
  await cluster.seed(many(3));
  await cluster.run(`cm ${HANDOVER} --limit 1 ${flags}`);
  const [{ id }] = await historyOf(cluster);
  await cluster.run(`--apply-plan ${id} --limit 1`);
  await cluster.run(`--apply-plan ${id}`);
  const journals = cluster.journals().filter((file) => file.endsWith('.jsonl'));
  return { id, journals: journals.sort() };
}

test.for(['moved', 'deleted'])(
  'if the first journal of a run is %s, the run keeps its id, and --undo only lists the other journals',
  async (howLost, { cluster }) => {
    const { id, journals } = await runInThreeSteps(cluster, howLost === 'moved' ? '--journal first' : '');
    rmSync(howLost === 'moved' ? cluster.path('first') : journals.shift());
    expect(await historyOf(cluster)).toMatchObject([{ id, changed: 2 }]);

    const { code, stderr } = await cluster.run(`--undo ${id}`);
    expect(code).toBe(2);
    for (const file of journals) expect(stderr).toContain(file);
    expect(await cluster.annotations()).toEqual(many(3, { owner: 'new' }));
  },
);

test('an undo warns about a damaged journal only if it could be a step of the run being undone', async ({
  cluster,
}) => {
  const { id, journals } = await runInThreeSteps(cluster);
  writeFileSync(journals[1], `x${readFileSync(journals[1], 'utf8')}`);
  const { stderr } = await cluster.run(`--undo ${id}`);
  expect(stderr).toContain(`may be a step of the run ${id}`);
  expect(stderr).toContain(journals[1]);

  const [undo] = await historyOf(cluster);
  expect((await cluster.run(`--undo ${undo.id}`)).stderr).not.toContain(journals[1]);
});

test('--inspect says whether it shows a run or a later step of a run', async ({ cluster }) => {
  const { id, journals } = await runInThreeSteps(cluster);
  expect((await cluster.run(`--inspect ${id}`)).stdout).toContain(`The run ${id} of`);
  expect((await cluster.run(`--inspect ${journals[1]}`)).stdout).toContain(`A later step of the run ${id}, of`);
});

test('--inspect of a journal says "failed" for an object that failed, and not "would fail"', async ({ cluster }) => {
  await cluster.seed(many(1));
  await cluster.proxy((request) => request.isPatch && request.refuse(403));
  await cluster.run(`cm ${HANDOVER} --journal journal`);
  expect((await cluster.run('--inspect journal')).stdout).toContain(') failed: the run could not change it');
});

test('the command that finishes a run with --match leaves out objects that no longer match', async ({ cluster }) => {
  await cluster.seed(many(3, { owner: 'old', wave: '1' }));
  await cluster.run(`cm ${HANDOVER} --save-plan plan`);
  const firstStep = await cluster.run('--apply-plan plan --match wave=1 --limit 1');
  await cluster.meddle('item-001', { annotations: { wave: '2' } });
  expect((await cluster.shell(printedCommand('finish', firstStep))).code).toBe(0);
  expect(Object.values(await cluster.owners())).toEqual(['new', 'old', 'new']);
});
