import pLimit from 'p-limit';
import { ApiError } from '../../cluster/api-error.ts';
import type { Cluster } from '../../cluster/cluster.ts';
import { fetchByListing } from '../../cluster/fetch-by-listing.ts';
import { type FetchedObject, ResourceClient, type ResourceClientOptions } from '../../cluster/resource-client.ts';
import { type Decision, failed, skippedAsDeleted, unchanged } from '../../model/decision.ts';
import { type Reason, reason } from '../../model/diagnostics/diagnostic.ts';
import { apiGroupOf, type ObjectRef } from '../../model/object.ts';
import type { StoredEdit } from '../../rules/stored/stored-edit.ts';
import { findResourceForKind } from '../../select/resources.ts';
import { groupBy } from '../../util/group-by.ts';
import { type ClusterWriteTarget, type ReadRequestOptions, toClusterSourceItem } from '../cluster/cluster-target.ts';
import type { SourceItem } from '../source.ts';
import { checkStoredNamespaceSelectors } from './stored-namespaces.ts';

export interface StoredReadOptions extends ReadRequestOptions {
  selectors: Pick<ResourceClientOptions, 'labelSelector' | 'fieldSelector'>;
  /** All the edits of the file, even those that the command line leaves out. */
  allEdits: StoredEdit[];
}

type ClusterSourceItem = SourceItem<ClusterWriteTarget>;

/** Reads the current object for each of one cluster's stored edits, and passes one item for each edit to `onPage`. */
export async function readStoredObjects(
  cluster: Cluster,
  edits: StoredEdit[],
  options: StoredReadOptions,
  onPage: (page: ClusterSourceItem[]) => Promise<void>,
): Promise<{ areAllDeleted: boolean }> {
  const { responseFormat: view, selectors, allEdits, concurrency, chunkSize } = options;
  const outage = await cluster.tryConnect((standIn) => readStoredObjects(standIn, edits, options, async () => {}));
  if (outage) {
    const why = reason('stored-object-unreachable', { cause: outage.message });
    await onPage(edits.map((edit) => unreadableItem(edit, why)));
    return { areAllDeleted: false };
  }
  const discovery = await cluster.discover();
  const namespaceAnswers = await checkStoredNamespaceSelectors(cluster, edits, allEdits);
  const limit = pLimit(concurrency);
  let deletedCount = 0;

  function itemFor(edit: StoredEdit, client?: ResourceClient, found?: FetchedObject): ClusterSourceItem {
    const { ref } = edit;
    if (client && found && found.object.metadata.uid === ref.uid) {
      const namespaceMatches = namespaceAnswers.get(edit) ?? true;
      if (typeof namespaceMatches !== 'boolean') return unreadableItem(edit, namespaceMatches);
      // A namespace selector is like a field selector: the object alone does not show whether it matches.
      const matchesFieldSelector = found.matchesFieldSelector && namespaceMatches;
      return toClusterSourceItem(client, { ...found, matchesFieldSelector }, () => true, ref);
    }
    deletedCount++;
    const evaluation = { ...skippedAsDeleted(found !== undefined), ruleResults: [], selectedAnnotations: {} };
    return { is: 'absent', ref, evaluation };
  }

  async function readOneObject(edit: StoredEdit, client: ResourceClient): Promise<ClusterSourceItem> {
    try {
      return itemFor(edit, client, await client.read(edit.ref));
    } catch (error) {
      if (error instanceof ApiError) return unreadableItem(edit, reason('request-failed', { cause: error.message }));
      throw error;
    }
  }

  /** The item for an object whose type the server does not list. It counts as deleted, unless the type's API is only down. */
  function itemOfUnknownType(edit: StoredEdit): ClusterSourceItem {
    const group = apiGroupOf(edit.ref.apiVersion);
    const brokenApi = discovery.unavailableApis.find(({ apiVersion }) => apiGroupOf(apiVersion) === group);
    if (!brokenApi) return itemFor(edit);
    const { apiVersion, cause } = brokenApi;
    return unreadableItem(edit, reason('stored-object-unreachable', { apiVersion, cause }));
  }

  async function readObjectsOfType(editsOfType: StoredEdit[]): Promise<void> {
    const resource = findResourceForKind(editsOfType[0]?.ref as ObjectRef, discovery.resources);
    if (!resource) return onPage(editsOfType.map(itemOfUnknownType));

    const whole = view.needsWholeObjects || editsOfType.some((edit) => edit.needsWholeObject);
    const client = new ResourceClient(cluster, resource, { ...view, ...selectors, needsWholeObjects: whole });
    const wanted = editsOfType.map((edit) => ({ namespace: edit.ref.namespace, name: edit.ref.name, edit }));
    const notListed = await limit(() =>
      fetchByListing(client, wanted, chunkSize, (page) =>
        onPage(page.map((found) => itemFor(found.wanted.edit, client, found))),
      ),
    );
    await limit.map(notListed, async ({ edit }) => onPage([await readOneObject(edit, client)]));
  }

  const editsByType = groupBy(edits, ({ ref }) => `${ref.apiVersion} ${ref.kind}`);
  await Promise.all([...editsByType.values()].map(readObjectsOfType));
  return { areAllDeleted: deletedCount > 0 && deletedCount === edits.length };
}

/** The failure keeps the whole edit, so that the new journal has it and a later step can try again. */
function unreadableItem(
  { ref, changes, patchDetails, ruleResults, isFinished }: StoredEdit,
  why: Reason,
): ClusterSourceItem {
  const decision: Decision = isFinished ? unchanged : { ...failed(why, changes), patchDetails };
  return { is: 'absent', ref, evaluation: { ...decision, ruleResults, selectedAnnotations: {} } };
}
