import { healthCause, type ObjectHealth } from '../model/health/health.ts';
import { belongsToAnother, createdAt, podHealth, podProblem } from '../model/health/pods.ts';
import { getPath, type KubeObject } from '../model/object.ts';
import { resourceOf } from '../select/resources.ts';
import { RunError } from '../util/errors.ts';
import type { Cluster } from './cluster.ts';
import { ResourceClient } from './resource-client.ts';

/**
 * Names one pod of an unhealthy workload, with the pod's own reason. This only adds detail to an error, so it returns
 * nothing if the pods cannot be listed.
 */
export async function findPodProblem(
  clusters: Cluster[],
  { ref, podSelector }: ObjectHealth,
): Promise<string | undefined> {
  const cluster = clusters.find(({ context }) => context === ref.context);
  if (!cluster || !podSelector || !ref.namespace) return undefined;
  const pods: KubeObject[] = [];
  try {
    const resource = resourceOf({ apiVersion: 'v1', kind: 'Pod' }, (await cluster.discover()).resources);
    if (!resource) return undefined;
    const objects = new ResourceClient(cluster, resource, { whole: true, optional: true, labelSelector: podSelector });
    for await (const { items } of objects.list(ref.namespace)) {
      pods.push(...items.map(({ object }) => object).filter((pod) => !belongsToAnother(pod, ref) && isFailing(pod)));
    }
  } catch (error) {
    if (error instanceof RunError) return undefined;
    throw error;
  }
  // The newest pods are those that have the change.
  pods.sort((a, b) => createdAt(b) - createdAt(a));
  const pod = pods.find(podProblem) ?? pods[0];
  return pod && `pod ${pod.metadata.name}: ${healthCause(podHealth(pod))}`;
}

function isFailing(pod: KubeObject): boolean {
  return !getPath(pod.metadata, ['deletionTimestamp']) && ['unready', 'broken'].includes(podHealth(pod).is);
}
