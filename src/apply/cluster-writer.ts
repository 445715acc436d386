import { setMaxListeners } from 'node:events';
import { type Cluster, describeClusters } from '../cluster/cluster.ts';
import type { RunRecorder } from '../history/run-recorder.ts';
import { type Decision, failed, skipped } from '../model/decision.ts';
import { type Diagnostic, hasErrors, reason, warning } from '../model/diagnostics/diagnostic.ts';
import type { BatchEvent } from '../model/health/batch-event.ts';
import type { EditedObject } from '../model/health/health.ts';
import { mayHaveChangedObject, type ObjectEdit, type WriteResult } from '../model/object-edit.ts';
import type { ObjectResult } from '../model/object-result.ts';
import { describeServerChangePath } from '../model/server-changes.ts';
import { type PendingItem, type Plan, type PlanItem, pendingItems, previewsInPlan } from '../plan/plan.ts';
import { findOwners, ownersFirst } from '../plan/write-order.ts';
import type { ClusterWriteTarget } from '../sources/cluster/cluster-target.ts';
import { RunError } from '../util/errors.ts';
import { awaitControllerBeforeRemoval } from './await-controller.ts';
import { type BatchOptions, createBatchRunner } from './batches.ts';
import { DuplicateObjectTracker } from './duplicate-object-tracker.ts';
import { systemClock } from './rate-limit.ts';
import { type FinishedWrite, type WriteOptions, writeObject } from './write-object.ts';
import { WriteScheduler } from './write-scheduler.ts';
import { inPlanOrder, type Writer } from './writer.ts';

/** The flags that say how patches are sent. */
export interface PatchOptions {
  concurrency: number;
  qps?: number;
  limit?: number;
  batching?: BatchOptions;
  fieldManager: string;
  keepManagers: boolean;
  /** True for `--dry-run=server`. */
  serverDryRun: boolean;
}

/** The writer keeps this up to date while it runs. */
export interface WriteProgress {
  dryRun: boolean;
  total: number;
  done: number;
  journalFile?: string;
  /** What a run with `--batch` is waiting for now. */
  currentWait: () => BatchEvent | undefined;
}

/** How the writer and the report keep each other informed. */
export interface WriteObserver {
  onStart: (progress: WriteProgress) => void;
  onBatchEvent: (event: BatchEvent) => void;
  /** Whether `--warnings-as-errors` has made an error of a warning so far. */
  hasFailingWarnings: () => boolean;
}

export interface ClusterWriterContext {
  signal: AbortSignal;
  observer: WriteObserver;
  /** The plan or journal that is being finished, and those of its objects that have their changes already. */
  earlier?: { name: string; edits: EditedObject[] };
}

type ClusterItem = PendingItem<ClusterWriteTarget>;

