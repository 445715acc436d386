import { expect, vi } from 'vitest';
import { test } from '../../support/fixtures.js';

test.for(['list', 'get'])(
  '--inherit works for a user whose only permission on namespaces is %s',
  async (verb, { cluster }) => {
    // The user name is unique, so that the ClusterRoleBinding does not affect other tests.
    const user = cluster.namespace;
    await cluster.seed({ a: {} });
    await cluster.kubectl(`annotate namespace ${cluster.namespace} owner=platform`);
    await cluster.kubectl('create role edit --verb=get,list,patch --resource=configmaps');
    await cluster.kubectl(`create rolebinding edit --role=edit --user=${user}`);
    await cluster.kubectl(`create clusterrole ${user} --verb=${verb} --resource=namespaces`);
    await cluster.kubectl(`create clusterrolebinding ${user} --clusterrole=${user} --user=${user}`);
    await vi.waitFor(() => cluster.kubectl(`auth can-i ${verb} namespaces -A --as ${user}`), 30_000);

    const run = await cluster.records(`cm --all --inherit owner --as ${user}`);
    expect([run.code, run.results], run.stderr).toEqual([0, { a: 'changed' }]);
    expect(await cluster.owners()).toEqual({ a: 'platform' });
  },
);
