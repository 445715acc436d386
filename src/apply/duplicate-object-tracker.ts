import { isDeepStrictEqual } from 'node:util';
import { ApiError } from '../cluster/api-error.ts';
import type { ResourceClient } from '../cluster/resource-client.ts';
import { liveObjectId, type ObjectRef } from '../model/object.ts';
import { mayHaveChangedObject, type WriteResult } from '../model/object-edit.ts';

const MAX_COMPARISONS = 5;

/** The run has edited an object through `context`, or may have. `cause` says why a comparison could not be made. */
export interface EditThroughOtherContext {
  context: string;
  isCertain: boolean;
  cause?: string;
}

/**
 * Several contexts can have an object with the same uid, namespace and name. It is either one object that is reached
 * through two addresses, or copies that were restored from one backup. Such objects are written one after another, so
 * a second patch to the same object gets a conflict, and a patch to a copy does not.
 */
export class DuplicateObjectTracker {
  readonly #clientsByObject = new Map<string, ResourceClient[]>();

  recordWrite(client: ResourceClient, result: WriteResult): void {
    if (result.ref.context === undefined || !mayHaveChangedObject(result)) return;
    const key = identityInAnyContext(result.ref);
    this.#clientsByObject.set(key, [...(this.#clientsByObject.get(key) ?? []), client]);
  }

  /** After a conflict: finds out whether this run caused it, by editing the same object through another context. */
  async findEarlierEdit(client: ResourceClient, ref: ObjectRef): Promise<EditThroughOtherContext | undefined> {
    let uncertain: EditThroughOtherContext | undefined;
    for (const earlierClient of this.#clientsByObject.get(identityInAnyContext(ref)) ?? []) {
      const { context = '' } = earlierClient.cluster;
      const { isSame, cause } = await compareAcrossContexts(earlierClient, client, ref);
      if (isSame) return { context, isCertain: true };
      if (isSame === undefined) uncertain ??= { context, isCertain: false, cause };
    }
    return uncertain;
  }
}

function identityInAnyContext(ref: ObjectRef): string {
  return liveObjectId({ ...ref, context: undefined });
}

/**
 * Reads the object in the first context, then in the second, then in the first again. If the first and the last read
 * are the same version, then one object must also look the same in the read between them.
 */
async function compareAcrossContexts(
  first: ResourceClient,
  second: ResourceClient,
  ref: ObjectRef,
): Promise<{ isSame?: boolean; cause?: string }> {
  const readMetadata = async (client: ResourceClient) => (await client.read(ref))?.object.metadata;
  try {
    for (let tries = 0; tries < MAX_COMPARISONS; tries++) {
      const [before, between, after] = [
        await readMetadata(first),
        await readMetadata(second),
        await readMetadata(first),
      ];
      if (before?.uid !== ref.uid || between?.uid !== ref.uid) return { isSame: false };
      // Restored copies can have equal resource versions by chance, so all of the metadata is compared.
      if (before?.resourceVersion === after?.resourceVersion) return { isSame: isDeepStrictEqual(before, between) };
    }
    return {};
  } catch (error) {
    if (error instanceof ApiError) return { cause: error.message };
    throw error;
  }
}
