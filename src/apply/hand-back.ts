import { ApiError } from '../cluster/api-error.ts';
import type { PatchRequestOptions, ResourceClient } from '../cluster/resource-client.ts';
import type { OwnedKey } from '../model/change.ts';
import { managedFieldsAfterHandBack } from '../model/managers.ts';
import type { KubeObject, ObjectRef } from '../model/object.ts';

const MAX_CONFLICTS = 5;

/**
 * Gives keys back to their server-side appliers. That takes a patch of its own, since the server credits a change to
 * its author whatever else the patch says. Returns why it could not, if so.
 */
export async function handBack(
  objects: ResourceClient,
  ref: ObjectRef,
  written: KubeObject | undefined,
  claims: OwnedKey[],
  { fieldManager, turn }: PatchRequestOptions,
): Promise<string | undefined> {
  for (let tries = 1; ; tries++) {
    try {
      await turn?.(true, () => false);
      const object = written && tries === 1 && !turn ? written : (await objects.read(ref))?.object;
      const managedFields =
        object && object.metadata.uid === ref.uid && managedFieldsAfterHandBack(object, claims, fieldManager);
      if (!managedFields) return undefined;
      const patch = { metadata: { managedFields } };
      await objects.patch(ref, object.metadata.resourceVersion, patch, { fieldManager, dryRun: false });
      return undefined;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (!error.isStale || tries === MAX_CONFLICTS) return error.message;
    }
  }
}
