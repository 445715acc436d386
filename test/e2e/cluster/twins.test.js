import { expect } from 'vitest';
import { apiOf } from '../../../scripts/lib/api.js';
import { startFaultProxy } from '../../support/fault-proxy.js';
import { linesOf, restoredTwice, test } from '../../support/fleet.js';

const SWAP = 'cm --contexts east,alias --map owner=swap.csv';
const RED = { a: { owner: 'red' } };

/** Makes `alias` a second address of a control plane. */
async function addAlias(fleet, intercept, plane = fleet.east.plane, namespace = fleet.namespace) {
  const proxy = await startFaultProxy(plane, intercept);
  fleet.onClose(proxy.close);
  fleet.define('alias', plane, { namespace, cluster: { server: proxy.server } });
  fleet.write('swap.csv', 'red,blue\nblue,red\n');
}

test('contexts with one address have their common objects merged up front', async ({ fleet }) => {
  await fleet.seed(RED);
  await addAlias(fleet);
  fleet.define('alias', fleet.east.plane, { namespace: fleet.namespace });
  const run = await fleet.records(`${SWAP} --max-matches 1`);
  expect([linesOf(run), await fleet.owners()]).toEqual([['east a changed'], { a: 'blue' }]);
  expect(run.stderr).toContain('handled once, in context east');
});

test('an object at two addresses is swapped once, directly or by a plan, and undone once', async ({ fleet }) => {
  await fleet.seed(RED);
  await addAlias(fleet);
  expect((await fleet.run(`${SWAP} --save-plan plan`)).stderr).toContain('Each real object is edited once');
  for (const command of [SWAP, '--apply-plan plan']) {
    const run = await fleet.records(command);
    expect([run.code, linesOf(run)]).toEqual([0, ['east a changed', 'alias a skipped']]);
    expect(run.records[1].reason).toBe('it is the same object as in context east');
    expect(await fleet.owners()).toEqual({ a: 'blue' });
    expect(linesOf(await fleet.records('--undo last --contexts east,alias'))).toEqual(['east a changed']);
    expect(await fleet.owners()).toEqual({ a: 'red' });
  }
});

test('the second address edits what the first was refused', async ({ fleet }) => {
  await fleet.seed(RED);
  await addAlias(fleet);
  await fleet.east.proxy((request) => request.isPatch && request.refuse(403));
  expect(linesOf(await fleet.records(SWAP))).toEqual(['east a failed', 'alias a changed']);
  expect(await fleet.owners()).toEqual({ a: 'blue' });
});

test('a twin that cannot be compared fails, and is not swapped back', async ({ fleet }) => {
  await fleet.seed(RED);
  await addAlias(fleet);
  await fleet.east.proxy((request) => request.name === 'a' && !request.isPatch && request.refuse(403));
  const { records } = await fleet.records(SWAP);
  expect(records[1].reason).toContain('cannot tell whether it is the same object as in context east');
  expect(await fleet.owners()).toEqual({ a: 'blue' });
});

test("a twin whose reply is lost does not claim its sibling's change", async ({ fleet }) => {
  await fleet.seed(RED);
  await addAlias(fleet, (request) => request.isPatch && request.attempt === 1 && request.reset());
  expect(linesOf(await fleet.records(SWAP))).toEqual(['east a changed', 'alias a failed']);
  expect(await fleet.owners()).toEqual({ a: 'blue' });
  await fleet.run('--undo last --contexts east,alias');
  expect(await fleet.owners()).toEqual({ a: 'red' });
});

test('two clusters from one backup are both edited, conflict or not', { timeout: 240_000 }, async ({ fleet }) => {
  const collection = '/api/v1/namespaces/default/configmaps';
  const planes = await restoredTwice(fleet, async (api) => {
    for (const name of ['a', 'b']) await api('POST', collection, { metadata: { name, annotations: RED.a } });
  });
  try {
    const [first, second] = planes.map(apiOf);
    const read = async (api) => (await api('GET', collection)).items.map(({ metadata }) => metadata);
    expect(await read(second)).toEqual(await read(first));

    fleet.define('east', planes[0], { namespace: 'default' });
    const meddle = ({ isPatch, name, attempt }) =>
      isPatch && name === 'b' && attempt === 1 && second('PATCH', `${collection}/b`, { data: { rival: 'yes' } });
    await addAlias(fleet, meddle, planes[1], 'default');
    const owners = async () => [...(await read(first)), ...(await read(second))].map((one) => one.annotations.owner);
    const run = await fleet.records(SWAP);
    expect(linesOf(run)).toEqual(['east a changed', 'east b changed', 'alias a changed', 'alias b changed']);
    expect(await owners()).toEqual(Array(4).fill('blue'));
    await fleet.run('--undo last --contexts east,alias');
    expect(await owners()).toEqual(Array(4).fill('red'));
  } finally {
    await Promise.all(planes.map((plane) => plane.stop()));
  }
});
