import { expect } from 'vitest';
import { apiOf } from '../../../scripts/lib/api.js';
import { startFaultProxy } from '../../support/fault-proxy.js';
import { linesOf, restoredTwice, test } from '../../support/fleet.js';

const SWAP_OWNERS = 'cm --contexts east,alias --map owner=swap.csv';
const RED_OWNER = { a: { owner: 'red' } };

/** Adds a context named "alias" that reaches a control plane at a second address, and writes the file for SWAP_OWNERS. */
async function addAliasContext(fleet, intercept, plane = fleet.east.plane, namespace = fleet.namespace) {
  const proxy = await startFaultProxy(plane, intercept);
  fleet.onClose(proxy.close);
  fleet.define('alias', plane, { namespace, cluster: { server: proxy.server } });
  fleet.write('swap.csv', 'red,blue\nblue,red\n');
}

test('an object that is found through two contexts with the same server address counts as one match', async ({
  fleet,
}) => {
  await fleet.seed(RED_OWNER);
  await addAliasContext(fleet);
  fleet.define('alias', fleet.east.plane, { namespace: fleet.namespace });
  const run = await fleet.records(`${SWAP_OWNERS} --max-matches 1`);
  expect([linesOf(run), await fleet.owners()]).toEqual([['east a changed'], { a: 'blue' }]);
  expect(run.stderr).toContain('handled once, in context east');
});

test('an object that is found at two server addresses is edited once, directly or by a plan, and undone once', async ({
  fleet,
}) => {
  await fleet.seed(RED_OWNER);
  await addAliasContext(fleet);
  expect((await fleet.run(`${SWAP_OWNERS} --save-plan plan`)).stderr).toContain('[same-uid-in-contexts]');
  for (const command of [SWAP_OWNERS, '--apply-plan plan']) {
    const run = await fleet.records(command);
    expect([run.code, linesOf(run)]).toEqual([0, ['east a changed', 'alias a skipped']]);
    expect(run.records[1].reason).toBe('it is the same object as in context east');
    expect(await fleet.owners()).toEqual({ a: 'blue' });
    expect(linesOf(await fleet.records('--undo last --contexts east,alias'))).toEqual(['east a changed']);
    expect(await fleet.owners()).toEqual({ a: 'red' });
  }
});

test('if the patch is refused in the first context, the object is edited through the second context', async ({
  fleet,
}) => {
  await fleet.seed(RED_OWNER);
  await addAliasContext(fleet);
  await fleet.east.proxy((request) => request.isPatch && request.refuse(403));
  expect(linesOf(await fleet.records(SWAP_OWNERS))).toEqual(['east a failed', 'alias a changed']);
  expect(await fleet.owners()).toEqual({ a: 'blue' });
});

test('an object fails in the second context, and is not edited twice, if the plugin cannot tell whether it is the same object', async ({
  fleet,
}) => {
  await fleet.seed(RED_OWNER);
  await addAliasContext(fleet);
  await fleet.east.proxy((request) => request.name === 'a' && !request.isPatch && request.refuse(403));
  const { records } = await fleet.records(SWAP_OWNERS);
  expect(records[1].reason).toContain('cannot tell whether it is the same object as in context east');
  expect(await fleet.owners()).toEqual({ a: 'blue' });
});

test('after a lost reply in the second context, the change by the first context is not counted again', async ({
  fleet,
}) => {
  await fleet.seed(RED_OWNER);
  await addAliasContext(fleet, (request) => request.isPatch && request.attempt === 1 && request.reset());
  expect(linesOf(await fleet.records(SWAP_OWNERS))).toEqual(['east a changed', 'alias a failed']);
  expect(await fleet.owners()).toEqual({ a: 'blue' });
  await fleet.run('--undo last --contexts east,alias');
  expect(await fleet.owners()).toEqual({ a: 'red' });
});

test('two clusters that were restored from one backup are both edited, even after a conflict', {
  timeout: 240_000,
}, async ({ fleet }) => {
  const collection = '/api/v1/namespaces/default/configmaps';
  const planes = await restoredTwice(fleet, async (api) => {
    for (const name of ['a', 'b']) await api('POST', collection, { metadata: { name, annotations: RED_OWNER.a } });
  });
  try {
    const [first, second] = planes.map(apiOf);
    const read = async (api) => (await api('GET', collection)).items.map(({ metadata }) => metadata);
    expect(await read(second)).toEqual(await read(first));

    fleet.define('east', planes[0], { namespace: 'default' });
    const causeConflict = ({ isPatch, name, attempt }) =>
      isPatch && name === 'b' && attempt === 1 && second('PATCH', `${collection}/b`, { data: { changed: 'yes' } });
    await addAliasContext(fleet, causeConflict, planes[1], 'default');
    const owners = async () =>
      [...(await read(first)), ...(await read(second))].map((metadata) => metadata.annotations.owner);
    const run = await fleet.records(SWAP_OWNERS);
    expect(linesOf(run)).toEqual(['east a changed', 'east b changed', 'alias a changed', 'alias b changed']);
    expect(await owners()).toEqual(Array(4).fill('blue'));
    await fleet.run('--undo last --contexts east,alias');
    expect(await owners()).toEqual(Array(4).fill('red'));
  } finally {
    await Promise.all(planes.map((plane) => plane.stop()));
  }
});
