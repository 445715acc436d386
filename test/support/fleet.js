import { kubeconfigFor } from '../../scripts/lib/workspace.js';
import { test as base, openCluster, plane } from './fixtures.js';

/**
 * `fleet` is a sandbox whose kubeconfig has the contexts `east` and `west`, each with a namespace of its own on one of
 * two real API servers. `fleet.east` and `fleet.west` are those clusters, as the `cluster` fixture is.
 */
export const test = base.extend({
  fleet: async ({ skip }, use) => {
    if (!plane) skip('there is no control plane');
    const [east, west] = await Promise.all([openCluster(plane), openCluster(plane.second)]);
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
    await use({ ...east, define, east: member('east', east, plane), west: member('west', west, plane.second) });
    east.close();
    west.close();
  },
});
