import { cpSync } from 'node:fs';
import { apiOf } from '../../scripts/lib/api.js';
import { startControlPlane } from '../../scripts/lib/control-plane.js';
import { kubeconfigFor } from '../../scripts/lib/workspace.js';
import { test as base, openCluster, plane } from './fixtures.js';

/**
 * `fleet` is a sandbox whose kubeconfig has the contexts `east` and `west`, each with a namespace of its own on one of
 * two real API servers. `fleet.east` and `fleet.west` are those clusters, as the `cluster` fixture is.
 */
export const test = base.extend({
  fleet: async ({ skip }, use) => {
    if (!plane) skip('there is no control plane');
    const fleet = await openFleet(plane, plane.second);
    await use(fleet);
    fleet.close();
  },
});

export async function openFleet(eastPlane, westPlane) {
  const [east, west] = await Promise.all([openCluster(eastPlane), openCluster(westPlane)]);
  const contexts = new Map();

  /** Adds or replaces a context. `options` are those of `kubeconfigFor`. */
  function define(name, controlPlane, options) {
    contexts.set(name, kubeconfigFor(controlPlane, { name, ...options }));
    const all = (key) => [...contexts.values()].flatMap((config) => config[key]);
    const lists = { clusters: all('clusters'), users: all('users'), contexts: all('contexts') };
    east.write('kubeconfig', { ...contexts.get('east'), ...lists });
  }

  const member = (name, cluster, controlPlane) => {
    define(name, controlPlane, { namespace: cluster.namespace });
    async function proxy(intercept) {
      const started = await cluster.proxy(intercept);
      define(name, controlPlane, { namespace: cluster.namespace, cluster: { server: started.server } });
      return started;
    }
    return { ...cluster, plane: controlPlane, proxy };
  };
  return {
    ...east,
    define,
    east: member('east', east, eastPlane),
    west: member('west', west, westPlane),
    close() {
      east.close();
      west.close();
    },
  };
}

/** `['east a changed', …]` */
export function linesOf({ records }) {
  return records.map(({ context, name, result }) => `${context} ${name} ${result}`);
}

/** Two control planes that are restored from one backup, which `fill` has put objects in. */
export async function restoredTwice(sandbox, fill) {
  const start = (name) => startControlPlane({ binaries: plane.binaries, folder: sandbox.path(name) });
  const original = await start('original');
  try {
    await fill(apiOf(original));
    // Each start creates it.
    await apiOf(original)('DELETE', '/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/engineer');
  } finally {
    await original.stop();
  }
  return Promise.all(
    ['first', 'second'].map((name) => {
      cpSync(sandbox.path('original/etcd'), sandbox.path(`${name}/etcd`), { recursive: true });
      return start(name);
    }),
  );
}
