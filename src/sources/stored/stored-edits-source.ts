import pLimit from 'p-limit';
import { ApiError } from '../../cluster/api-error.ts';
import type { Cluster } from '../../cluster/cluster.ts';
import { lookUpInLists } from '../../cluster/look-up.ts';
import { type FetchedObject, type RequestOptions, ResourceClient } from '../../cluster/resource-client.ts';
import { type Decision, gone, unchanged } from '../../model/decision.ts';
import { apiGroupOf, type ObjectRef, typeName } from '../../model/object.ts';
import type { StoredEdit } from '../../rules/stored-edits.ts';
import { resourceOf } from '../../select/resources.ts';
import { type Notice, RunError } from '../../util/errors.ts';
import { groupBy } from '../../util/group-by.ts';
import { type ClusterTarget, clusterItem, type ReadRequestOptions } from '../cluster/cluster-target.ts';
import { twinWarnings } from '../cluster/duplicates.ts';
import { hasDifferentValues, type Source, type SourceItem } from '../source.ts';

export interface RecordSearch extends ReadRequestOptions {
  entries: StoredEdit[];
  /** As in `3 objects in the plan`. */
  searched: string;
  selectors: Pick<RequestOptions, 'labelSelector' | 'fieldSelector'>;
  /** What to say of a cluster that has none of its objects. It is a refusal if no cluster has any. */
  elsewhere: (cluster: Cluster) => Notice;
}

type Take = (batch: SourceItem<ClusterTarget>[]) => Promise<void>;

/** The objects of a plan or a journal, as they are now. Each keeps the `ref` of its entry. */
export function storedEditsSource(clusters: Cluster[], search: RecordSearch): Source<ClusterTarget> {
  const { entries, searched } = search;
  const refs = entries.map(({ ref }) => ref);
  return {
    async search(take) {
      const byContext = groupBy(entries, ({ ref }) => ref.context);
      // A context in which the file has nothing needs no login.
      const involved = clusters.filter(({ context }) => context === undefined || byContext.has(context));
      const areGone = await Promise.all(
        involved.map((cluster) => lookUp(cluster, byContext.get(cluster.context) ?? [], search, take)),
      );
      const emptied = involved.filter((_, index) => areGone[index]).map((one) => one.about(search.elsewhere(one)));
      const [first, ...others] = emptied;
      if (first && emptied.length === involved.length) {
        throw new RunError(first.message, ...others.map(({ message }) => message), ...(first.hints ?? []));
      }
      return {
        searched,
        problems: [],
        warnings: emptied,
        arrange(matches, refOf) {
          const byRef = new Map(matches.map((match) => [refOf(match), match]));
          return {
            matches: refs.flatMap((ref) => byRef.get(ref) ?? []),
            warnings: twinWarnings(refs.filter((ref) => byRef.has(ref))),
            variesBy: {
              contexts: involved.length > 1,
              namespaces: hasDifferentValues(refs.map(({ namespace }) => namespace)),
              kinds: hasDifferentValues(refs.map(typeName)),
            },
          };
        },
      };
    },
  };
}

/** Returns whether all the objects are gone. */
async function lookUp(cluster: Cluster, entries: StoredEdit[], search: RecordSearch, take: Take): Promise<boolean> {
  const outage = await cluster.outage();
  if (outage) {
    await take(entries.map((entry) => unread(entry, `cannot use the cluster: ${outage.message}`)));
    return false;
  }
  const { resources, broken } = await cluster.discover();
  const limit = pLimit(search.concurrency);
  let missing = 0;

  function sightingOf({ ref }: StoredEdit, objects?: ResourceClient, found?: FetchedObject): SourceItem<ClusterTarget> {
    if (objects && found && found.object.metadata.uid === ref.uid) return clusterItem(objects, found, () => true, ref);
    missing++;
    return { is: 'absent', ref, decision: gone(found !== undefined) };
  }

  async function read(entry: StoredEdit, objects: ResourceClient): Promise<void> {
    const sourceItem = await objects.read(entry.ref).then(
      (found) => sightingOf(entry, objects, found),
      (error) => (error instanceof ApiError ? unread(entry, error.message) : Promise.reject(error)),
    );
    await take([sourceItem]);
  }

  async function lookUpType(ofType: StoredEdit[]): Promise<void> {
    const type = ofType[0]?.ref as ObjectRef;
    const resource = resourceOf(type, resources);
    if (!resource) {
      const down = broken.find(({ apiVersion }) => apiGroupOf(apiVersion) === apiGroupOf(type.apiVersion));
      const reason = down && `cannot reach ${down.apiVersion}: ${down.reason}`;
      return take(ofType.map((entry) => (reason ? unread(entry, reason) : sightingOf(entry))));
    }

    const whole = search.view.whole || ofType.some((entry) => entry.needsWhole);
    const objects = new ResourceClient(cluster, resource, { ...search.view, ...search.selectors, whole });
    const wanted = ofType.map((entry) => ({ namespace: entry.ref.namespace, name: entry.ref.name, entry }));
    const left = await limit(() =>
      lookUpInLists(objects, wanted, search.chunkSize, (page) =>
        take(page.map((found) => sightingOf(found.wanted.entry, objects, found))),
      ),
    );
    await limit.map(left, ({ entry }) => read(entry, objects));
  }

  await Promise.all([...groupBy(entries, ({ ref }) => `${ref.apiVersion} ${ref.kind}`).values()].map(lookUpType));
  return missing > 0 && missing === entries.length;
}

function unread(
  { ref, changes, requires, handsBack, restores, steps, isDone }: StoredEdit,
  reason: string,
): SourceItem<ClusterTarget> {
  const failure: Decision = { result: 'failed', changes, requires, handsBack, restores, reason };
  return { is: 'absent', ref, steps, decision: isDone ? unchanged : failure };
}
