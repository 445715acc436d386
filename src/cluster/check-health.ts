import pLimit from 'p-limit';
import { RunError } from '../errors.ts';
import { groupBy } from '../group-by.ts';
import { type Checkup, deleted, type Health, healthOf, healthy, mayHaveHealth } from '../model/health.ts';
import type { ObjectRef } from '../model/object.ts';
import { resourceOf } from '../select/resources.ts';
import { ApiError } from './api-error.ts';
import type { Cluster } from './cluster.ts';
import { lookUpInLists } from './look-up.ts';
import { type Found, Objects } from './objects.ts';

/** The health of objects as they are now, in the order given. It needs `get`, and uses `list` where that is cheaper. */
export async function checkHealth(clusters: Cluster[], refs: ObjectRef[], concurrency: number): Promise<Checkup[]> {
  const known = new Map<ObjectRef, Health>();
  const note = (ref: ObjectRef, found?: Found) =>
    known.set(ref, found && found.object.metadata.uid === ref.uid ? healthOf(found.object) : deleted);

  async function checkType(cluster: Cluster, ofType: ObjectRef[]): Promise<void> {
    const resource = resourceOf(ofType[0] as ObjectRef, (await cluster.discover()).resources);
    if (!resource) throw new RunError('the cluster does not serve its type');
    // One short try each, as the next poll is the retry.
    const objects = new Objects(cluster, resource, { whole: true, optional: true });
    const left = await lookUpInLists(objects, ofType, undefined, async (page) => {
      for (const found of page) note(found.wanted, found);
    });
    await pLimit(concurrency).map(left, (ref) =>
      objects.read(ref).then(
        (found) => note(ref, found),
        (error) => known.set(ref, unreadable(error)),
      ),
    );
  }

  async function checkCluster(cluster: Cluster): Promise<void> {
    const own = refs.filter((ref) => ref.context === cluster.context && mayHaveHealth(ref));
    for (const ofType of groupBy(own, ({ apiVersion, kind }) => `${apiVersion} ${kind}`).values()) {
      await checkType(cluster, ofType).catch((error) => {
        for (const ref of ofType) known.set(ref, unreadable(error));
      });
    }
  }

  await Promise.all(clusters.map(checkCluster));
  return refs.map((ref) => ({ ref, health: known.get(ref) ?? healthy }));
}

function unreadable(error: unknown): Health {
  if (!(error instanceof RunError)) throw error;
  const mayPass = error instanceof ApiError && error.transient;
  return { is: mayPass ? 'unready' : 'broken', cause: `it cannot be read: ${error.message}` };
}
