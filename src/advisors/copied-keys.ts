import pLimit from 'p-limit';
import { ApiError } from '../cluster/api-error.ts';
import type { Cluster } from '../cluster/cluster.ts';
import { ResourceClient } from '../cluster/resource-client.ts';
import { type Change, currentValue, fieldKeyPath, includesChange } from '../model/change.ts';
import { type Diagnostic, warning } from '../model/diagnostics/diagnostic.ts';
import { isInMetadata, podTemplatePath } from '../model/field.ts';
import { getFieldByPath, type KubeObject, type ObjectRef } from '../model/object.ts';
import { toKeyValue } from '../model/typed-value.ts';
import type { Advisor } from '../plan/advisor.ts';
import { findResourceForKind } from '../select/resources.ts';
import type { ClusterWriteTarget } from '../sources/cluster/cluster-target.ts';
import { deploymentRevision } from './deployment-revision.ts';
import { advisorPerCluster } from './per-cluster.ts';

const CONCURRENT_OWNER_READS = 32;

/** An owner, and the edited objects that it controls. */
interface OwnerWithEditedDependents {
  ownerRef: ObjectRef;
  dependents: { ref: ObjectRef; revision?: number; changes: Change[] }[];
}

/** Warns when a controller copies an edited key from the object's owner, which reverts the edit. */
export function copiedKeyAdvisor(): Advisor<ClusterWriteTarget> {
  return advisorPerCluster(copiedKeyAdvisorFor);
}

function copiedKeyAdvisorFor(cluster: Cluster): Advisor {
  const groupsByOwnerUid = new Map<string, OwnerWithEditedDependents>();
  return {
    checkObject({ ref, object }, evaluation) {
      const owner = object.metadata.ownerReferences?.find(({ controller }) => controller);
      if (!owner || !evaluation) return undefined;
      // If the object does not have a key yet, then no controller is copying that key to it.
      const changes = evaluation.changes.filter(({ from }) => from !== null);
      if (changes.length === 0) return undefined;
      const group = groupsByOwnerUid.get(owner.uid) ?? {
        ownerRef: { ...owner, namespace: object.metadata.namespace },
        dependents: [],
      };
      group.dependents.push({ ref, revision: deploymentRevision(object), changes });
      groupsByOwnerUid.set(owner.uid, group);
      return undefined;
    },
    async checkPlan(planned) {
      if (groupsByOwnerUid.size === 0) return [];
      const changesByUid = new Map(planned.map(({ ref, changes }) => [ref.uid, changes]));
      const warnings = await pLimit(CONCURRENT_OWNER_READS).map(groupsByOwnerUid.values(), async (group) =>
        checkObjectsControlledByOwner(
          group,
          await readOwner(cluster, group),
          changesByUid.get(group.ownerRef.uid) ?? [],
        ),
      );
      return warnings.flat();
    },
  };
}

/** `owner` is absent if it could not be read. */
function checkObjectsControlledByOwner(
  { ownerRef, dependents }: OwnerWithEditedDependents,
  owner: KubeObject | undefined,
  ownerChanges: Change[],
): Diagnostic[] {
  return dependents.flatMap(({ ref, revision = 0, changes }) => {
    // A Deployment copies its annotations only to its current ReplicaSet.
    if (owner?.kind === 'Deployment' && revision < (deploymentRevision(owner) ?? 0)) return [];
    const copied = changes.find(
      (change) => !includesChange(ownerChanges, change) && isCopiedFromOwner(change, ref.kind, ownerRef.kind, owner),
    );
    if (!copied) return [];
    const details = { key: copied.key, kind: ref.kind, ownerKind: ownerRef.kind, isOwnerReadable: owner !== undefined };
    return warning('key-copied-from-owner', details, { objects: [ref] });
  });
}

function isCopiedFromOwner(change: Change, kind: string, ownerKind: string, owner: KubeObject | undefined): boolean {
  const isReplicaSetOfDeployment = kind === 'ReplicaSet' && ownerKind === 'Deployment';
  if (!owner) return isReplicaSetOfDeployment && change.field === 'annotations';
  if (kind === 'Pod') {
    return (
      toKeyValue(getFieldByPath(owner, [...podTemplatePath(owner.kind), ...fieldKeyPath(kind, change)])) === change.from
    );
  }
  // An object and its owner often have equal labels even when no controller keeps them equal.
  if (change.field === 'labels') return false;
  const ownerValue = currentValue(owner, change);
  return isReplicaSetOfDeployment ? ownerValue !== null && ownerValue !== change.to : ownerValue === change.from;
}

/** Returns nothing if the request fails. The user may not be allowed to read the owner, and that must not fail the run. */
async function readOwner(
  cluster: Cluster,
  { ownerRef, dependents }: OwnerWithEditedDependents,
): Promise<KubeObject | undefined> {
  const resource = findResourceForKind(ownerRef, (await cluster.discover()).resources);
  if (!resource) return undefined;
  const needsSpec = dependents.some(
    ({ ref, changes }) => ref.kind === 'Pod' || changes.some(({ field }) => !isInMetadata(field)),
  );
  try {
    const client = new ResourceClient(cluster, resource, { needsWholeObjects: needsSpec, isOptional: true });
    return (await client.read(ownerRef))?.object;
  } catch (error) {
    if (error instanceof ApiError) return undefined;
    throw error;
  }
}
