import { rmSync } from 'node:fs';
import { type Outcome, plannedIn } from '../model/decision.ts';
import { countWithNoun } from '../text/wording.ts';
import type { Notice } from '../util/errors.ts';
import { headerFor, type RunInfo, runIdOf, shortId } from './format.ts';
import { markGap } from './history.ts';
import { checkJournalFile, Journal } from './journal.ts';
import { lockRun } from './run-lock.ts';

/** Which records a run keeps, and where. */
export interface JournalOptions {
  planFile?: string;
  /** Absent with `--no-journal`. */
  journal?: { file?: string };
  /** With no credentials. */
  command: string;
  message?: string;
}

/** What a run has left behind. */
export type SavedState =
  | { is: 'nothing' }
  | { is: 'files'; rewritten: number }
  | { is: 'no plan' }
  | { is: 'plan'; file: string; objects: number; isPartial: boolean }
  | ({
      is: 'journal';
      file: string;
      id: string;
      hasChanged: boolean;
      isUnfinished: boolean;
      hasGaps: boolean;
      finishWith?: string;
    } & EarlierSteps);

/** What undoes the earlier steps of a run. */
export interface EarlierSteps {
  /** Its id, which undoes all steps at once, if the state folder knows the first. */
  run?: string;
  /** Otherwise, the journal that is being finished. */
  finishes?: string;
}

interface Ending {
  isInterrupted: boolean;
  isUnfinished: boolean;
  /** Whether the search was incomplete. */
  hasGaps: boolean;
  /** What finishes the run, if not this step's journal. */
  finishWith?: string;
}

/** Refuses a file that could not be written, before any request. */
export async function checkOutputFiles({ planFile, journal }: JournalOptions, writes: boolean): Promise<void> {
  if (writes && journal?.file) checkJournalFile(journal.file);
  if (planFile) await (await import('./plan.ts')).checkPlanFile(planFile);
}

/** The plan or journal of one run. */
export class RunRecorder {
  readonly #journalOptions: JournalOptions;
  readonly #origin: RunInfo;
  readonly #warn: (notice: Notice) => void;
  readonly #earlier: EarlierSteps;
  #journal?: Journal;
  #gaps: string[] = [];

  constructor(
    journalOptions: JournalOptions,
    origin: RunInfo,
    warn: (notice: Notice) => void,
    earlier: EarlierSteps = {},
  ) {
    this.#journalOptions = journalOptions;
    this.#origin = { ...origin, command: journalOptions.command, message: journalOptions.message ?? origin.message };
    this.#warn = warn;
    this.#earlier = earlier;
  }

  async openJournal(work: Outcome[]): Promise<Journal | undefined> {
    const { journal } = this.#journalOptions;
    const header = headerFor('journal', this.#origin, work);
    // A script that names its journal will look for it, even if there was nothing to change.
    if (journal && (work.length > 0 || journal.file)) {
      // A later step holds its run already.
      if (!header.run) await lockRun(header.id);
      this.#journal = new Journal(header, work, journal.file, this.#warn);
    } else if (work.length > 0) {
      this.#gaps = markGap(header, this.#warn);
    }
    return this.#journal;
  }

  async close(outcomes: Outcome[], { isInterrupted, isUnfinished, hasGaps, finishWith }: Ending): Promise<SavedState> {
    const { planFile } = this.#journalOptions;
    if (planFile) {
      if (isInterrupted) return { is: 'no plan' };
      const planned = plannedIn(outcomes);
      const failures = outcomes.filter(({ result }) => result === 'failed').length;
      const leftOut =
        failures > 0 ? [{ message: `the plan leaves out ${countWithNoun(failures, 'object')} that would fail` }] : [];
      const warnings = [...(this.#origin.warnings ?? []), ...leftOut];
      (await import('./plan.ts')).savePlan(planFile, { ...this.#origin, warnings }, planned);
      const isPartial = hasGaps || failures > 0;
      return { is: 'plan', file: planFile, objects: planned.length, isPartial };
    }

    const hasChanged = outcomes.some(({ result, effect }) => result === 'changed' || effect);
    if (!hasChanged) for (const gap of this.#gaps) rmSync(gap, { force: true });
    if (!this.#journal) return { is: 'nothing' };
    this.#journal.close();
    const { file, header } = this.#journal;
    return {
      is: 'journal',
      file,
      id: shortId(runIdOf(header)),
      hasChanged,
      isUnfinished,
      hasGaps,
      finishWith,
      ...this.#earlier,
    };
  }
}
