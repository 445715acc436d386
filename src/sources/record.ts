import pLimit from 'p-limit';
import { ApiError } from '../cluster/api-error.ts';
import type { Cluster } from '../cluster/cluster.ts';
import { lookUpInLists } from '../cluster/look-up.ts';
import { type Found, Objects, type View } from '../cluster/objects.ts';
import { type Notice, RunError } from '../errors.ts';
import { groupBy } from '../group-by.ts';
import { groupOf, type ObjectRef, typeName } from '../model/object.ts';
import { type Decision, gone, unchanged } from '../model/verdict.ts';
import type { Recorded } from '../rules/replay.ts';
import { resourceOf } from '../select/resources.ts';
import { type LiveHome, liveSighting, type Reading } from './live.ts';
import { twinWarnings } from './overlap.ts';
import { areSeveral, type Sighting, type Source } from './source.ts';

export interface RecordSearch extends Reading {
  entries: Recorded[];
  /** As in `3 objects in the plan`. */
  searched: string;
  selectors: Pick<View, 'labelSelector' | 'fieldSelector'>;
  /** What to say of a cluster that has none of its objects. It is a refusal if no cluster has any. */
  elsewhere: (cluster: Cluster) => Notice;
}

type Take = (batch: Sighting<LiveHome>[]) => Promise<void>;

/** The objects of a plan or a journal, as they are now. Each keeps the `ref` of its entry. */
export function recordSource(clusters: Cluster[], search: RecordSearch): Source<LiveHome> {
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
            spans: {
              contexts: involved.length > 1,
              namespaces: areSeveral(refs.map(({ namespace }) => namespace)),
              kinds: areSeveral(refs.map(typeName)),
            },
          };
        },
      };
    },
  };
}

/** Returns whether all the objects are gone. */
async function lookUp(cluster: Cluster, entries: Recorded[], search: RecordSearch, take: Take): Promise<boolean> {
  const outage = await cluster.outage();
  if (outage) {
    await take(entries.map((entry) => unread(entry, `cannot use the cluster: ${outage.message}`)));
    return false;
  }
  const { resources, broken } = await cluster.discover();
  const limit = pLimit(search.concurrency);
  let missing = 0;

  function sightingOf({ ref }: Recorded, objects?: Objects, found?: Found): Sighting<LiveHome> {
    if (objects && found && found.object.metadata.uid === ref.uid) return liveSighting(objects, found, () => true, ref);
    missing++;
    return { is: 'absent', ref, decision: gone(found !== undefined) };
  }

  async function read(entry: Recorded, objects: Objects): Promise<void> {
    const sighting = await objects.read(entry.ref).then(
      (found) => sightingOf(entry, objects, found),
      (error) => (error instanceof ApiError ? unread(entry, error.message) : Promise.reject(error)),
    );
    await take([sighting]);
  }

  async function lookUpType(ofType: Recorded[]): Promise<void> {
    const type = ofType[0]?.ref as ObjectRef;
    const resource = resourceOf(type, resources);
    if (!resource) {
      const down = broken.find(({ apiVersion }) => groupOf(apiVersion) === groupOf(type.apiVersion));
      const reason = down && `cannot reach ${down.apiVersion}: ${down.reason}`;
      return take(ofType.map((entry) => (reason ? unread(entry, reason) : sightingOf(entry))));
    }

    const whole = search.view.whole || ofType.some((entry) => entry.needsWhole);
    const objects = new Objects(cluster, resource, { ...search.view, ...search.selectors, whole });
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
  { ref, changes, requires, handsBack, restores, steps, isDone }: Recorded,
  reason: string,
): Sighting<LiveHome> {
  const failure: Decision = { result: 'failed', changes, requires, handsBack, restores, reason };
  return { is: 'absent', ref, steps, decision: isDone ? unchanged : failure };
}
