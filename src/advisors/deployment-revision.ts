import type { KubeObject } from '../model/object.ts';

/** The rollout revision of a ReplicaSet or a Deployment. A Deployment has the revision of its current ReplicaSet. */
export function deploymentRevision({ metadata }: KubeObject): number | undefined {
  return Number(metadata.annotations?.['deployment.kubernetes.io/revision']) || undefined;
}
