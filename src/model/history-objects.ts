import type { KubeObject } from './object.ts';

/** Every Secret and Lease of a team's history has this label. Its value is the id of the run. */
export const RUN_LABEL = 'kubectl-annotate-where/run';

export function isHistoryObject({ apiVersion, kind, metadata }: KubeObject): boolean {
  const isSecretOrLease =
    (kind === 'Secret' && apiVersion === 'v1') || (kind === 'Lease' && apiVersion === 'coordination.k8s.io/v1');
  return isSecretOrLease && Object.hasOwn(metadata.labels ?? {}, RUN_LABEL);
}
