import { warning } from '../model/diagnostics/diagnostic.ts';
import type { ObjectRef } from '../model/object.ts';
import { controllerUid } from '../model/owner.ts';
import type { Advisor } from '../plan/advisor.ts';
import { deploymentRevision } from './deployment-revision.ts';

/**
 * Warns when a Deployment's annotations are edited but those of its old ReplicaSets are not. A rollback copies the
 * annotations of an old ReplicaSet to the Deployment, which reverts the edit.
 */
export function rollbackAdvisor(): Advisor {
  const editedDeployments: { ref: ObjectRef; revision: number; key: string }[] = [];
  /** For each Deployment, the lowest revision among its edited ReplicaSets. */
  const oldestEditedRevisions = new Map<string, number>();

  return {
    checkObject({ ref, object }, evaluation) {
      if (evaluation?.result !== 'planned' || object.apiVersion !== 'apps/v1') return undefined;
      const revision = deploymentRevision(object);
      const change = evaluation.changes.find(({ field }) => field === 'annotations');
      if (revision === undefined || !change) return undefined;
      if (object.kind === 'Deployment') editedDeployments.push({ ref, revision, key: change.key });
      if (object.kind === 'ReplicaSet') {
        const id = deploymentId({ context: ref.context, uid: controllerUid(object) });
        oldestEditedRevisions.set(id, Math.min(revision, oldestEditedRevisions.get(id) ?? revision));
      }
      return undefined;
    },
    checkPlan: () =>
      editedDeployments.flatMap(({ ref, revision, key }) => {
        const hasOldReplicaSets = revision > 1;
        const editsOldReplicaSet = (oldestEditedRevisions.get(deploymentId(ref)) ?? revision) < revision;
        if (!hasOldReplicaSets || editsOldReplicaSet) return [];
        return warning('rollback-reverts-edit', { key }, { objects: [ref] });
      }),
  };
}

function deploymentId({ context, uid }: Pick<ObjectRef, 'context' | 'uid'>): string {
  return `${uid}/${context}`;
}
