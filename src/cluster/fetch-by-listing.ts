import { groupBy } from '../util/group-by.ts';
import { ApiError } from './api-error.ts';
import type { FetchedObject, NamespacedName, ResourceClient } from './resource-client.ts';

/** Listing this many objects costs about as much as one GET request, for both the server and this program. */
const LISTED_OBJECTS_PER_GET = 25;
/** For fewer objects than this, one GET request for each costs less than the first page of a list. */
const MIN_OBJECTS_FOR_LIST = 20;

/**
 * Fetches objects with known names by listing their resource type, as long as that is cheaper than a GET for each.
 * Returns the objects that the caller still has to GET. If the user is not allowed to list, that is all of them.
 */
export async function fetchByListing<Wanted extends NamespacedName>(
  client: ResourceClient,
  wantedObjects: Wanted[],
  chunkSize: number | undefined,
  onPage: (found: (FetchedObject & { wanted: Wanted })[]) => Promise<void>,
): Promise<Wanted[]> {
  const notYetFound = new Set(wantedObjects);
  const wantedByName = groupBy(wantedObjects, namespacedNameKey);

  /** Returns false if the list failed, or was stopped because the rest of it would cost more than GET requests. */
  async function searchList(namespace: string | undefined, wantedCount: number): Promise<boolean> {
    let objectsWorthListing = wantedCount * LISTED_OBJECTS_PER_GET;
    const notYetFoundWhenDone = notYetFound.size - wantedCount;
    try {
      for await (const { items, remainingItemCount: remaining } of client.list(namespace, {
        chunkSize,
        isOptional: true,
      })) {
        const found = items.flatMap((item) =>
          (wantedByName.get(namespacedNameKey(item.object.metadata)) ?? []).flatMap((wanted) =>
            notYetFound.delete(wanted) ? { ...item, wanted } : [],
          ),
        );
        await onPage(found);
        objectsWorthListing -= items.length;
        if (notYetFound.size === notYetFoundWhenDone) break;
        if (remaining > objectsWorthListing) return false;
      }
      return true;
    } catch (error) {
      if (error instanceof ApiError) return false;
      throw error;
    }
  }

  const hasSeveralNamespaces = wantedObjects.some(({ namespace }) => namespace !== wantedObjects[0]?.namespace);
  if (hasSeveralNamespaces && wantedObjects.length >= MIN_OBJECTS_FOR_LIST) {
    const isComplete = await searchList(undefined, wantedObjects.length);
    if (isComplete) return [...notYetFound];
  }
  for (const [namespace, { length }] of groupBy([...notYetFound], (wanted) => wanted.namespace)) {
    if (length >= MIN_OBJECTS_FOR_LIST) await searchList(namespace, length);
  }
  return [...notYetFound];
}

function namespacedNameKey({ namespace = '', name }: NamespacedName): string {
  return `${namespace}/${name}`;
}
