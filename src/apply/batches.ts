import { naming } from '../advice/health.ts';
import { checkHealth } from '../cluster/check-health.ts';
import type { Cluster } from '../cluster/cluster.ts';
import { type Checkup, causeOf, isAmiss } from '../model/health.ts';
import { fullName, type ObjectRef } from '../model/object.ts';
import type { Outcome } from '../model/verdict.ts';
import type { Remains } from '../plan/plan.ts';
import type { Filter } from '../select/where/syntax.ts';
import { counted, sampled } from '../wording.ts';
import { awaitHealth, type Vigil } from './await-health.ts';
import { type Clock, systemClock } from './pace.ts';
import type { Schedule } from './schedule.ts';

export interface Batching {
  size: number;
  timeoutMs: number;
  /** The filter of `--wait-for`, as typed and as parsed. */
  waitFor?: { text: string; filter: Filter };
}

export interface BatchOptions extends Batching, Pick<Vigil, 'check'> {
  /** The objects that an earlier step of the run changed. */
  earlier: ObjectRef[];
  /** Called as each wait begins. */
  onWait: (line: string) => void;
  clock?: Clock;
}

/** The batches of a run on live clusters. `earlier` are the objects that an earlier step of the run changed. */
export function batchesOnClusters(
  schedule: Schedule,
  clusters: Cluster[],
  options: Batching & Pick<BatchOptions, 'onWait'> & { concurrency: number; earlier: Outcome[] },
): Batches {
  const check = (refs: ObjectRef[]) => checkHealth(clusters, refs, options.concurrency);
  return new Batches(schedule, { ...options, check, earlier: options.earlier.map(({ ref }) => ref) });
}

/** Writes a batch, waits until it is healthy, and stops the schedule if it is not. */
export class Batches {
  /** What is being waited for just now. */
  waiting?: string;
  /** Whether the run stopped before it had seen the earlier step's objects healthy. */
  isHeldByEarlier = false;
  readonly #schedule: Schedule;
  readonly #options: BatchOptions;
  readonly #exempt: Checkup[] = [];
  #amiss: Checkup[] = [];

  constructor(schedule: Schedule, options: BatchOptions) {
    this.#schedule = schedule;
    this.#options = options;
  }

  get findings(): Remains {
    const problems = this.isHeldByEarlier
      ? naming(
          this.#amiss,
          'not healthy after an earlier step of this run',
          'Mend or undo that first. To go on regardless, leave out --batch or narrow the run to the rest.',
        )
      : naming(this.#amiss, 'not healthy after the change');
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
      const refs = outcomes.flatMap(({ result, ref }) => (result === 'skipped' ? [] : ref));
      await this.#wait(name, refs);
      const causes = new Map(this.#amiss.map(({ ref, health }) => [ref, `it is not healthy: ${causeOf(health)}`]));
      yield* outcomes.map((outcome) => ({ ...outcome, reason: causes.get(outcome.ref) ?? outcome.reason }));
    }
  }

  async #wait(name: string, refs: ObjectRef[]): Promise<void> {
    const { check, timeoutMs, onWait, clock = systemClock } = this.#options;
    if (refs.length === 0 || this.#schedule.signal.aborted) return;
    const names = refs.map((ref) => fullName(ref));
    this.waiting = `${name}: waiting for ${sampled(names, 3)}`;
    onWait(this.waiting);
    const onUnready = ([first, ...others]: Checkup[]) => {
      const { ref, health } = first as Checkup;
      const more = others.length > 0 ? `, and for ${counted(others.length, 'other')}` : '';
      this.waiting = `${name}: waiting for ${fullName(ref)}: ${causeOf(health)}${more}`;
    };

    await this.#schedule.pause(this.waiting, async (signal) => {
      const checkups = (await awaitHealth(refs, { check, timeoutMs, clock, signal, onUnready })) ?? [];
      for (const checkup of checkups) if (checkup.health.is === 'exempt') this.#exempt.push(checkup);
      this.#amiss = checkups.filter(({ health }) => isAmiss(health)).map((one) => afterTimeout(one, timeoutMs));
      if (this.#amiss.length > 0) this.#schedule.stop(`not reached, as ${name.toLowerCase()} is not healthy`);
    });
    this.waiting = undefined;
  }
}

function afterTimeout({ ref, health }: Checkup, timeoutMs: number): Checkup {
  if (health.is !== 'unready') return { ref, health };
  return { ref, health: { ...health, cause: `after ${timeoutMs / 1000}s, ${health.cause}` } };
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
