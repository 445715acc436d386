import { kubeconfigFor } from '../../scripts/lib/workspace.js';
import { startFaultProxy } from './fault-proxy.js';
import { uniqueName } from './unique-name.js';

/**
 * A colleague's machine: an empty state folder, and a kubeconfig in which members of the fleet have other names and
 * other addresses. The first one is the current context.
 */
export async function otherMachine(fleet, membersByName, { keepsAddresses = false } = {}) {
  const proxies = {};
  const configs = [];
  for (const [name, { plane, namespace }] of Object.entries(membersByName)) {
    proxies[name] = await startFaultProxy(plane);
    fleet.onClose(proxies[name].close);
    configs.push(
      kubeconfigFor(plane, { name, namespace, cluster: keepsAddresses ? {} : { server: proxies[name].server } }),
    );
  }
  const all = (key) => configs.flatMap((config) => config[key]);
  const home = uniqueName();
  const kubeconfig = { ...configs[0], clusters: all('clusters'), users: all('users'), contexts: all('contexts') };
  const env = {
    KUBECONFIG: fleet.write(`${home}/kubeconfig`, kubeconfig),
    XDG_STATE_HOME: fleet.path(`${home}/state`),
  };
  const there = (method) => (args, options) => fleet[method](args, { env: { ...env, ...options?.env } });
  return { proxies, run: there('run'), records: there('records'), shell: there('shell') };
}

export function seedFleet({ east, west }) {
  return Promise.all([east.seed({ a: { owner: 'old' } }), west.seed({ b: { owner: 'old' } })]);
}

export async function ownersIn({ east, west }) {
  return { ...(await east.owners()), ...(await west.owners()) };
}
