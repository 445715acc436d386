import pLimit from 'p-limit';
import { hasPodTemplate } from '../model/field.ts';
import {
  deletedHealth,
  type EditedObject,
  type Health,
  healthCause,
  healthy,
  notReported,
  type ObjectHealth,
  unready,
} from '../model/health/health.ts';
import { podSelectorOf } from '../model/health/pods.ts';
import { healthOf, mayHaveHealth, whyStatusMayBeOld } from '../model/health/rules.ts';
import type { KubeObject, ObjectRef } from '../model/object.ts';
import { resourceOf } from '../select/resources.ts';
import { evaluateFilter } from '../select/where/evaluate.ts';
import { readsOnlyMetadata } from '../select/where/inspect.ts';
import type { Filter } from '../select/where/syntax.ts';
import { quoteForShell } from '../text/wording.ts';
import { RunError } from '../util/errors.ts';
import { groupBy } from '../util/group-by.ts';
import { ApiError } from './api-error.ts';
import type { Cluster } from './cluster.ts';
import { lookUpInLists } from './look-up.ts';
import { type FetchedObject, ResourceClient } from './resource-client.ts';

export interface HealthCheckOptions {
  concurrency: number;
  /** The filter of `--wait-for`, as typed and as parsed. It replaces the built-in rules. */
  waitFor?: { text: string; filter: Filter };
}

/** The health of objects as they are now, in the order given. It needs `get`, and uses `list` where that is cheaper. */
export async function checkHealth(
  clusters: Cluster[],
  edited: EditedObject[],
  { concurrency, waitFor }: HealthCheckOptions,
): Promise<ObjectHealth[]> {
  const changesByRef = new Map(edited.map(({ ref, changes }) => [ref, changes]));
  const checkups = new Map<ObjectRef, ObjectHealth>();

  function assess(ref: ObjectRef, object: KubeObject | undefined): ObjectHealth {
    if (!object || object.metadata.uid !== ref.uid) return { ref, health: deletedHealth };
    const podSelector = hasPodTemplate(object) ? podSelectorOf(object) : undefined;
    if (waitFor) {
      const isTrue = evaluateFilter(waitFor.filter, object);
      const health = isTrue ? healthy : unready(`--wait-for ${quoteForShell(waitFor.text)} is not true`);
      return { ref, health, podSelector };
    }
    const health = healthOf(object);
    if (health.is === 'unknown' || health.is === 'exempt') return { ref, health, whyUnverifiable: health.cause };
    return { ref, health, podSelector, whyUnverifiable: whyStatusMayBeOld(object, changesByRef.get(ref) ?? []) };
  }

  const noteFound = (ref: ObjectRef, found?: FetchedObject) => checkups.set(ref, assess(ref, found?.object));
  const noteError = (ref: ObjectRef, error: unknown) => checkups.set(ref, { ref, health: unreadable(error) });

  async function checkType(cluster: Cluster, ofType: ObjectRef[]): Promise<void> {
    const resource = resourceOf(ofType[0] as ObjectRef, (await cluster.discover()).resources);
    if (!resource) throw new RunError('the cluster does not serve its type');
    const whole = !waitFor || !readsOnlyMetadata(waitFor.filter);
    // One short try each, as the next poll is the retry.
    const objects = new ResourceClient(cluster, resource, { whole, optional: true });
    const left = await lookUpInLists(objects, ofType, undefined, async (page) => {
      for (const found of page) noteFound(found.wanted, found);
    });
    await pLimit(concurrency).map(left, (ref) =>
      objects.read(ref).then(
        (found) => noteFound(ref, found),
        (error) => noteError(ref, error),
      ),
    );
  }

  async function checkCluster(cluster: Cluster): Promise<void> {
    const refs = [...changesByRef.keys()].filter(
      (ref) => ref.context === cluster.context && (waitFor || mayHaveHealth(ref)),
    );
    for (const ofType of groupBy(refs, ({ apiVersion, kind }) => `${apiVersion} ${kind}`).values()) {
      await checkType(cluster, ofType).catch((error) => {
        for (const ref of ofType) noteError(ref, error);
      });
    }
  }

  await Promise.all(clusters.map(checkCluster));
  return edited.map(
    ({ ref }) => checkups.get(ref) ?? { ref, health: notReported, whyUnverifiable: healthCause(notReported) },
  );
}

function unreadable(error: unknown): Health {
  if (!(error instanceof RunError)) throw error;
  const mayPass = error instanceof ApiError && error.transient;
  return { is: mayPass ? 'unready' : 'broken', cause: `it cannot be read: ${error.message}` };
}
