import { checkHealth, type HealthCheckOptions } from '../cluster/check-health.ts';
import type { Cluster } from '../cluster/cluster.ts';
import { findFailingPod } from '../cluster/find-failing-pod.ts';
import type { BatchId, FailingPod, HealthFailure } from '../model/diagnostics/codes/health.ts';
import { type Diagnostic, errorDiagnostic, reason, warning } from '../model/diagnostics/diagnostic.ts';
import type { BatchEvent } from '../model/health/batch-event.ts';
import { type EditedObject, isUnhealthy, type ObjectHealth } from '../model/health/health.ts';
import type { ObjectRef } from '../model/object.ts';
import type { ObjectEdit } from '../model/object-edit.ts';
import type { ObjectResult } from '../model/object-result.ts';
import { unlessInterrupted } from '../util/signals.ts';
import { awaitHealth, type HealthWaitOptions } from './await-health.ts';
import { type Clock, systemClock } from './rate-limit.ts';
import type { WriteScheduler } from './write-scheduler.ts';

/** Finding a failing pod takes one list request for each workload, so it is done only for the first few workloads. */
const MAX_POD_LOOKUPS = 20;

export interface BatchOptions extends Pick<HealthCheckOptions, 'waitFor'> {
  size: number;
  timeoutMs: number;
}

interface BatchRunOptions extends BatchOptions {
  /** The objects that an earlier step of the run changed. They must be healthy before the first batch is written. */
  earlier: EditedObject[];
  /** Is called once for each batch: when it starts to wait, or when it turns out to need no wait. */
  onProgress: (event: BatchEvent) => void;
}

interface BatchRunnerOptions extends BatchRunOptions, Pick<HealthWaitOptions, 'checkHealth'> {
  findFailingPod: (workload: ObjectHealth) => Promise<FailingPod | undefined>;
  clock?: Clock;
}

/** The result of a write, with the edit that was sent. That edit differs from the planned one after a conflict. */
interface WrittenItem {
  result: ObjectResult;
  edit: ObjectEdit;
}

/** Makes a `BatchRunner` that reads the health of objects from these clusters. */
export function createBatchRunner(
  scheduler: WriteScheduler,
  clusters: Cluster[],
  options: BatchRunOptions & HealthCheckOptions,
): BatchRunner {
  return new BatchRunner(scheduler, {
    ...options,
    checkHealth: (objects) => checkHealth(clusters, objects, options),
    findFailingPod: (workload) => findFailingPod(clusters, workload),
  });
}

/** Writes objects in batches, and waits for each batch to become healthy. If one does not, it stops the scheduler. */
export class BatchRunner {
  /** What the run is checking or waiting for now. Absent while a batch is being written. */
  currentEvent?: BatchEvent;
  /** True if the run stopped before the objects of the earlier step were found to be healthy. */
  isBlockedByEarlierStep = false;
  readonly #scheduler: WriteScheduler;
  readonly #options: BatchRunnerOptions;
  readonly #warnings: Diagnostic[] = [];
  readonly #failures = new Map<ObjectRef, HealthFailure>();

  constructor(scheduler: WriteScheduler, options: BatchRunnerOptions) {
    this.#scheduler = scheduler;
    this.#options = options;
  }

