import { ApiError } from '../cluster/api-error.ts';
import type { PatchRequestOptions, ResourceClient } from '../cluster/resource-client.ts';
import type { ApplierOwnedKey } from '../model/change.ts';
import { managedFieldsAfterHandBack } from '../model/managers.ts';
import type { KubeObject, ObjectRef } from '../model/object.ts';

const MAX_CONFLICTS = 5;

/**
 * Makes server-side appliers the owners of their keys again. This needs a separate patch, because the server always
 * makes the sender of a patch the owner of the values that it changes. `patched` is the reply to the first patch, if
 * there was one. Returns the error, if it fails.
 */
export async function handBackKeys(
  client: ResourceClient,
  ref: ObjectRef,
  patched: KubeObject | undefined,
  keys: ApplierOwnedKey[],
  { fieldManager, waitForRateLimit, signal }: PatchRequestOptions,
): Promise<ApiError | undefined> {
  for (let tries = 1; ; tries++) {
    try {
      await waitForRateLimit?.(true, () => false);
      const isReplyFresh = tries === 1 && !waitForRateLimit;
      const object = patched && isReplyFresh ? patched : (await client.read(ref))?.object;
      const managedFields =
        object && object.metadata.uid === ref.uid && managedFieldsAfterHandBack(object, keys, fieldManager);
      if (!managedFields) return undefined;
      const patch = { metadata: { managedFields } };
      await client.patch(ref, object.metadata.resourceVersion, patch, { fieldManager, dryRun: false, signal });
      return undefined;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (!error.isPreconditionFailure || tries === MAX_CONFLICTS) return error;
    }
  }
}
