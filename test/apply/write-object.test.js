import { expect, test } from 'vitest';
import { DuplicateObjectTracker } from '../../src/apply/duplicate-object-tracker.ts';
import { writeObject } from '../../src/apply/write-object.ts';
import { toObjectRef } from '../../src/model/object.ts';
import { makePlan } from '../../src/plan/make-plan.ts';
import { connectionReset, fakeServer, statusError } from '../support/fake-server.js';
import { evaluatorOf } from '../support/options.js';

const HANDOVER = 'cm --match owner=old --set owner=new';
const APPEND = 'cm --match owner --replace owner=/$/-moved/';

/** Plans an edit of the server's object, and returns the function that writes it. */
async function planEdit(server, args) {
  const { evaluator } = await evaluatorOf(args, { isLive: true, isRecorded: true });
  const { object } = await server.read();
  const candidate = {
    is: 'present',
    ref: toObjectRef(object, server.cluster.context),
    object,
    matchesFieldSelector: true,
    isInRuleScope: () => true,
  };
  const writeTarget = { resourceClient: server, resourceVersion: object.metadata.resourceVersion };
  const source = {
    async search(onPage) {
      await onPage([{ ...candidate, writeTarget }]);
      return { searched: '', diagnostics: [], sortMatches: (matches) => ({ matches }) };
    },
  };
  const { items } = await makePlan({ source, evaluator, advisors: [], pickDisplayValues: () => ({}), onProgress() {} });
  return async (options) => {
    const defaults = { fieldManager: 'plugin', dryRun: false, duplicateTracker: new DuplicateObjectTracker() };
    const { result } = await writeObject(items[0], [], { ...defaults, ...options });
    return { ...result, code: result.reason?.code, owner: server.object?.metadata.annotations.owner };
  };
}

async function setUp(args = HANDOVER) {
  const server = fakeServer({ owner: 'old' });
  return { server, write: await planEdit(server, args) };
}

test('a patch holds only the changed keys', async () => {
  const { server, write } = await setUp();
  expect(await write()).toMatchObject({ result: 'changed', owner: 'new' });
  expect(server.patches).toEqual([{ metadata: { annotations: { owner: 'new' } } }]);
});

test('a server dry run stores nothing, and stays planned', async () => {
  const { write } = await setUp();
  expect(await write({ dryRun: true })).toMatchObject({ result: 'planned', owner: 'old' });
});

test.for([
  ['changes another key', { note: 'x' }, { result: 'changed', owner: 'new' }],
  [
    'takes the object out of the selection',
    { owner: 'other' },
    { result: 'skipped', code: 'no-longer-matches', owner: 'other' },
  ],
])('a conflict with someone who %s', async ([, theirChanges, expected]) => {
  const { server, write } = await setUp();
  server.write('other', theirChanges);
  expect(await write()).toMatchObject(expected);
});

test('after a conflict the value is computed again, and journalled before it is sent', async () => {
  const { server, write } = await setUp(APPEND);
  server.write('other', { owner: 'theirs' });
  const revisions = [];
  const onRevisedEdit = ({ changes }) => revisions.push([changes[0].to, server.patches.length]);
  expect(await write({ onRevisedEdit })).toMatchObject({ result: 'changed', owner: 'theirs-moved' });
  expect(revisions).toEqual([['theirs-moved', 1]]);
});

test('a revised edit that cannot be journalled is not sent', async () => {
  const { server, write } = await setUp(APPEND);
  server.write('other', { owner: 'theirs' });
  await expect(write({ onRevisedEdit: () => Promise.reject(new Error('disk full')) })).rejects.toThrow('disk full');
  expect(server.object.metadata.annotations.owner).toBe('theirs');
});

test.for([true, false])('a deleted object is skipped (created again: %s)', async (isRecreated) => {
  const { server, write } = await setUp();
  if (isRecreated) server.object.metadata.uid = 'u2';
  else server.object = undefined;
  expect(await write()).toMatchObject({
    result: 'skipped',
    reason: { code: 'object-deleted', details: { isRecreated } },
  });
});

test('an object that keeps changing fails after five conflicts', async () => {
  const { server, write } = await setUp();
  server.faults = Array.from(
    { length: 9 },
    (_, index) => (store) => store(server.write('other', { note: `${index}` })),
  );
  expect(await write()).toMatchObject({ result: 'failed', code: 'too-many-conflicts', owner: 'old' });
  expect(server.patches).toHaveLength(5);
});

test('a refusal fails the object with the message of the server, and is not sent again', async () => {
  const { server, write } = await setUp();
  server.faults = [() => Promise.reject(statusError(403, 'Forbidden'))];
  expect(await write()).toMatchObject({
    result: 'failed',
    reason: { code: 'request-failed', details: { cause: 'Forbidden' } },
  });
  expect(server.patches).toHaveLength(1);
});

test('a value that a webhook alters is a failure that says what was stored', async () => {
  const { server, write } = await setUp();
  server.faults = [
    () => {
      server.write('plugin', { owner: 'altered' });
      return server.object;
    },
  ];
  expect(await write()).toMatchObject({
    code: 'not-stored-as-sent',
    isStored: true,
    changes: [{ from: 'old', to: 'altered' }],
  });
});

const unknown = (why) => ({ result: 'failed', reason: { code: 'outcome-unknown', details: { why } } });

test.for([
  ['nothing else happens', () => {}, { result: 'changed', owner: 'old-moved' }],
  ['the key is overwritten', (server) => server.write('other', { owner: 'x' }), unknown('changed since')],
  ['the key is set back', (server) => server.write('other', { owner: 'old' }), unknown('changed since')],
  ['the object is deleted', (server) => Object.assign(server, { object: undefined }), unknown('deleted since')],
])('a patch is stored, its reply is lost, and %s', async ([, afterwards, expected]) => {
  const { server, write } = await setUp(APPEND);
  server.faults = [
    (store) => {
      store();
      afterwards(server);
      throw connectionReset();
    },
  ];
  expect(await write()).toMatchObject(expected);
  expect(server.patches).toHaveLength(1);
});

test('a patch with no answer has an unknown outcome while it may still arrive', async () => {
  const { server, write } = await setUp();
  server.faults = [() => Promise.reject(connectionReset())];
  expect(await write()).toMatchObject(unknown('no answer'));
});

test('an object that two contexts reach is edited once', async () => {
  const server = fakeServer({ owner: 'old' }, { context: 'first' });
  const sameServer = { ...server, cluster: { context: 'second' } };
  const writes = [await planEdit(server, APPEND), await planEdit(sameServer, APPEND)];
  const duplicateTracker = new DuplicateObjectTracker();
  expect(await writes[0]({ duplicateTracker })).toMatchObject({ result: 'changed' });
  expect(await writes[1]({ duplicateTracker })).toMatchObject({ code: 'edited-in-other-context', owner: 'old-moved' });
});