  get diagnostics(): Diagnostic[] {
    const errors = [...this.#failures].map(([ref, failure]) =>
      errorDiagnostic(
        'batch-unhealthy',
        { ...failure, isFromEarlierStep: this.isBlockedByEarlierStep },
        { objects: [ref] },
      ),
    );
    return [...this.#warnings, ...errors];
  }

  /**
   * Yields the results of each batch after its health check. `write` is called for every batch, and must report the
   * items as skipped once the scheduler has stopped.
   */
  async *run<Item extends { preview: ObjectResult }>(
    items: Item[],
    write: (batch: Item[]) => AsyncIterable<WrittenItem>,
  ): AsyncGenerator<ObjectResult> {
    const { size, earlier } = this.#options;
    const batches = splitIntoBatches(items, size);
    await this.#waitUntilHealthy('earlier-step', batches.length, earlier);
    this.isBlockedByEarlierStep = earlier.length > 0 && this.#scheduler.signal.aborted;

    for (const [index, batch] of batches.entries()) {
      const batchNumber = index + 1;
      const written: WrittenItem[] = [];
      for await (const item of write(batch)) written.push(item);
      if (written.some(({ result }) => result.result === 'failed')) {
        this.#scheduler.stop(reason('batch-not-reached', { stoppedAt: batchNumber, why: 'patch-failed' }));
      }
      const edited = written.flatMap((item, position) => objectToCheck(item, batch[position]?.preview) ?? []);
      await this.#waitUntilHealthy(batchNumber, batches.length, edited);
      for (const { result } of written) {
        const failure = this.#failures.get(result.ref);
        yield failure ? { ...result, reason: reason('not-healthy', failure) } : result;
      }
    }
  }

  async #waitUntilHealthy(batch: BatchId, batchCount: number, objects: EditedObject[]): Promise<void> {
    if (objects.length === 0 || this.#scheduler.signal.aborted) return;
    const results = await this.#pollHealth(batch, batchCount, objects);
    for (const { ref, health } of results) {
      if (health.is !== 'exempt') continue;
      this.#warnings.push(warning('health-not-checked', { why: health.why }, { objects: [ref] }));
    }
    const unhealthy = results.filter(isUnhealthy);
    if (unhealthy.length > 0) {
      await this.#recordFailures(unhealthy);
      this.#scheduler.stop(reason('batch-not-reached', { stoppedAt: batch, why: 'unhealthy' }));
    }
    this.currentEvent = undefined;
  }

  /** Reports progress while it polls. Returns no results if the run is interrupted. */
  async #pollHealth(batch: BatchId, batchCount: number, objects: EditedObject[]): Promise<ObjectHealth[]> {
    const { checkHealth, timeoutMs, onProgress, clock = systemClock } = this.#options;
    const { signal } = this.#scheduler;
    const position = { batch, batchCount };
    let hasWaited = false;
    const onUnready = (unready: ObjectHealth[]) => {
      if (!hasWaited) onProgress({ ...position, is: 'started-waiting', objects: unready.map(({ ref }) => ref) });
      hasWaited = true;
      const [first] = unready;
      if (first?.health.is !== 'unready') return;
      const otherCount = unready.length - 1;
      this.currentEvent = { ...position, is: 'still-waiting', object: first.ref, why: first.health.why, otherCount };
    };

    this.currentEvent = { ...position, is: 'checking', objects: objects.map(({ ref }) => ref) };
    const results = (await awaitHealth(objects, { checkHealth, timeoutMs, clock, signal, onUnready })) ?? [];
    if (!hasWaited && results.length > 0) onProgress({ ...position, is: 'checked-without-waiting', results });
    return results;
  }

  async #recordFailures(unhealthy: ObjectHealth[]): Promise<void> {
    const { findFailingPod, timeoutMs } = this.#options;
    const lookups = unhealthy.slice(0, MAX_POD_LOOKUPS).map((workload) => findFailingPod(workload));
    const failingPods = (await unlessInterrupted(Promise.all(lookups), this.#scheduler.signal)) ?? [];
    for (const [index, { ref, health }] of unhealthy.entries()) {
      if (health.is === 'healthy') continue;
      const timeoutSeconds = health.is === 'unready' ? timeoutMs / 1000 : undefined;
      this.#failures.set(ref, { why: health.why, timeoutSeconds, failingPod: failingPods[index] });
    }
  }
}

/** An `unchanged` object is checked too: someone else has just made the same change, so the object still rolls out. */
function objectToCheck({ result, edit }: WrittenItem, preview: ObjectResult | undefined): EditedObject | undefined {
  if (result.result === 'skipped') return undefined;
  const madeByOthers = result.result === 'unchanged' ? (preview?.changes ?? []) : [];
  return { ref: result.ref, changes: [...result.changes, ...(edit.patchDetails.alreadyMade ?? []), ...madeByOthers] };
}

/** All the objects of one batch are in the same context. */
function splitIntoBatches<Item extends { preview: ObjectResult }>(items: Item[], size: number): Item[][] {
  const batches: Item[][] = [];
  for (const item of items) {
    const last = batches.at(-1);
    if (last && last.length < size && last[0]?.preview.ref.context === item.preview.ref.context) last.push(item);
    else batches.push([item]);
  }
  return batches;
}
