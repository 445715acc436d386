import { ApiError } from '../../src/cluster/api-error.ts';

/**
 * One object in memory, behind the `read` and `patch` of a ResourceClient. Like the API server, it refuses a patch for
 * an old resourceVersion, and it makes the sender the field manager of the annotations that a patch changes.
 */
export function fakeServer(annotations, { context } = {}) {
  const server = {
    cluster: { context },
    object: {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: 'a', uid: 'u1', resourceVersion: '0', annotations: {} },
    },
    patches: [],
    /** Each function handles one patch in place of the server. It gets `store`, which does what the server would. */
    faults: [],

    write(manager, changes) {
      const { metadata } = server.object;
      for (const [key, value] of Object.entries(changes)) {
        if (value === null) delete metadata.annotations[key];
        else metadata.annotations[key] = value;
        managerByKey.set(key, value === null ? undefined : manager);
      }
      metadata.managedFields = [...managerByKey]
        .filter(([, owner]) => owner)
        .map(([key, owner]) => ({
          manager: owner,
          operation: 'Update',
          fieldsV1: { 'f:metadata': { 'f:annotations': { [`f:${key}`]: {} } } },
        }));
      metadata.resourceVersion = String(Number(metadata.resourceVersion) + 1);
    },

    async read() {
      return server.object && { object: structuredClone(server.object), matchesFieldSelector: true };
    },

    async patch(ref, resourceVersion, patch, { fieldManager, dryRun }) {
      server.patches.push(patch);
      function store() {
        if (!server.object) throw statusError(404, 'NotFound');
        const { metadata } = server.object;
        if (metadata.uid !== ref.uid || metadata.resourceVersion !== resourceVersion)
          throw statusError(409, 'Conflict');
        if (!dryRun) server.write(fieldManager, patch.metadata.annotations);
        const reply = structuredClone(server.object);
        Object.assign(reply.metadata.annotations, dryRun ? patch.metadata.annotations : {});
        return reply;
      }
      return (server.faults.shift() ?? store)(store);
    },
  };
  const managerByKey = new Map();
  server.write('creator', annotations);
  return server;
}

export function statusError(status, reason) {
  return ApiError.fromResponse({
    status,
    headers: {},
    text: JSON.stringify({ kind: 'Status', reason, message: reason }),
  });
}

export function connectionReset() {
  return ApiError.fromNetworkError(Object.assign(new Error('socket hang up'), { code: 'ECONNRESET' }), 'https://fake');
}
