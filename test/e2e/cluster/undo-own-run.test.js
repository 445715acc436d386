import { expect } from 'vitest';
import { HANDOVER, many, test } from '../../support/fixtures.js';

const historyOf = async (cluster) => (await cluster.records('--history')).records;
const idOf = ({ stderr }) => /the run (\w{8})\./.exec(stderr)[1];

test.concurrent.for([HANDOVER, '--all --remove owner'])(
  'undoing a run again leaves a later run with the same edit alone: %s',
  async (edit, { cluster }) => {
    await cluster.seed(many(1));
    const first = idOf(await cluster.run(`cm ${edit}`));
    await cluster.run(`--undo ${first}`);
    const second = idOf(await cluster.run(`cm ${edit}`));
    const edited = await cluster.annotations();
    expect(await cluster.run(`--undo ${first}`)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`--undo ${second}`),
    });
    expect(await cluster.annotations()).toEqual(edited);
    expect([(await cluster.run(`--undo ${second}`)).code, await cluster.annotations()]).toEqual([0, many(1)]);
  },
);

test.concurrent('an undo leaves the same edit by a later run, after the first was set back by hand', async ({
  cluster,
}) => {
  await cluster.seed(many(1));
  const first = idOf(await cluster.run(`cm ${HANDOVER}`));
  await cluster.meddle('item-000', { annotations: { owner: 'old' } });
  await cluster.run(`cm ${HANDOVER}`);
  expect([(await cluster.run(`--undo ${first}`)).code, await cluster.owners()]).toEqual([1, { 'item-000': 'new' }]);
});

test.concurrent('an undo leaves the same edit by a run with no journal, once the first run is undone', async ({
  cluster,
}) => {
  await cluster.seed(many(1));
  const first = idOf(await cluster.run(`cm ${HANDOVER}`));
  await cluster.run(`--undo ${first}`);
  await cluster.run(`cm ${HANDOVER} --no-journal`);
  expect([(await cluster.run(`--undo ${first}`)).code, await cluster.owners()]).toEqual([1, { 'item-000': 'new' }]);
});

test.concurrent('while any change of its run stands, applying a plan is a further step', async ({ cluster }) => {
  const before = many(4, { owner: 'old', pager: 'p' });
  await cluster.seed(before);
  await cluster.run(`cm ${HANDOVER} --remove pager --save-plan plan`);
  const id = idOf(await cluster.run('--apply-plan plan --limit 3'));
  await cluster.run(`cm/item-000 --undo ${id}`);
  await cluster.meddle('item-001', { annotations: { pager: 'p' } });

  const redone = '2 objects: an earlier step made this change';
  expect((await cluster.run('--apply-plan plan --dry-run')).stderr).toContain(redone);
  const again = await cluster.run('--apply-plan plan');
  expect([again.code, idOf(again), again.stderr]).toEqual([0, id, expect.stringContaining(redone)]);
  expect(await cluster.annotations()).toEqual(many(4, { owner: 'new' }));
  expect((await historyOf(cluster)).at(-1)).toMatchObject({ id, changed: 4, undone: 0 });

  expect([(await cluster.run(`--undo ${id}`)).code, await cluster.annotations()]).toEqual([0, before]);
  expect((await historyOf(cluster)).at(-1)).toMatchObject({ id, changed: 4, undone: 4 });
  const anew = await cluster.run('--apply-plan plan');
  expect(idOf(anew)).not.toBe(id);
  expect(anew.stderr).not.toContain('an earlier step');
});

test.concurrent('a key that has its planned value is no drift, and an undo takes back only the rest', async ({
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

test.concurrent('after a kill before the patch, an undo leaves a part that someone else made', async ({ cluster }) => {
  await cluster.seed({ a: { owner: 'old', pager: 'p' } });
  let run;
  await cluster.proxy((request) => request.isPatch && request.attempt === 1 && request.hang(run.child.kill('SIGKILL')));
  run = cluster.launch(`cm ${HANDOVER} --remove pager`);
  await run.done;
  await cluster.meddle('a', { annotations: { pager: null } });
  expect((await cluster.records('--undo last')).results).toEqual({ a: 'skipped' });
  expect(await historyOf(cluster)).toMatchObject([{ changed: 0, unknown: 1 }]);
});

test.concurrent('--was takes back one of two merged teams', async ({ cluster }) => {
  await cluster.seed({ a: { owner: 'search' }, b: { owner: 'recs' }, c: { owner: 'search' } });
  const id = idOf(await cluster.run('cm --match owner --set owner=discovery'));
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

  const canary = await cluster.run(`--undo ${id} --was owner=search --limit 1`);
  expect((await cluster.shell(/To finish: (.*)/.exec(canary.stderr)[1])).code).toBe(0);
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

test.concurrent('the server merging old field managers is no other writer', async ({ cluster }) => {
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
  'a lost reply is unknown if someone then writes the value %s',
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

test.concurrent('the history marks a count that a full disk left incomplete', async ({ cluster }) => {
  await cluster.seed(many(20));
  const { stderr } = await cluster.shell(`trap '' XFSZ; ulimit -f 5; kubectl annotate-where cm ${HANDOVER}`);
  expect(stderr).toMatch(/cannot add results to the journal.*20 changed/s);
  const [{ changed, unknown }] = await historyOf(cluster);
  expect([changed + unknown, changed < 20]).toEqual([20, true]);
  expect((await cluster.run('--history')).stdout).toContain(`${changed} (+${unknown} unknown)`);
});

test.concurrent.for(['-x', 'last'])('the printed commands run for a journal called %s', async (name, { cluster }) => {
  await cluster.seed(many(2));
  const { stderr } = await cluster.run(`cm ${HANDOVER} --limit 1 --journal=${name}`);
  for (const purpose of ['finish', 'undo']) {
    expect((await cluster.shell(new RegExp(`To ${purpose}: (.*)`).exec(stderr)[1])).code).toBe(0);
  }
  expect(await cluster.owners()).toEqual({ 'item-000': 'old', 'item-001': 'new' });
});