/** Patches live objects, and keeps the plan file or the journal of the run. */
export function clusterWriter(
  clusters: Cluster[],
  patchOptions: PatchOptions,
  recorder: RunRecorder,
  { signal, observer, earlier }: ClusterWriterContext,
): Writer<ClusterWriteTarget> {
  const { batching, concurrency, qps, fieldManager } = patchOptions;
  const scheduler = new WriteScheduler({ concurrency, perSecond: qps });
  scheduler.stopOn(signal, reason('interrupted', {}));
  const batches =
    batching &&
    createBatchRunner(scheduler, clusters, {
      ...batching,
      concurrency,
      earlier: earlier?.edits ?? [],
      onProgress: observer.onBatchEvent,
    });
  const finishedWrites = new Map<PlanItem<ClusterWriteTarget>, FinishedWrite>();

  function sendPatches({ items }: Plan<ClusterWriteTarget>, dryRun: boolean): AsyncIterable<ObjectResult> {
    const pending = pendingItems(items);
    const owners = findOwners(pending);
    const progress = {
      dryRun,
      total: pending.length,
      done: 0,
      journalFile: recorder.journalName,
      currentWait: () => batches?.currentEvent,
    };
    const patchTimes = new Map<ClusterItem, number>();
    const duplicateTracker = new DuplicateObjectTracker();
    const optionsByContext = new Map(clusters.map(({ context }) => [context, writeOptionsFor(context)]));

    function writeOptionsFor(context: string | undefined): WriteOptions {
      const journals = recorder.journalsFor(context);
      const clusterSignal = recorder.stopSignalFor(context);
      const signal = clusterSignal ? AbortSignal.any([scheduler.signal, clusterSignal]) : scheduler.signal;
      setMaxListeners(0, signal, ...(clusterSignal ? [clusterSignal] : []));
      return {
        fieldManager,
        dryRun,
        signal,
        clusterSignal,
        waitForRateLimit: scheduler.waitForRateLimit,
        duplicateTracker,
        async onRevisedEdit(edit) {
          await Promise.all(journals.map((journal) => journal.recordRevisedEdit(edit)));
        },
        onStoredPatch(result) {
          for (const journal of journals) journal.recordStoredPatch(result);
        },
      };
    }

    async function write(item: ClusterItem): Promise<FinishedWrite> {
      const { context } = item.edit.ref;
      const clusterSignal = recorder.stopSignalFor(context);
      if (clusterSignal?.aborted) return finishWithoutPatching(item, failed(clusterSignal.reason, item.edit.changes));
      const options = optionsByContext.get(context) as WriteOptions;
      const owner = owners.get(item);
      if (owner && finishedWrites.get(owner)?.result.result === 'failed') {
        return finishWithoutPatching(item, failed(reason('owner-failed', {}), item.edit.changes));
      }
      const ownerPatchedAt = owner && patchTimes.get(owner);
      if (owner && ownerPatchedAt !== undefined)
        await awaitControllerBeforeRemoval(item.edit.changes, owner, ownerPatchedAt, scheduler.signal);
      return writeObject(item, owner?.edit.changes ?? [], options).catch((error) => {
        if (!(error instanceof RunError)) throw error;
        return finishWithoutPatching(
          item,
          failed(reason('not-attempted', { cause: error.message }), item.edit.changes),
        );
      });
    }

    function record(item: ClusterItem, finished: FinishedWrite) {
      if (item.preview.result === 'planned') recordResult(recorder, finished.result);
      finishedWrites.set(item, finished);
      if (owners.size > 0 && !dryRun && mayHaveChangedObject(finished.result)) patchTimes.set(item, systemClock.now());
      progress.done++;
      return { result: objectResultFromWrite(finished), edit: finished.edit };
    }

    const writeAll = (batch: ClusterItem[]) =>
      scheduler.run(batch, {
        write: async (item) => record(item, await write(item)),
        skip: (item, why) => record(item, finishWithoutPatching(item, skipped(why))),
        // Objects with the same uid may be one object, so parallel patches would conflict. DuplicateObjectTracker needs this too.
        keyOf: ({ edit }) => edit.ref.uid,
        waitsFor: (item) => owners.get(item)?.edit.ref.uid,
      });

    observer.onStart(progress);
    const ordered = ownersFirst(pending, owners);
    return inPlanOrder(
      items,
      ordered,
      batches && !dryRun ? batches.run(ordered, writeAll) : onlyResults(writeAll(ordered)),
    );
  }

  /** Whether a further step could still make a planned change that this step did not make. */
  function isLeftForLater(item: PlanItem<ClusterWriteTarget>): boolean {
    if (item.is === 'deferred' || item.is === 'unreadable') return true;
    const finished = finishedWrites.get(item)?.result;
    return (
      finished?.reason !== undefined && (finished.result === 'failed' || finished.reason === scheduler.signal.reason)
    );
  }

  return {
    destination({ items }) {
      const contexts = new Set(pendingItems(items).map(({ edit }) => edit.ref.context));
      return describeClusters(clusters.flatMap(({ context, connection }) => (contexts.has(context) ? connection : [])));
    },

    dryRun: (plan) => (patchOptions.serverDryRun ? sendPatches(plan, true) : previewsInPlan(plan)),

    async *write(plan) {
      await startJournal(recorder, plan, clusters);
      // Starting the journal can cause a warning, and that is still before the first write.
      if (observer.hasFailingWarnings()) scheduler.stop(reason('stopped-by-warning', {}));
      yield* sendPatches(plan, false);
    },

    diagnostics: () => [
      ...[...finishedWrites.values()].flatMap(serverChangeWarnings),
      ...(batches?.diagnostics ?? []),
      ...recorder.diagnostics,
    ],

    finish({ items, diagnostics }) {
      const resultOf = (item: PlanItem<ClusterWriteTarget>) =>
        (finishedWrites.get(item)?.result ?? item.preview).result;
      const planned = pendingItems(items).filter((item) => resultOf(item) === 'planned');
      return recorder.finish({
        plannedEdits: planned.map((item) => (finishedWrites.get(item) ?? item).edit),
        failureCount: items.filter((item) => resultOf(item) === 'failed').length,
        hasChanged: [...finishedWrites.values()].some(({ result }) => mayHaveChangedObject(result)),
        isInterrupted: signal.aborted || observer.hasFailingWarnings(),
        isUnfinished: items.some(isLeftForLater),
        isSearchIncomplete: hasErrors(diagnostics),
        // The new journal does not list the unhealthy objects of the earlier step, so finishing it would not wait for them.
        fileOrIdToApplyAgain: batches?.isBlockedByEarlierStep ? earlier?.name : undefined,
      });
    },
  };
}

