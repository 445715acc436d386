import pLimit from 'p-limit';
import { hasPodTemplate } from '../model/field.ts';
import {
  broken,
  deletedHealth,
  type EditedObject,
  type Health,
  healthNotReported,
  healthy,
  type ObjectHealth,
  unready,
} from '../model/health/health.ts';
import { healthOf, mayReportHealth, whyStatusMayBeOld } from '../model/health/health-of.ts';
import { podSelectorOf } from '../model/health/pods.ts';
import type { KubeObject, ObjectRef } from '../model/object.ts';
import { findResourceForKind } from '../select/resources.ts';
import { filterReadsOnlyMetadata } from '../select/where/analyze-filter.ts';
import { evaluateFilter } from '../select/where/evaluate.ts';
import type { WhereFilter } from '../select/where/syntax.ts';
import { RunError } from '../util/errors.ts';
import { groupBy } from '../util/group-by.ts';
import { ApiError } from './api-error.ts';
import type { Cluster } from './cluster.ts';
import { fetchByListing } from './fetch-by-listing.ts';
import { ResourceClient } from './resource-client.ts';

export interface HealthCheckOptions {
  concurrency: number;
  /** The filter of `--wait-for`, as typed and as parsed. It replaces the built-in health rules. */
  waitFor?: { text: string; filter: WhereFilter };
}

/**
 * Reads the objects and returns their current health, in the order given. This needs the `get` permission. It uses
 * `list` instead where that is allowed and takes fewer requests.
 */
export async function checkHealth(
  clusters: Cluster[],
  objects: EditedObject[],
  { concurrency, waitFor }: HealthCheckOptions,
): Promise<ObjectHealth[]> {
  const changesByRef = new Map(objects.map(({ ref, changes }) => [ref, changes]));
  const results = new Map<ObjectRef, ObjectHealth>();

  function recordObject(ref: ObjectRef, object: KubeObject | undefined): void {
    results.set(ref, evaluateHealth({ ref, changes: changesByRef.get(ref) ?? [] }, object, waitFor));
  }

  function recordHealth(refs: ObjectRef[], health: Health): void {
    for (const ref of refs) results.set(ref, { ref, health });
  }

  async function checkResourceType(cluster: Cluster, refs: ObjectRef[]): Promise<void> {
    const resource = findResourceForKind(refs[0] as ObjectRef, (await cluster.discover()).resources);
    if (!resource) return recordHealth(refs, broken({ is: 'type-not-served' }));
    const whole = !waitFor || !filterReadsOnlyMetadata(waitFor.filter);
    // An optional request is not retried. The next poll reads the object again anyway.
    const client = new ResourceClient(cluster, resource, { needsWholeObjects: whole, isOptional: true });
    const notListed = await fetchByListing(client, refs, undefined, async (page) => {
      for (const found of page) recordObject(found.wanted, found.object);
    });
    await pLimit(concurrency).map(notListed, (ref) =>
      client.read(ref).then(
        (found) => recordObject(ref, found?.object),
        (error) => recordHealth([ref], healthAfterReadError(error)),
      ),
    );
  }

  async function checkCluster(cluster: Cluster): Promise<void> {
    const refsToRead = [...changesByRef.keys()].filter(
      (ref) => ref.context === cluster.context && (waitFor || mayReportHealth(ref)),
    );
    for (const refs of groupBy(refsToRead, ({ apiVersion, kind }) => `${apiVersion} ${kind}`).values()) {
      await checkResourceType(cluster, refs).catch((error) => recordHealth(refs, healthAfterReadError(error)));
    }
  }

  await Promise.all(clusters.map(checkCluster));
  return objects.map(
    ({ ref }) => results.get(ref) ?? { ref, health: healthNotReported, whyUnverifiable: healthNotReported.why },
  );
}

/** `object` is absent if the server no longer has it. */
function evaluateHealth(
  { ref, changes }: EditedObject,
  object: KubeObject | undefined,
  waitFor: HealthCheckOptions['waitFor'],
): ObjectHealth {
  if (!object || object.metadata.uid !== ref.uid) return { ref, health: deletedHealth };
  const podSelector = hasPodTemplate(object) ? podSelectorOf(object) : undefined;
  if (waitFor) {
    const isTrue = evaluateFilter(waitFor.filter, object);
    return { ref, health: isTrue ? healthy : unready({ is: 'wait-for-false', filter: waitFor.text }), podSelector };
  }
  const health = healthOf(object);
  if (health.is === 'unknown' || health.is === 'exempt') return { ref, health, whyUnverifiable: health.why };
  return { ref, health, podSelector, whyUnverifiable: whyStatusMayBeOld(object, changes) };
}

/** After a temporary error the object counts as unready, so that the run waits and reads it again. */
function healthAfterReadError(error: unknown): Health {
  if (!(error instanceof RunError)) throw error;
  const isTemporary = error instanceof ApiError && error.isTransient;
  return { is: isTemporary ? 'unready' : 'broken', why: { is: 'unreadable', cause: error.message } };
}
