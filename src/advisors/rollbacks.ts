import type { Change } from '../model/change.ts';
import { type KubeObject, type ObjectRef, refOf } from '../model/object.ts';
import type { Tally } from '../model/tally.ts';

/** Finds Deployments that are edited without their old ReplicaSets, whose annotations a rollback copies up. */
export class Rollbacks {
  readonly #deployments: { ref: ObjectRef; revision: number; key: string }[] = [];
  /** By the owner's uid. */
  readonly #oldestEdited = new Map<string | undefined, number>();

  see(object: KubeObject, changes: Change[]): void {
    const revision = revisionOf(object);
    const change = changes.find(({ field }) => field === 'annotations');
    if (revision === undefined || !change || object.apiVersion !== 'apps/v1') return;
    if (object.kind === 'Deployment') this.#deployments.push({ ref: refOf(object), revision, key: change.key });
    if (object.kind === 'ReplicaSet') {
      const uid = object.metadata.ownerReferences?.find(({ controller }) => controller)?.uid;
      this.#oldestEdited.set(uid, Math.min(revision, this.#oldestEdited.get(uid) ?? revision));
    }
  }

  check(tally: Tally): void {
    const cause = {
      message: 'kubectl rollout undo restores the annotations of an old ReplicaSet, and this run edits none of those',
      hints: ['For an edit that survives a rollback, name both types: deploy,rs.'],
    };
    for (const { ref, revision, key } of this.#deployments) {
      if (revision > 1 && (this.#oldestEdited.get(ref.uid) ?? revision) >= revision)
        tally.add(ref, cause, `, key ${key}`);
    }
  }
}

/** A Deployment has the revision of its current ReplicaSet. */
export function revisionOf({ metadata }: KubeObject): number | undefined {
  return Number(metadata.annotations?.['deployment.kubernetes.io/revision']) || undefined;
}