/** Stores every edit that this step or a later one may send, before the first patch. */
async function startJournal(
  recorder: RunRecorder,
  { items }: Plan<ClusterWriteTarget>,
  clusters: Cluster[],
): Promise<void> {
  const edits: ObjectEdit[] = [];
  const knownResults: WriteResult[] = [];
  for (const { is, preview, edit } of items) {
    if (!edit) continue;
    const { alreadyMade, ...otherDetails } = edit.patchDetails;
    if (preview.result !== 'unchanged') edits.push(edit);
    // The controller may have copied these changes from the owner, and then an undo has to take them back.
    else if (edit.controlledBy && alreadyMade)
      edits.push({ ...edit, changes: alreadyMade, patchDetails: otherDetails });
    else continue;
    if (is === 'unreadable' || preview.result === 'unchanged') knownResults.push(preview);
  }
  const hasWork = items.some(({ edit, preview }) => edit && preview.result !== 'unchanged');
  await (hasWork ? recorder.startJournal(edits, knownResults, clusters) : recorder.startJournal([], []));
  for (const { is, preview } of items) if (is === 'deferred') recordResult(recorder, preview);
}

function recordResult(recorder: RunRecorder, result: WriteResult): void {
  for (const journal of recorder.journalsFor(result.ref.context)) journal.recordResult(result);
}

function finishWithoutPatching({ edit, preview }: ClusterItem, { result, changes, reason }: Decision): FinishedWrite {
  return { edit, result: { ref: edit.ref, result, changes, reason }, display: preview.display };
}

function objectResultFromWrite({
  edit,
  result: { ref, result, changes, reason, serverChanges },
  display,
}: FinishedWrite): ObjectResult {
  const restoredPaths = edit.patchDetails.restores?.map(({ path }) => describeServerChangePath(path)) ?? [];
  const indirectSpecChanges = serverChanges?.map((change) => ({
    ...change,
    isRestored: restoredPaths.includes(describeServerChangePath(change.path)),
  }));
  return { ref, result, changes, reason, ruleResults: edit.ruleResults, indirectSpecChanges, display };
}

/** Some output formats do not show these changes, so they are warnings too. */
function serverChangeWarnings(finished: FinishedWrite): Diagnostic[] {
  if (!finished.result.serverChanges) return [];
  const { ref, indirectSpecChanges = [] } = objectResultFromWrite(finished);
  const paths = indirectSpecChanges.flatMap(({ path, isRestored }) =>
    isRestored ? [] : describeServerChangePath(path).replace(/\[\d+\]/g, '[*]'),
  );
  return [...new Set(paths)].map((path) => warning('server-changed-field', { path }, { objects: [ref] }));
}

async function* onlyResults(writes: AsyncIterable<{ result: ObjectResult }>): AsyncGenerator<ObjectResult> {
  for await (const { result } of writes) yield result;
}
