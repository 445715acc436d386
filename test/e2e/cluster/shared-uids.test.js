import { expect } from 'vitest';
import { HANDOVER, many, test, uniqueName } from '../../support/fixtures.js';
import { defineWidgets } from '../../support/objects.js';
import { parseLines } from '../../support/sandbox.js';

/** Forwards a request to the server, and passes the text of the reply through `rewrite` before returning it. */
async function forwardAndRewriteReply(request, rewrite) {
  delete request.headers['accept-encoding'];
  const { status, body } = await request.forward();
  request.send({ status, headers: { 'content-type': 'application/json' }, body: rewrite(body.toString()) });
}

test('objects that share a uid, like OpenShift image stream tags, are each edited and restored by undo', async ({
  cluster,
}) => {
  const uids = new Map((await cluster.seed(many(8))).map(({ metadata }) => [metadata.name, metadata.uid]));
  const [sharedUid] = uids.values();
  let inFlight = 0;
  let maxInFlight = 0;
  await cluster.proxy(async (request) => {
    if (request.isPatch) {
      request.body.metadata.uid = uids.get(request.name);
      maxInFlight = Math.max(maxInFlight, ++inFlight);
    }
    await forwardAndRewriteReply(request, (text) =>
      text.replace(new RegExp([...uids.values()].join('|'), 'g'), sharedUid),
    );
    if (request.isPatch) inFlight--;
  });
  const allWithResult = (result) => Array(8).fill(expect.objectContaining({ uid: sharedUid, result }));

  expect((await cluster.records(`cm ${HANDOVER} --save-plan plan`)).records).toEqual(allWithResult('planned'));
  expect((await cluster.records('--apply-plan plan --journal journal')).records).toEqual(allWithResult('changed'));
  expect((await cluster.records('--undo journal')).records).toEqual(allWithResult('changed'));
  expect([maxInFlight, await cluster.annotations()]).toEqual([1, many(8)]);
  expect(['plan', 'journal'].map((file) => parseLines(cluster.read(file))[0].version)).toEqual([2, 2]);
});

test('an object that is served as two types, like an OpenShift Project, is edited once through its original type', async ({
  cluster,
}) => {
  const key = uniqueName();
  const { type, widget } = await defineWidgets(cluster, { type: 'object' });
  const [original] = await cluster.seed({ a: { [key]: 'old' } });
  await cluster.create(widget('a', { [key]: 'old' }));
  const duplicate = await cluster.get(`${type} a`);
  const proxy = await cluster.proxy(async (request) => {
    // Delay the list of the original type, to check that the order of the replies does not matter.
    if (request.name === 'configmaps') await expect.poll(() => proxy.faults().length).toBe(1);
    if (request.name === 'widgets')
      await forwardAndRewriteReply(request, (text) => text.replace(duplicate.metadata.uid, original.metadata.uid));
  });
  expect(await cluster.run(`${type},cm --match ${key} --set ${key}=new`)).toMatchObject({
    code: 0,
    stdout: 'configmap/a annotated\n',
    stderr: expect.stringContaining(`also served as ${type}, and handled once, as configmaps`),
  });
});
