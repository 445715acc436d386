import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import https from 'node:https';
import { createInterface } from 'node:readline';
import { vi } from 'vitest';

const MARKER = 'end-of-watch';

/** Watches a cluster's ConfigMaps, past the proxy. The function that it returns gives every version of each object. */
export async function watch(cluster, context) {
  const { plane, namespace } = cluster;
  const collection = `/api/v1/namespaces/${namespace}/configmaps`;
  const { resourceVersion } = (await cluster.api('GET', collection)).metadata;
  const request = https.get(`${plane.server}${collection}?watch=true&resourceVersion=${resourceVersion}`, {
    ca: readFileSync(plane.ca),
    headers: { authorization: `Bearer ${plane.tokens.admin}` },
  });
  const [response] = await once(request, 'response');
  const events = [];
  const lines = createInterface(response).on('line', (line) => events.push(JSON.parse(line)));
  cluster.onClose(() => {
    lines.close();
    request.destroy();
  });

  return async () => {
    // Events come in order, so none is missing once the marker has come.
    await cluster.seed({ [MARKER]: {} });
    await vi.waitUntil(() => events.at(-1)?.object.metadata.name === MARKER, 30_000);
    const objects = new Map();
    for (const { type, object } of events.slice(0, -1)) {
      const { uid, name, resourceVersion, annotations } = object.metadata;
      // Such as kube-root-ca.crt, which a controller adds to every namespace.
      if (!name.startsWith('item-')) continue;
      if (!objects.has(uid)) objects.set(uid, { context, name, uid, versions: [] });
      objects.get(uid).versions.push({ type, resourceVersion, annotations });
    }
    return [...objects.values()];
  };
}
