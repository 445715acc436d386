import path from 'node:path';
import { test as base } from 'vitest';
import { apiOf } from '../../scripts/lib/api.js';
import { kubeconfigFor } from '../../scripts/lib/workspace.js';
import { startFaultProxy } from './fault-proxy.js';
import { createSandbox } from './sandbox.js';
import { uniqueName } from './unique-name.js';

if (!process.env.TEST_CONTROL_PLANE) {
  throw new Error('Run the tests with "npm test", which builds and starts what they need.');
}

/** Null where no control plane could be had. */
export const plane = JSON.parse(process.env.TEST_CONTROL_PLANE);

export const HANDOVER = '--match owner=old --set owner=new';

/** `local` has no cluster and no kubeconfig. `cluster` has a namespace of its own on the real API server. */
export const test = base.extend({
  local: async ({ task: _ }, use) => {
    const sandbox = createSandbox();
    // -k runs kubectl, and the machine's own may have another version of kustomize.
    if (plane) sandbox.env.PATH = [plane.binaries, sandbox.env.PATH].join(path.delimiter);
    await use(sandbox);
    sandbox.close();
  },
  cluster: async ({ skip }, use) => {
    if (!plane) skip('there is no control plane');
    const cluster = await openCluster(plane);
    await use(cluster);
    cluster.close();
  },
});

export { uniqueName };

export async function openCluster(controlPlane) {
  const namespace = uniqueName();
  const api = apiOf(controlPlane);
  await api('POST', '/api/v1/namespaces', { metadata: { name: namespace } });
  const sandbox = createSandbox(controlPlane, namespace);
  const direct = sandbox.write('direct', kubeconfigFor(controlPlane, { namespace }));
  const collection = `/api/v1/namespaces/${namespace}/configmaps`;
  const closers = [sandbox.close];

  /** Real kubectl, never through a proxy. */
  async function kubectl(args, input) {
    const words = typeof args === 'string' ? args.split(' ') : args;
    const { code, stdout, stderr } = await sandbox.exec(['kubectl', ...words], { input, env: { KUBECONFIG: direct } });
    if (code !== 0) throw new Error(`kubectl ${words.join(' ')}: ${stderr}`);
    return stdout;
  }
  const get = async (what) => JSON.parse(await kubectl(`get ${what} -o json`));
  const annotations = async (type = 'cm') =>
    Object.fromEntries((await get(type)).items.map(({ metadata }) => [metadata.name, metadata.annotations ?? {}]));
  const configure = (options) => sandbox.write('kubeconfig', kubeconfigFor(controlPlane, { namespace, ...options }));

  return {
    ...sandbox,
    namespace,
    api,
    kubectl,
    get,
    annotations,
    configure,
    owners: async (type) =>
      Object.fromEntries(Object.entries(await annotations(type)).map(([name, { owner }]) => [name, owner])),
    create: (...items) =>
      kubectl('create --validate=false -f -', JSON.stringify({ apiVersion: 'v1', kind: 'List', items })),
    /** Creates ConfigMaps from their names and annotations. */
    seed: (byName, metadata = {}) =>
      Promise.all(
        Object.entries(byName).map(([name, own]) =>
          api('POST', collection, { metadata: { name, annotations: own, ...metadata } }),
        ),
      ),
    /** Someone else's change. */
    meddle: (name, metadata) => api('PATCH', `${collection}/${name}?fieldManager=someone-else`, { metadata }),
    remove: (name) => api('DELETE', `${collection}/${name}`),
    /** Puts a fault proxy between the plugin and the server. */
    async proxy(intercept) {
      const proxy = await startFaultProxy(controlPlane, intercept);
      closers.push(proxy.close);
      configure({ cluster: { server: proxy.server } });
      return proxy;
    },
    onClose: (closer) => closers.push(closer),
    close: () => closers.map((close) => close()),
  };
}

/** `{ 'item-000': annotations, ... }` */
export function many(count, annotations = { owner: 'old' }) {
  return Object.fromEntries(
    Array.from({ length: count }, (_, index) => [`item-${String(index).padStart(3, '0')}`, annotations]),
  );
}

export function countOf(values, wanted) {
  return Object.values(values).filter((value) => value === wanted).length;
}
