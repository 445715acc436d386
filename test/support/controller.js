import { existsSync } from 'node:fs';
import { connect } from 'node:net';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { vi } from 'vitest';
import { startControlPlaneWithControllers } from '../../scripts/lib/control-plane.js';
import { test as base, openCluster, plane } from './fixtures.js';
import { openFleet } from './fleet.js';

/**
 * The usual `cluster` and `fleet` fixtures, but on servers where kube-controller-manager runs its default controllers.
 * All tests of a run share these two servers, and each test has its own namespaces.
 */
export const test = base.extend({
  cluster: async ({ skip }, use) => {
    const [first] = await sharedControlPlanes(skip);
    const cluster = await openCluster(first);
    await untilNamespaceIsFilled(cluster);
    await use(cluster);
    cluster.close();
  },
  fleet: async ({ skip }, use) => {
    const fleet = await openFleet(...(await sharedControlPlanes(skip)));
    await Promise.all([fleet.east, fleet.west].map(untilNamespaceIsFilled));
    await use(fleet);
    fleet.close();
  },
});

/** A cluster with a server of its own, on which only the named controllers run. */
export async function clusterWithControllers(controllers, { local, skip, onTestFinished }) {
  skipWithoutControllerManager(skip);
  const folder = local.path('plane');
  const own = await startControlPlaneWithControllers({ binaries: plane.binaries, folder, controllers });
  onTestFinished(own.stop);
  const cluster = await openCluster(own);
  onTestFinished(cluster.close);
  return cluster;
}

/** scripts/test.js starts them when the first test asks. */
async function sharedControlPlanes(skip) {
  skipWithoutControllerManager(skip);
  const { planes, error } = await json(connect(plane.controllersSocket));
  if (error) throw new Error(error);
  return planes;
}

function skipWithoutControllerManager(skip) {
  const isInstalled = plane && existsSync(path.join(plane.binaries, 'kube-controller-manager'));
  if (!isInstalled) skip('there is no kube-controller-manager');
}

/** The controllers add these two objects to every namespace. A test must not see them appear halfway through. */
async function untilNamespaceIsFilled({ api, namespace }) {
  for (const object of ['configmaps/kube-root-ca.crt', 'serviceaccounts/default']) {
    await vi.waitFor(() => api('GET', `/api/v1/namespaces/${namespace}/${object}`), { timeout: 90_000, interval: 200 });
  }
}
