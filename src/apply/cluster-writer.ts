import { ServerChangeWarnings } from '../advice/server-changes.ts';
import type { Cluster } from '../cluster/cluster.ts';
import { describePlaces } from '../cluster/cluster.ts';
import { RunError } from '../errors.ts';
import { type Outcome, skipped } from '../model/verdict.ts';
import { type Item, outcomesOf, type Pending, type Plan, pendingIn } from '../plan/plan.ts';
import { ownersAmong, ownersFirst } from '../plan/write-order.ts';
import type { Journal } from '../records/journal.ts';
import type { RecordKeeper } from '../records/keeper.ts';
import type { LiveHome } from '../sources/live.ts';
import { type Batching, batchesOnClusters } from './batches.ts';
import { Schedule } from './schedule.ts';
import { Twins } from './twins.ts';
import { writeObject } from './write-object.ts';
import { INTERRUPTED, inPlanOrder, type Writer } from './writer.ts';

const OWNER_FAILED =
  'not attempted: the same change failed on the object that controls it, whose controller could copy the old values back';

export interface Patching {
  concurrency: number;
  qps?: number;
  limit?: number;
  batching?: Batching;
  fieldManager: string;
  /** Whether edited keys go back to their server-side appliers. */
  keepManagers: boolean;
  /** Whether a dry run has the server check each patch. */
  serverDryRun: boolean;
  /** Whether outcomes keep the whole object. */
  keepsObjects: boolean;
}

/** What can be known of a write while it goes on. */
export interface Progress {
  dryRun: boolean;
  total: number;
  done: number;
  journal?: string;
  /** What a batched run is waiting for just now. */
  waiting: () => string | undefined;
}

export interface Watching {
  signal: AbortSignal;
  onStart: (progress: Progress) => void;
  onWait: (line: string) => void;
  /** The plan or journal that is being finished, and those of its objects that have their changes. */
  earlier?: { name: string; outcomes: Outcome[] };
}

/** Patches live objects, each under its guard, and keeps the run's plan or journal. */
export function clusterWriter(
  clusters: Cluster[],
  patching: Patching,
  keeper: RecordKeeper,
  { signal, onStart, onWait, earlier }: Watching,
): Writer<LiveHome> {
  const schedule = new Schedule({ concurrency: patching.concurrency, perSecond: patching.qps });
  schedule.stopOn(signal, INTERRUPTED);
  const twins = new Twins();
  const serverChanges = new ServerChangeWarnings();
  const { batching, concurrency } = patching;
  const batches =
    batching &&
    batchesOnClusters(schedule, clusters, { ...batching, concurrency, onWait, earlier: earlier?.outcomes ?? [] });

  function send({ items }: Plan<LiveHome>, dryRun: boolean, journal?: Journal): AsyncIterable<Outcome> {
    const pending = pendingIn(items);
    const owners = ownersAmong(pending);
    const failed = new Set<Pending<LiveHome>>();
    const progress = {
      dryRun,
      total: pending.length,
      done: 0,
      journal: journal?.file,
      waiting: () => batches?.waiting,
    };
    const { turn } = schedule;
    const options = {
      ...patching,
      dryRun,
      turn,
      twins,
      signal: schedule.signal,
      onRevised: journal?.revise.bind(journal),
      onChanged: journal?.noteChanged.bind(journal),
    };

    function settle(item: Pending<LiveHome>, outcome: Outcome): Outcome {
      if (item.outcome.result === 'planned') journal?.settle(outcome);
      if (outcome.result === 'failed') failed.add(item);
      serverChanges.see(outcome);
      progress.done++;
      return outcome;
    }

    async function writeOne(item: Pending<LiveHome>): Promise<Outcome> {
      const owner = owners.get(item);
      if (owner && failed.has(owner)) return { ...item.outcome, result: 'failed', reason: OWNER_FAILED };
      return writeObject(item, owner?.outcome.changes ?? [], options).catch((error) => failure(item, error));
    }

    onStart(progress);
    const write = (some: Pending<LiveHome>[]) =>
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
      const contexts = new Set(pendingIn(items).map(({ outcome }) => outcome.ref.context));
      return describePlaces(clusters.flatMap(({ context, connection }) => (contexts.has(context) ? connection : [])));
    },
    rehearse: (plan) => (patching.serverDryRun ? send(plan, true) : outcomesOf(plan)),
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
function workOf(item: Item<LiveHome>): Outcome | [] {
  if (item.is === 'deferred') return item.planned;
  const { result, controlledBy, alreadyMade } = item.outcome;
  // An undo has to know of a change that a controller may have copied from the owner.
  if (result === 'unchanged' && controlledBy && alreadyMade)
    return { ...item.outcome, changes: alreadyMade, alreadyMade: undefined };
  return item.is === 'unread' || result === 'planned' ? item.outcome : [];
}

function failure({ outcome }: Pending<LiveHome>, error: unknown): Outcome {
  if (error instanceof RunError) return { ...outcome, result: 'failed', reason: error.message };
  throw error;
}
