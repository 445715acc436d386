import { expect } from 'vitest';
import { HANDOVER, many, test } from '../../support/fixtures.js';
import { printedCommand } from '../../support/printed-commands.js';

const historyOf = async (cluster) => (await cluster.records('--history')).records;
const runIdOf = ({ stderr }) => /the run (\w{8})\./.exec(stderr)[1];

test.concurrent.for([HANDOVER, '--all --remove owner'])(
  'undoing a run a second time does not reverse a later run that made the same edit: %s',
  async (edit, { cluster }) => {
    await cluster.seed(many(1));
    const first = runIdOf(await cluster.run(`cm ${edit}`));
    await cluster.run(`--undo ${first}`);
    const second = runIdOf(await cluster.run(`cm ${edit}`));
    const edited = await cluster.annotations();
    expect(await cluster.run(`--undo ${first}`)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`--undo ${second}`),
    });
    expect(await cluster.annotations()).toEqual(edited);
    expect([(await cluster.run(`--undo ${second}`)).code, await cluster.annotations()]).toEqual([0, many(1)]);
  },
);

test.concurrent('undoing a run that someone reverted by hand does not reverse a later run that made the same edit', async ({
  cluster,
}) => {
  await cluster.seed(many(1));
  const first = runIdOf(await cluster.run(`cm ${HANDOVER}`));
  await cluster.meddle('item-000', { annotations: { owner: 'old' } });
  await cluster.run(`cm ${HANDOVER}`);
  expect([(await cluster.run(`--undo ${first}`)).code, await cluster.owners()]).toEqual([1, { 'item-000': 'new' }]);
});

test.concurrent('undoing a run a second time does not reverse the same edit by a later run with --no-journal', async ({
  cluster,
}) => {
  await cluster.seed(many(1));
  const first = runIdOf(await cluster.run(`cm ${HANDOVER}`));
  await cluster.run(`--undo ${first}`);
  await cluster.run(`cm ${HANDOVER} --no-journal`);
  expect([(await cluster.run(`--undo ${first}`)).code, await cluster.owners()]).toEqual([1, { 'item-000': 'new' }]);
});

test.concurrent('applying a plan again adds a step to the same run, until all changes of that run are undone', async ({
  cluster,
}) => {
  const before = many(4, { owner: 'old', pager: 'p' });
  await cluster.seed(before);
  await cluster.run(`cm ${HANDOVER} --remove pager --save-plan plan`);
  const id = runIdOf(await cluster.run('--apply-plan plan --limit 3'));
  await cluster.run(`cm/item-000 --undo ${id}`);
  await cluster.meddle('item-001', { annotations: { pager: 'p' } });

  const repeatWarning = '2 objects: an earlier step made this change';
  expect((await cluster.run('--apply-plan plan --dry-run')).stderr).toContain(repeatWarning);
  const again = await cluster.run('--apply-plan plan');
  expect([again.code, runIdOf(again), again.stderr]).toEqual([0, id, expect.stringContaining(repeatWarning)]);
  expect(await cluster.annotations()).toEqual(many(4, { owner: 'new' }));
  expect((await historyOf(cluster)).at(-1)).toMatchObject({ id, changed: 4, undone: 0 });

  expect([(await cluster.run(`--undo ${id}`)).code, await cluster.annotations()]).toEqual([0, before]);
  expect((await historyOf(cluster)).at(-1)).toMatchObject({ id, changed: 4, undone: 4 });
  const newRun = await cluster.run('--apply-plan plan');
  expect(runIdOf(newRun)).not.toBe(id);
  expect(newRun.stderr).not.toContain('an earlier step');
});

test.concurrent('a key that already has its planned value does not fail the plan, and undo restores only the other keys', async ({
  cluster,
}) => {
  await cluster.seed({ a: { owner: 'old', pager: 'p' }, b: { owner: 'old', pager: 'p' } });
  await cluster.run(`cm ${HANDOVER} --remove pager --save-plan plan`);
  await cluster.meddle('a', { annotations: { owner: 'new' } });
  const { code, records } = await cluster.records('--apply-plan plan');
  expect([code, records[0].changes]).toEqual([0, [{ field: 'annotations', key: 'pager', from: 'p', to: null }]]);
  await cluster.meddle('b', { annotations: { pager: 'p' } });
  expect((await cluster.run('--undo last')).code).toBe(0);
  expect(await cluster.annotations()).toEqual({ a: { owner: 'new', pager: 'p' }, b: { owner: 'old', pager: 'p' } });
});

test.concurrent('if the run was killed before its patch, undo keeps a planned change that someone else made', async ({
  cluster,
}) => {
  await cluster.seed({ a: { owner: 'old', pager: 'p' } });
  let run;
  await cluster.proxy((request) => request.isPatch && request.attempt === 1 && request.hang(run.child.kill('SIGKILL')));
  run = cluster.launch(`cm ${HANDOVER} --remove pager`);
  await run.done;
  await cluster.meddle('a', { annotations: { pager: null } });
  expect((await cluster.records('--undo last')).results).toEqual({ a: 'skipped' });
  expect(await historyOf(cluster)).toMatchObject([{ changed: 0, unknown: 1 }]);
});

