import pLimit from 'p-limit';
import { ApiError } from '../cluster/api-error.ts';
import type { Cluster } from '../cluster/cluster.ts';
import { ResourceClient } from '../cluster/resource-client.ts';
import { type Change, currentValue, fieldKeyPath } from '../model/change.ts';
import type { Outcome } from '../model/decision.ts';
import { isInMetadata, podTemplatePath } from '../model/field.ts';
import { getPath, type KubeObject, type ObjectRef, refOf } from '../model/object.ts';
import type { Tally } from '../model/tally.ts';
import { resourceOf } from '../select/resources.ts';
import { revisionOf } from './rollbacks.ts';

interface Family {
  owner: ObjectRef;
  children: { ref: ObjectRef; revision?: number; changes: Change[] }[];
}

/** Finds edited keys that a controller copies down from the object's owner. Each owner is read once. */
export class CopiedKeys {
  readonly #families = new Map<string, Family>();

  see(object: KubeObject, changes: Change[]): void {
    const owner = object.metadata.ownerReferences?.find(({ controller }) => controller);
    // A key that the object lacks is not being copied to it.
    const existing = changes.filter(({ from }) => from !== null);
    if (!owner || existing.length === 0) return;
    const family = this.#families.get(owner.uid) ?? {
      owner: { ...owner, namespace: object.metadata.namespace },
      children: [],
    };
    family.children.push({ ref: refOf(object), revision: revisionOf(object), changes: existing });
    this.#families.set(owner.uid, family);
  }

  async check(cluster: Cluster, planned: Outcome[], tally: Tally): Promise<void> {
    if (this.#families.size === 0) return;
    const plannedChanges = new Map(planned.map(({ ref, changes }) => [ref.uid, changes]));
    const copies = await pLimit(32).map(this.#families.values(), async (family) => {
      const owner = await readOwner(cluster, family);
      const ownValues = new Map(
        plannedChanges.get(family.owner.uid)?.map(({ field, key, to }) => [`${field} ${key}`, to]),
      );
      const isEditedAlike = ({ field, key, to }: Change) => ownValues.get(`${field} ${key}`) === to;
      return family.children.flatMap(({ ref, revision, changes }) => {
        // A Deployment copies to its current ReplicaSet only.
        if (owner?.kind === 'Deployment' && (revision ?? 0) < (revisionOf(owner) ?? 0)) return [];
        const copied = changes.find(
          (change) => !isEditedAlike(change) && isCopied(change, ref, owner, family.owner.kind),
        );
        return copied ? { ref, key: copied.key, kind: family.owner.kind, isSure: owner !== undefined } : [];
      });
    });

    for (const { ref, key, kind, isSure } of copies.flat()) {
      const message = isSure
        ? `a controller copies an edited key down from the owning ${kind}, so the edit will not last`
        : `the owning ${kind} could not be read; on its current ${ref.kind}, an edit of a key that both have will not last`;
      tally.add(
        ref,
        {
          message,
          hints: [`Edit the ${kind} instead${ref.kind === 'Pod' ? ', or its workload, with --pod-template' : ''}.`],
        },
        `, key ${key}`,
      );
    }
  }
}

function isCopied(change: Change, child: ObjectRef, owner: KubeObject | undefined, ownerKind: string): boolean {
  const isOfDeployment = ownerKind === 'Deployment' && child.kind === 'ReplicaSet';
  if (!owner) return isOfDeployment && change.field === 'annotations';
  if (child.kind === 'Pod') {
    return getPath(owner, [...podTemplatePath(owner.kind), ...fieldKeyPath(child.kind, change)]) === change.from;
  }
  // Labels are often the same on both without one being kept in step with the other.
  if (change.field === 'labels') return false;
  const value = currentValue(owner, change);
  return isOfDeployment ? value !== null && value !== change.to : value === change.from;
}

/** The user may have no right to read it, and a warning is no reason to fail. */
async function readOwner(cluster: Cluster, { owner, children }: Family): Promise<KubeObject | undefined> {
  const resource = resourceOf(owner, (await cluster.discover()).resources);
  const whole = children.some(
    ({ ref, changes }) => ref.kind === 'Pod' || changes.some(({ field }) => !isInMetadata(field)),
  );
  try {
    return resource && (await new ResourceClient(cluster, resource, { whole, optional: true }).read(owner))?.object;
  } catch (error) {
    if (error instanceof ApiError) return undefined;
    throw error;
  }
}
