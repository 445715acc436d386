import { expect } from 'vitest';
import { HANDOVER, many, test, uniqueName } from '../../support/fixtures.js';
import { defineWidgets } from '../../support/objects.js';
import { parseLines } from '../../support/sandbox.js';

/** Passes a request on, and its reply back with the text rewritten. */
async function rewriting(request, rewrite) {
  delete request.headers['accept-encoding'];
  const { status, body } = await request.forward();
  request.send({ status, headers: { 'content-type': 'application/json' }, body: rewrite(body.toString()) });
}

test('objects that share a uid, as the tags of an image stream do, are each edited and undone', async ({ cluster }) => {
  const uids = new Map((await cluster.seed(many(8))).map(({ metadata }) => [metadata.name, metadata.uid]));
  const [shared] = uids.values();
  let inFlight = 0;
  let peak = 0;
  await cluster.proxy(async (request) => {
    if (request.isPatch) {
      request.body.metadata.uid = uids.get(request.name);
      peak = Math.max(peak, ++inFlight);
    }
    await rewriting(request, (text) => text.replace(new RegExp([...uids.values()].join('|'), 'g'), shared));
    if (request.isPatch) inFlight--;
  });
  const all = (result) => Array(8).fill(expect.objectContaining({ uid: shared, result }));

  expect((await cluster.records(`cm ${HANDOVER} --save-plan plan`)).records).toEqual(all('planned'));
  expect((await cluster.records('--apply-plan plan --journal journal')).records).toEqual(all('changed'));
  expect((await cluster.records('--undo journal')).records).toEqual(all('changed'));
  expect([peak, await cluster.annotations()]).toEqual([1, many(8)]);
  expect(['plan', 'journal'].map((file) => parseLines(cluster.read(file))[0].version)).toEqual([2, 2]);
});

test('an object that two types serve, as a Namespace is a Project, is edited once, as the original', async ({
  cluster,
}) => {
  const key = uniqueName();
  const { type, widget } = await defineWidgets(cluster, { type: 'object' });
  const [original] = await cluster.seed({ a: { [key]: 'old' } });
  await cluster.create(widget('a', { [key]: 'old' }));
  const view = await cluster.get(`${type} a`);
  const proxy = await cluster.proxy(async (request) => {
    // The original comes last, which must not matter.
    if (request.name === 'configmaps') await expect.poll(() => proxy.faults().length).toBe(1);
    if (request.name === 'widgets')
      await rewriting(request, (text) => text.replace(view.metadata.uid, original.metadata.uid));
  });
  expect(await cluster.run(`${type},cm --match ${key} --set ${key}=new`)).toMatchObject({
    code: 0,
    stdout: 'configmap/a annotated\n',
    stderr: expect.stringContaining(`also served as ${type}, and handled once, as configmaps`),
  });
});
