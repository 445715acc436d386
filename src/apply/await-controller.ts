import { ResourceClient } from '../cluster/resource-client.ts';
import { type Change, includesChange } from '../model/change.ts';
import { describesOldGeneration } from '../model/health/conditions.ts';
import type { PendingItem } from '../plan/plan.ts';
import type { ClusterWriteTarget } from '../sources/cluster/cluster-target.ts';
import { RunError } from '../util/errors.ts';
import { systemClock } from './rate-limit.ts';

/**
 * The controller only has to have the patch in its cache, which usually takes milliseconds. It may report that much later,
 * if its queue is long. So after this time the patch counts as seen, and a large run is not slowed to the controller's speed.
 */
const MAX_CACHE_DELAY_MS = 5000;
const FIRST_POLL_INTERVAL_MS = 50;

/**
 * Waits until the Deployment controller has seen the patch that `owner` got at `patchedAt`. Until then, it would copy a
 * removed annotation to the ReplicaSet again, and it never removes an annotation there.
 */
export async function awaitControllerBeforeRemoval(
  changes: Change[],
  owner: PendingItem<ClusterWriteTarget>,
  patchedAt: number,
  signal: AbortSignal,
): Promise<void> {
  const { ref, changes: ownerChanges } = owner.edit;
  const isDeployment = ref.apiVersion === 'apps/v1' && ref.kind === 'Deployment';
  const removesCopy = changes.some(
    (change) => change.field === 'annotations' && change.to === null && includesChange(ownerChanges, change),
  );
  if (!isDeployment || !removesCopy) return;

  const timeLeftMs = () => patchedAt + MAX_CACHE_DELAY_MS - systemClock.now();
  for (let intervalMs = FIRST_POLL_INTERVAL_MS; timeLeftMs() > 0 && !signal.aborted; intervalMs *= 2) {
    if (await isObservedByController(owner)) return;
    await systemClock.sleep(Math.max(0, Math.min(intervalMs, timeLeftMs())), signal);
  }
}

/** A Deployment's `generation` also rises when its annotations change. With no `observedGeneration`, no controller runs. */
async function isObservedByController({ edit, writeTarget }: PendingItem<ClusterWriteTarget>): Promise<boolean> {
  const { cluster, resource } = writeTarget.resourceClient;
  const client = new ResourceClient(cluster, resource, { needsWholeObjects: true, isOptional: true });
  try {
    const object = (await client.read(edit.ref))?.object;
    return !object || !describesOldGeneration(object, object.status);
  } catch (error) {
    // A user may be allowed to list and patch, but not to get. Then the run waits for the full time.
    if (error instanceof RunError) return false;
    throw error;
  }
}
