import { MOST_NAMED, naming } from '../advisors/health.ts';
import { checkHealth, type HealthCheckOptions } from '../cluster/check-health.ts';
import type { Cluster } from '../cluster/cluster.ts';
import { findPodProblem } from '../cluster/find-pod-problem.ts';
import type { Outcome } from '../model/decision.ts';
import { type EditedObject, healthCause, isUnhealthy, type ObjectHealth } from '../model/health/health.ts';
import { fullName } from '../model/object.ts';
import type { Remains } from '../plan/plan.ts';
import { countWithNoun, listFirstFew } from '../text/wording.ts';
import { groupBy } from '../util/group-by.ts';
import { unlessInterrupted } from '../util/signals.ts';
import { awaitHealth, type WaitOptions } from './await-health.ts';
import { type Clock, systemClock } from './rate-limit.ts';
import type { WriteScheduler } from './write-scheduler.ts';

export interface BatchOptions extends Pick<HealthCheckOptions, 'waitFor'> {
  size: number;
  timeoutMs: number;
}

export interface BatchRunnerOptions extends BatchOptions, Pick<WaitOptions, 'check'> {
  /** The objects that an earlier step of the run changed. */
  earlier: EditedObject[];
  /** Says what is wrong with the pods of an unhealthy workload, if that can be read. */
  findPodProblem: (checkup: ObjectHealth) => Promise<string | undefined>;
  /** Called with one line for each batch: what it waits for, or why it did not have to wait. */
  onWait: (line: string) => void;
  clock?: Clock;
}

/** The batches of a run on live clusters. `earlier` are the objects that an earlier step of the run changed. */
export function batchesOnClusters(
  schedule: WriteScheduler,
  clusters: Cluster[],
  options: BatchOptions & Pick<BatchRunnerOptions, 'onWait'> & { concurrency: number; earlier: Outcome[] },
): BatchRunner {
  return new BatchRunner(schedule, {
    ...options,
    check: (edited) => checkHealth(clusters, edited, options),
    findPodProblem: (checkup) => findPodProblem(clusters, checkup),
    earlier: options.earlier.map(({ ref, changes, alreadyMade = [] }) => ({
      ref,
      changes: [...changes, ...alreadyMade],
    })),
  });
}

/** Writes a batch, waits until it is healthy, and stops the schedule if it is not. */
export class BatchRunner {
  /** What is being waited for just now. */
  waiting?: string;
  /** Whether the run stopped before it had seen the earlier step's objects healthy. */
  isHeldByEarlier = false;
  readonly #schedule: WriteScheduler;
  readonly #options: BatchRunnerOptions;
  readonly #exempt: ObjectHealth[] = [];
  #unhealthy: ObjectHealth[] = [];

  constructor(schedule: WriteScheduler, options: BatchRunnerOptions) {
    this.#schedule = schedule;
    this.#options = options;
  }

