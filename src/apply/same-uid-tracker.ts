import { isDeepStrictEqual } from 'node:util';
import { ApiError } from '../cluster/api-error.ts';
import type { ResourceClient } from '../cluster/resource-client.ts';
import type { Outcome } from '../model/decision.ts';
import { identityOf, type ObjectRef } from '../model/object.ts';

const MAX_COMPARISONS = 5;

/** The context through which the run has edited an object already, or why that cannot be told. */
export type DuplicateCheck = { sameAs: string } | { doubt: string } | undefined;

/**
 * Twins have one uid, namespace and name in several contexts: they are one object at two addresses, or copies from one
 * backup. They are written one at a time, so a patch to the same object meets a conflict, and one to a copy does not.
 */
export class SameUidTracker {
  readonly #edited = new Map<string, ResourceClient[]>();

  note(objects: ResourceClient, { ref, result, effect }: Outcome): void {
    if (ref.context === undefined || !(result === 'changed' || effect)) return;
    this.#edited.set(keyOf(ref), [...(this.#edited.get(keyOf(ref)) ?? []), objects]);
  }

  /** Tells whether an object that has moved on is one that the run has edited, or may have. */
  async kinshipOf(objects: ResourceClient, ref: ObjectRef): Promise<DuplicateCheck> {
    let doubt: string | undefined;
    for (const sibling of this.#edited.get(keyOf(ref)) ?? []) {
      const { context = '' } = sibling.cluster;
      const isSame = await areOne(sibling, objects, ref);
      if (isSame === true) return { sameAs: context };
      if (isSame) doubt ??= `cannot tell whether it is the same object as in context ${context}: ${isSame}`;
    }
    return doubt === undefined ? undefined : { doubt };
  }
}

function keyOf(ref: ObjectRef): string {
  return identityOf({ ...ref, context: undefined });
}

/** If it stood still in one context, the same object looked just so in the other meanwhile. Text says why neither is known. */
async function areOne(first: ResourceClient, second: ResourceClient, ref: ObjectRef): Promise<boolean | string> {
  const read = async (objects: ResourceClient) => (await objects.read(ref))?.object.metadata;
  try {
    for (let tries = 0; tries < MAX_COMPARISONS; tries++) {
      const [before, between, after] = [await read(first), await read(second), await read(first)];
      if (before?.uid !== ref.uid || between?.uid !== ref.uid) return false;
      // Copies count their versions alike, so the version alone may agree by chance.
      if (before?.resourceVersion === after?.resourceVersion) return isDeepStrictEqual(before, between);
    }
    return 'it kept changing';
  } catch (error) {
    if (error instanceof ApiError) return error.message;
    throw error;
  }
}
