import type { Cluster } from '../cluster/cluster.ts';
import { describePlaces } from '../cluster/cluster.ts';
import { RunError } from '../errors.ts';
import { type Outcome, skipped } from '../model/verdict.ts';
import { outcomesOf, type Pending, type Plan, pendingIn } from '../plan/plan.ts';
import type { Journal } from '../records/journal.ts';
import type { RecordKeeper } from '../records/keeper.ts';
import type { LiveHome } from '../sources/live.ts';
import { Schedule } from './schedule.ts';
import { Twins } from './twins.ts';
import { writeObject } from './write-object.ts';
import { amongItems, INTERRUPTED, type Writer } from './writer.ts';

export interface Patching {
  concurrency: number;
  qps?: number;
  fieldManager: string;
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
}

/** Patches live objects, each under its guard, and keeps the run's plan or journal. */
export function clusterWriter(
  clusters: Cluster[],
  patching: Patching,
  keeper: RecordKeeper,
  { signal, onStart }: { signal: AbortSignal; onStart: (progress: Progress) => void },
): Writer<LiveHome> {
  const schedule = new Schedule({ concurrency: patching.concurrency, perSecond: patching.qps });
  schedule.stopOn(signal, INTERRUPTED);
  const twins = new Twins();

  function send({ items }: Plan<LiveHome>, dryRun: boolean, journal?: Journal): AsyncIterable<Outcome> {
    const pending = pendingIn(items);
    const progress = { dryRun, total: pending.length, done: 0, journal: journal?.file };
    const { turn } = schedule;
    const options = {
      ...patching,
      dryRun,
      turn,
      twins,
      signal: schedule.signal,
      onRevised: journal?.revise.bind(journal),
    };

    function settle({ outcome: preview }: Pending<LiveHome>, outcome: Outcome): Outcome {
      if (preview.result === 'planned') journal?.settle(outcome);
      progress.done++;
      return outcome;
    }

    onStart(progress);
    const written = schedule.run(pending, {
      write: async (item) => settle(item, await writeObject(item, options).catch((error) => failure(item, error))),
      skip: (item, why) => settle(item, { ...item.outcome, ...skipped(why) }),
      // Objects that share a uid share their version too, and would only conflict with each other. Twins rely on it.
      keyOf: ({ outcome: { ref } }) => ref.uid,
    });
    return amongItems(items, written);
  }

  return {
    destination({ items }) {
      const contexts = new Set(pendingIn(items).map(({ outcome }) => outcome.ref.context));
      return describePlaces(clusters.flatMap(({ context, connection }) => (contexts.has(context) ? connection : [])));
    },
    rehearse: (plan) => (patching.serverDryRun ? send(plan, true) : outcomesOf(plan)),
    async *write(plan) {
      const work = plan.items.filter(({ is, outcome }) => is === 'unread' || outcome.result === 'planned');
      yield* send(plan, false, await keeper.openJournal(work.map(({ outcome }) => outcome)));
    },
    close({ items, problems }, outcomes) {
      const isLeft = ({ result, reason }: Outcome) => result === 'failed' || reason === schedule.signal.reason;
      const isUnfinished = outcomes.some(
        (outcome, index) => items[index]?.is !== 'settled' && outcome.reason && isLeft(outcome),
      );
      return keeper.close(outcomes, { isInterrupted: signal.aborted, isUnfinished, hasGaps: problems.length > 0 });
    },
  };
}

function failure({ outcome }: Pending<LiveHome>, error: unknown): Outcome {
  if (error instanceof RunError) return { ...outcome, result: 'failed', reason: error.message };
  throw error;
}