test.concurrent("if two steps were killed, undo takes back the second one's patch of what someone else left to do", async ({
  cluster,
}) => {
  await cluster.seed({ a: { owner: 'old', pager: 'p' } });
  await cluster.run(`cm ${HANDOVER} --remove pager --save-plan plan`);
  let step;
  await cluster.proxy(async (request) => {
    if (!request.isPatch || request.attempt > 2) return;
    if (request.attempt === 2) await request.forward();
    request.hang(step.child.kill('SIGKILL'));
  });
  step = cluster.launch('--apply-plan plan');
  await step.done;
  await cluster.meddle('a', { annotations: { owner: 'new' } });
  step = cluster.launch('--apply-plan plan');
  await step.done;
  expect(await cluster.annotations()).toEqual({ a: { owner: 'new' } });

  const [{ id }] = await historyOf(cluster);
  expect((await cluster.run(`--undo ${id}`)).code).toBe(0);
  expect(await cluster.annotations()).toEqual({ a: { owner: 'new', pager: 'p' } });
});

test.concurrent('after two teams were merged, --was undoes the change for only one of them', async ({ cluster }) => {
  await cluster.seed({ a: { owner: 'search' }, b: { owner: 'recs' }, c: { owner: 'search' } });
  const id = runIdOf(await cluster.run('cm --match owner --set owner=discovery'));
  const merged = await cluster.owners();
  expect(await cluster.run(`--undo ${id} --match owner=search`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('use --was'),
  });
  expect(await cluster.run(`--undo ${id} --was ownr=search`)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Did you mean owner?'),
  });
  for (const [args, code] of [
    [`--undo ${id} --was owner=serach`, 1],
    [`--undo ${id} --was owner!=`, 2],
    [`--apply-plan ${id} --was owner=search`, 2],
  ]) {
    expect((await cluster.run(args)).code, args).toBe(code);
  }
  expect(await cluster.owners()).toEqual(merged);
  expect((await cluster.records(`--inspect ${id} --was owner=recs`)).results).toEqual({ b: 'changed' });

  const firstStep = await cluster.run(`--undo ${id} --was owner=search --limit 1`);
  expect((await cluster.shell(printedCommand('finish', firstStep))).code).toBe(0);
  expect(await cluster.owners()).toEqual({ a: 'search', b: 'discovery', c: 'search' });
});

test.concurrent('--was leaves out, and counts, objects for which the run did not record the key', async ({
  cluster,
}) => {
  await cluster.seed({ a: { owner: 'x' }, b: { owner: 'new' } });
  await cluster.run('cm --match owner --set owner=new --set pager=p');
  const { results, stderr } = await cluster.records('--undo last --was owner!=y');
  expect([results, stderr]).toEqual([{ a: 'changed' }, expect.stringContaining('1 object: left out by --was')]);
});

test.concurrent('undo still works after the server has merged the oldest managedFields entries', async ({
  cluster,
}) => {
  await cluster.seed(many(1));
  await cluster.run(`cm ${HANDOVER}`);
  const path = `/api/v1/namespaces/${cluster.namespace}/configmaps/item-000`;
  for (let index = 0; index < 12; index++) {
    await cluster.api('PATCH', `${path}?fieldManager=m${index}`, { metadata: { annotations: { [`k${index}`]: 'v' } } });
  }
  const managers = (await cluster.api('GET', path)).metadata.managedFields.map(({ manager }) => manager);
  expect(managers).not.toContain('kubectl-annotate-where');
  expect([(await cluster.run('--undo last')).code, await cluster.owners()]).toEqual([0, { 'item-000': 'old' }]);
});

test.concurrent.for(['old', 'new'])(
  'the outcome is unknown if the reply is lost and someone else then writes the value "%s"',
  async (owner, { cluster }) => {
    await cluster.seed(many(1));
    await cluster.proxy(async (request) => {
      if (!request.isPatch || request.attempt > 1) return;
      await request.forward();
      for (const value of ['theirs', owner]) await cluster.meddle(request.name, { annotations: { owner: value } });
      request.reset();
    });
    const { code, records } = await cluster.records(`cm ${HANDOVER}`);
    expect([code, records[0].reason]).toEqual([1, expect.stringContaining('the outcome is unknown')]);
    expect(await historyOf(cluster)).toMatchObject([{ changed: 0, unknown: 1 }]);
  },
);

test.concurrent('--history counts objects as unknown if a full disk kept their results out of the journal', async ({
  cluster,
}) => {
  await cluster.seed(many(20));
  const { stderr } = await cluster.shell(`trap '' XFSZ; ulimit -f 5; kubectl annotate-where cm ${HANDOVER}`);
  expect(stderr).toMatch(/cannot add results to the journal.*20 changed/s);
  const [{ changed, unknown }] = await historyOf(cluster);
  expect([changed + unknown, changed < 20]).toEqual([20, true]);
  expect((await cluster.run('--history')).stdout).toContain(`${changed} (+${unknown} unknown)`);
});

test.concurrent.for(['-x', 'last'])(
  'the printed finish and undo commands work for a journal named "%s"',
  async (name, { cluster }) => {
    await cluster.seed(many(2));
    const { stderr } = await cluster.run(`cm ${HANDOVER} --limit 1 --journal=${name}`);
    for (const [purpose, owner] of Object.entries({ finish: 'new', undo: 'old' })) {
      expect((await cluster.shell(printedCommand(purpose, { stderr }))).code).toBe(0);
      expect(await cluster.owners()).toEqual({ 'item-000': owner, 'item-001': owner });
    }
  },
);