  get findings(): Remains {
    const problems = this.isHeldByEarlier
      ? naming(
          this.#unhealthy,
          'not healthy after an earlier step of this run',
          'Mend or undo that first. To go on regardless, leave out --batch or narrow the run to the rest.',
        )
      : naming(this.#unhealthy, 'not healthy after the change');
    return { warnings: naming(this.#exempt, 'changed, but not known to be healthy'), problems };
  }

  /** Yields the outcomes of each batch once its wait is over. `write` has to skip what follows a stop. */
  async *run<Task extends { outcome: Outcome }>(
    tasks: Task[],
    write: (batch: Task[]) => AsyncIterable<Outcome>,
  ): AsyncGenerator<Outcome> {
    const { size, earlier } = this.#options;
    const { signal } = this.#schedule;
    await this.#wait('The earlier step', earlier);
    this.isHeldByEarlier = earlier.length > 0 && signal.aborted;

    const batches = inBatches(tasks, size);
    for (const [index, batch] of batches.entries()) {
      const name = `Batch ${index + 1} of ${batches.length}`;
      const outcomes: Outcome[] = [];
      for await (const outcome of write(batch)) outcomes.push(outcome);
      if (outcomes.some(({ result }) => result === 'failed')) {
        this.#schedule.stop(`not reached, as a patch of ${name.toLowerCase()} failed`);
      }
      // One that someone else has just given the same change rolls out all the same.
      const edited = outcomes.flatMap(({ result, ref, changes, alreadyMade = [] }, position) => {
        const previewed = result === 'unchanged' ? (batch[position]?.outcome.changes ?? []) : [];
        return result === 'skipped' ? [] : { ref, changes: [...changes, ...alreadyMade, ...previewed] };
      });
      await this.#wait(name, edited);
      const causes = new Map(
        this.#unhealthy.map(({ ref, health }) => [ref, `it is not healthy: ${healthCause(health)}`]),
      );
      yield* outcomes.map((outcome) => ({ ...outcome, reason: causes.get(outcome.ref) ?? outcome.reason }));
    }
  }

  async #wait(name: string, edited: EditedObject[]): Promise<void> {
    const { check, timeoutMs, onWait, clock = systemClock } = this.#options;
    const { signal } = this.#schedule;
    if (edited.length === 0 || signal.aborted) return;
    this.waiting = `${name}: checking the health of ${namesOf(edited)}`;
    let hasWaited = false;
    const onUnready = (unready: ObjectHealth[]) => {
      if (!hasWaited) onWait(`${name}: waiting for ${namesOf(unready)}`);
      hasWaited = true;
      const { ref, health } = unready[0] as ObjectHealth;
      const more = unready.length > 1 ? `, and for ${countWithNoun(unready.length - 1, 'other')}` : '';
      this.waiting = `${name}: waiting for ${fullName(ref)}: ${healthCause(health)}${more}`;
    };

    const checkups = (await awaitHealth(edited, { check, timeoutMs, clock, signal, onUnready })) ?? [];
    if (!hasWaited && checkups.length > 0) onWait(`${name}: ${describeFirstCheck(checkups)}`);
    for (const checkup of checkups) if (checkup.health.is === 'exempt') this.#exempt.push(checkup);
    const unhealthy = checkups.filter(isUnhealthy).map((checkup) => afterTimeout(checkup, timeoutMs));
    this.#unhealthy = (await unlessInterrupted(this.#withPodProblems(unhealthy), signal)) ?? unhealthy;
    if (unhealthy.length > 0) this.#schedule.stop(`not reached, as ${name.toLowerCase()} is not healthy`);
    this.waiting = undefined;
  }

  /** Each workload costs a list of pods, so only those that the error names are looked at. */
  #withPodProblems(unhealthy: ObjectHealth[]): Promise<ObjectHealth[]> {
    return Promise.all(
      unhealthy.map(async (checkup, index) => {
        const problem = index < MOST_NAMED && (await this.#options.findPodProblem(checkup));
        return problem ? withCause(checkup, `${healthCause(checkup.health)}; ${problem}`) : checkup;
      }),
    );
  }
}

/** Describes a batch that needed no wait. It calls an object healthy only if its status can show that. */
function describeFirstCheck(checkups: ObjectHealth[]): string {
  const unhealthy = checkups.filter(isUnhealthy);
  if (unhealthy.length > 0) return `not healthy: ${namesOf(unhealthy)}`;
  const groups = groupBy(checkups, ({ health, whyUnverifiable }) =>
    health.is === 'healthy' && !whyUnverifiable ? 'healthy' : 'health not known',
  );
  return [...groups].map(([label, group]) => `${label}: ${namesOf(group)}`).join('; ');
}

function namesOf(objects: Pick<ObjectHealth, 'ref'>[]): string {
  const names = objects.map(({ ref }) => fullName(ref));
  return listFirstFew(names, 3);
}

function afterTimeout(checkup: ObjectHealth, timeoutMs: number): ObjectHealth {
  const { health } = checkup;
  return health.is === 'unready' ? withCause(checkup, `after ${timeoutMs / 1000}s, ${health.cause}`) : checkup;
}

function withCause(checkup: ObjectHealth, cause: string): ObjectHealth {
  const { health } = checkup;
  return health.is === 'healthy' ? checkup : { ...checkup, health: { ...health, cause } };
}

/** A batch never spans contexts. */
function inBatches<Task extends { outcome: Outcome }>(tasks: Task[], size: number): Task[][] {
  const batches: Task[][] = [];
  for (const task of tasks) {
    const last = batches.at(-1);
    if (last && last.length < size && last[0]?.outcome.ref.context === task.outcome.ref.context) last.push(task);
    else batches.push([task]);
  }
  return batches;
}
