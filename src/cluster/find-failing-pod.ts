import type { FailingPod } from '../model/diagnostics/codes/health.ts';
import { isUnhealthy, type ObjectHealth } from '../model/health/health.ts';
import { belongsToOtherWorkload, creationTimeMs, podHealth, reportedPodProblem } from '../model/health/pods.ts';
import { getFieldByPath, type KubeObject, type ObjectRef } from '../model/object.ts';
import { findResourceForKind } from '../select/resources.ts';
import { RunError } from '../util/errors.ts';
import type { Cluster } from './cluster.ts';
import { ResourceClient } from './resource-client.ts';

/**
 * Finds one pod that explains why a workload is unhealthy. The pod only adds detail to an error message, so this
 * returns nothing if the pods cannot be listed.
 */
export async function findFailingPod(
  clusters: Cluster[],
  { ref, podSelector }: ObjectHealth,
): Promise<FailingPod | undefined> {
  const cluster = clusters.find(({ context }) => context === ref.context);
  if (!cluster || !podSelector || !ref.namespace) return undefined;
  const pods = await listFailingPods(cluster, ref, podSelector).catch((error) => {
    if (error instanceof RunError) return [];
    throw error;
  });
  // The newest pods come first, because they were created from the changed template.
  pods.sort((a, b) => creationTimeMs(b) - creationTimeMs(a));
  const pod = pods.find(reportedPodProblem) ?? pods[0];
  if (!pod) return undefined;
  const health = podHealth(pod);
  return health.is === 'healthy' ? undefined : { name: pod.metadata.name, why: health.why };
}

async function listFailingPods(cluster: Cluster, workload: ObjectRef, labelSelector: string): Promise<KubeObject[]> {
  const resource = findResourceForKind({ apiVersion: 'v1', kind: 'Pod' }, (await cluster.discover()).resources);
  if (!resource) return [];
  const client = new ResourceClient(cluster, resource, { needsWholeObjects: true, isOptional: true, labelSelector });
  const pods: KubeObject[] = [];
  for await (const { items } of client.list(workload.namespace)) {
    for (const { object: pod } of items) if (!belongsToOtherWorkload(pod, workload) && isFailing(pod)) pods.push(pod);
  }
  return pods;
}

function isFailing(pod: KubeObject): boolean {
  return !getFieldByPath(pod.metadata, ['deletionTimestamp']) && isUnhealthy({ health: podHealth(pod) });
}
