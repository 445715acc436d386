import { expect, test, vi } from 'vitest';
import { storedEditsSource } from '../../../src/sources/stored/stored-edits-source.ts';
import { RunError } from '../../../src/util/errors.ts';
import { editOf, SERVER } from '../../history/stored-runs.js';

vi.mock('../../../src/cluster/fetch-by-listing.ts', () => ({ fetchByListing: async (_client, wanted) => wanted }));
vi.mock('../../../src/cluster/resource-client.ts', () => ({
  ResourceClient: class {
    constructor(cluster) {
      this.cluster = cluster;
    }
    async read({ name }) {
      const uid = this.cluster.uidsByName[name];
      return uid && { object: { metadata: { name, uid } }, matchesFieldSelector: true };
    }
  },
}));

function fakeCluster(uidsByName, connectionError) {
  const resources = [{ apiVersion: 'v1', group: '', version: 'v1', kind: 'ConfigMap', name: 'configmaps' }];
  return {
    uidsByName,
    connection: { server: SERVER },
    tryConnect: async () => connectionError,
    discover: async () => ({ resources, unavailableApis: [] }),
  };
}

async function itemsFound(cluster, edits) {
  const items = [];
  const source = storedEditsSource([cluster], {
    edits,
    allEdits: edits,
    responseFormat: {},
    concurrency: 1,
    file: 'plan',
    madeIn: [],
  });
  await source.search(async (page) => items.push(...page));
  return items;
}

test('an object that is deleted, or has another uid, is skipped', async () => {
  const cluster = fakeCluster({ kept: 'uid-kept', recreated: 'another uid' });
  const deleted = (isRecreated) => ({
    result: 'skipped',
    reason: { code: 'object-deleted', details: { isRecreated } },
  });
  expect(await itemsFound(cluster, [editOf('kept'), editOf('deleted'), editOf('recreated')])).toMatchObject([
    { is: 'present' },
    { is: 'absent', evaluation: deleted(false) },
    { is: 'absent', evaluation: deleted(true) },
  ]);
});

test('the run ends if none of the objects exists', async () => {
  await expect(itemsFound(fakeCluster({}), [editOf('a')])).rejects.toMatchObject({
    diagnostics: [{ code: 'all-objects-missing', severity: 'error' }],
  });
});

test('if a cluster is down, its unfinished objects fail and keep their changes for a later step', async () => {
  const edits = [editOf('a'), { ...editOf('b'), isFinished: true }];
  expect(await itemsFound(fakeCluster({}, new RunError('refused')), edits)).toMatchObject([
    { evaluation: { result: 'failed', changes: edits[0].changes, reason: { code: 'stored-object-unreachable' } } },
    { evaluation: { result: 'unchanged' } },
  ]);
});
