import { groupBy } from '../util/group-by.ts';
import { ApiError } from './api-error.ts';
import type { FetchedObject, NamespacedName, ResourceClient } from './resource-client.ts';

/** How many objects a list delivers for the cost of one read, on the server and here. */
const LISTED_PER_READ = 25;
/** Fewer reads than this cost less than a first page. */
const FEWEST_TO_LIST = 20;

/**
 * Finds known objects in lists, for as long as that is cheaper than to read each, and hands them over by the page.
 * Returns those that are left to be read: all of them, for a user who may not list.
 */
export async function lookUpInLists<Wanted extends NamespacedName>(
  objects: ResourceClient,
  wanted: Wanted[],
  chunkSize: number | undefined,
  take: (found: (FetchedObject & { wanted: Wanted })[]) => Promise<void>,
): Promise<Wanted[]> {
  const left = new Set(wanted);
  const byAddress = groupBy(wanted, keyOf);

  async function list(namespace: string | undefined, count: number): Promise<boolean> {
    let affordable = count * LISTED_PER_READ;
    const leftWhenDone = left.size - count;
    try {
      for await (const { items, remaining } of objects.list(namespace, { chunkSize, optional: true })) {
        const found = items.flatMap((item) =>
          (byAddress.get(keyOf(item.object.metadata)) ?? []).flatMap((one) =>
            left.delete(one) ? { ...item, wanted: one } : [],
          ),
        );
        await take(found);
        affordable -= items.length;
        if (left.size === leftWhenDone) break;
        if (remaining > affordable) return false;
      }
      return true;
    } catch (error) {
      if (error instanceof ApiError) return false;
      throw error;
    }
  }

  const spansNamespaces = wanted.some(({ namespace }) => namespace !== wanted[0]?.namespace);
  if (spansNamespaces && wanted.length >= FEWEST_TO_LIST && (await list(undefined, wanted.length))) return [...left];
  for (const [namespace, { length }] of groupBy([...left], (address) => address.namespace)) {
    if (length >= FEWEST_TO_LIST) await list(namespace, length);
  }
  return [...left];
}

function keyOf({ namespace = '', name }: NamespacedName): string {
  return `${namespace}/${name}`;
}
