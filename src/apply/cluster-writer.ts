import { ServerChangeWarnings } from '../advisors/server-changes.ts';
import type { Cluster } from '../cluster/cluster.ts';
import { describeClusters } from '../cluster/cluster.ts';
import type { Journal } from '../history/journal.ts';
import type { RunRecorder } from '../history/run-recorder.ts';
import { type Outcome, skipped } from '../model/decision.ts';
import { outcomesOf, type PendingItem, type Plan, type PlanItem, pendingItems } from '../plan/plan.ts';
import { ownersAmong, ownersFirst } from '../plan/write-order.ts';
import type { ClusterTarget } from '../sources/cluster/cluster-target.ts';
import { RunError } from '../util/errors.ts';
import { type BatchOptions, batchesOnClusters } from './batches.ts';
import { SameUidTracker } from './same-uid-tracker.ts';
import { writeObject } from './write-object.ts';
import { WriteScheduler } from './write-scheduler.ts';
import { INTERRUPTED, inPlanOrder, type Writer } from './writer.ts';

const OWNER_FAILED =
  'not attempted: the same change failed on the object that controls it, whose controller could copy the old values back';

export interface PatchOptions {
  concurrency: number;
  qps?: number;
  limit?: number;
  batching?: BatchOptions;
  fieldManager: string;
  /** Whether edited keys go back to their server-side appliers. */
  keepManagers: boolean;
  /** Whether a dry run has the server check each patch. */
  serverDryRun: boolean;
  /** Whether outcomes keep the whole object. */
  keepsObjects: boolean;
}

/** What can be known of a write while it goes on. */
export interface WriteProgress {
  dryRun: boolean;
  total: number;
  done: number;
  journal?: string;
  /** What a batched run is waiting for just now. */
  waiting: () => string | undefined;
}

export interface Watching {
  signal: AbortSignal;
  onStart: (progress: WriteProgress) => void;
  onWait: (line: string) => void;
  /** The plan or journal that is being finished, and those of its objects that have their changes. */
  earlier?: { name: string; outcomes: Outcome[] };
}

/** Patches live objects, each under its guard, and keeps the run's plan or journal. */
export function clusterWriter(
  clusters: Cluster[],
  patchOptions: PatchOptions,
  keeper: RunRecorder,
  { signal, onStart, onWait, earlier }: Watching,
): Writer<ClusterTarget> {
  const schedule = new WriteScheduler({ concurrency: patchOptions.concurrency, perSecond: patchOptions.qps });
  schedule.stopOn(signal, INTERRUPTED);
  const twins = new SameUidTracker();
  const serverChanges = new ServerChangeWarnings();
  const { batching, concurrency } = patchOptions;
  const batches =
    batching &&
    batchesOnClusters(schedule, clusters, { ...batching, concurrency, onWait, earlier: earlier?.outcomes ?? [] });

  function send({ items }: Plan<ClusterTarget>, dryRun: boolean, journal?: Journal): AsyncIterable<Outcome> {
    const pending = pendingItems(items);
    const owners = ownersAmong(pending);
    const failed = new Set<PendingItem<ClusterTarget>>();
    const progress = {
      dryRun,
      total: pending.length,
      done: 0,
      journal: journal?.file,
      waiting: () => batches?.waiting,
    };
    const { turn } = schedule;
    const options = {
      ...patchOptions,
      dryRun,
      turn,
      twins,
      signal: schedule.signal,
      onRevised: journal?.revise.bind(journal),
      onChanged: journal?.noteChanged.bind(journal),
    };

    function settle(item: PendingItem<ClusterTarget>, outcome: Outcome): Outcome {
      if (item.outcome.result === 'planned') journal?.settle(outcome);
      if (outcome.result === 'failed') failed.add(item);
      serverChanges.see(outcome);
      progress.done++;
      return outcome;
    }

    async function writeOne(item: PendingItem<ClusterTarget>): Promise<Outcome> {
      const owner = owners.get(item);
      if (owner && failed.has(owner)) return { ...item.outcome, result: 'failed', reason: OWNER_FAILED };
      return writeObject(item, owner?.outcome.changes ?? [], options).catch((error) => failure(item, error));
    }

    onStart(progress);
    const write = (some: PendingItem<ClusterTarget>[]) =>
      schedule.run(some, {
        write: async (item) => settle(item, await writeOne(item)),
        skip: (item, why) => settle(item, { ...item.outcome, ...skipped(why) }),
        // Objects that share a uid share their version too, and would only conflict with each other. Twins rely on it.
        keyOf: ({ outcome: { ref } }) => ref.uid,
        waitsFor: (item) => owners.get(item)?.outcome.ref.uid,
      });
    const ordered = ownersFirst(pending, owners);
    return inPlanOrder(items, ordered, batches && !dryRun ? batches.run(ordered, write) : write(ordered));
  }

  return {
    destination({ items }) {
      const contexts = new Set(pendingItems(items).map(({ outcome }) => outcome.ref.context));
      return describeClusters(clusters.flatMap(({ context, connection }) => (contexts.has(context) ? connection : [])));
    },
    rehearse: (plan) => (patchOptions.serverDryRun ? send(plan, true) : outcomesOf(plan)),
    async *write(plan) {
      const work = plan.items.flatMap(workOf);
      const journal = await keeper.openJournal(work.some(({ result }) => result !== 'unchanged') ? work : []);
      for (const { is, outcome } of plan.items) if (is === 'deferred') journal?.settle(outcome);
      yield* send(plan, false, journal);
    },
    findings() {
      const { warnings = [], problems = [] } = batches?.findings ?? {};
      return { warnings: [...serverChanges.warnings(), ...warnings], problems };
    },
    close({ items, problems }, outcomes) {
      const isLeft = ({ result, reason }: Outcome) => result === 'failed' || reason === schedule.signal.reason;
      const isUnfinished =
        items.some(({ is }) => is === 'deferred') ||
        outcomes.some((outcome, index) => items[index]?.is !== 'settled' && outcome.reason && isLeft(outcome));
      // This step's journal lacks the objects that held it up, and so would finish without asking about them.
      const finishWith = batches?.isHeldByEarlier ? earlier?.name : undefined;
      return keeper.close(outcomes, {
        isInterrupted: signal.aborted,
        isUnfinished,
        hasGaps: problems.length > 0,
        finishWith,
      });
    },
  };
}

/** What the journal is to record of an item, if anything. */
function workOf(item: PlanItem<ClusterTarget>): Outcome | [] {
  if (item.is === 'deferred') return item.planned;
  const { result, controlledBy, alreadyMade } = item.outcome;
  // An undo has to know of a change that a controller may have copied from the owner.
  if (result === 'unchanged' && controlledBy && alreadyMade)
    return { ...item.outcome, changes: alreadyMade, alreadyMade: undefined };
  return item.is === 'unread' || result === 'planned' ? item.outcome : [];
}

function failure({ outcome }: PendingItem<ClusterTarget>, error: unknown): Outcome {
  if (error instanceof RunError) return { ...outcome, result: 'failed', reason: error.message };
  throw error;
}
