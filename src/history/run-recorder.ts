import type { Diagnostic } from '../model/diagnostics/diagnostic.ts';
import type { ObjectEdit, WriteResult } from '../model/object-edit.ts';
import { countWithNoun } from '../text/wording.ts';
import { defaultJournalStore } from './default-store.ts';
import { newRunFileHeader, type RunHeaderFields, runIdOf, shortId } from './format.ts';
import { Journal } from './journal.ts';
import type { NoJournalMarker } from './journal-store.ts';
import { refuseExistingJournalFile } from './state-folder/write-journals.ts';

/** Whether a run saves a plan or keeps a journal, and where. */
export interface JournalOptions {
  planFile?: string;
  /** Where to write the journal. Absent with `--no-journal`. */
  journal?: { file?: string };
  /** The namespace in which each cluster also keeps its own part of the journal. */
  historyNamespace?: string;
  /** The command line, with placeholders instead of credentials. */
  command: string;
  message?: string;
}

/** What a run has stored. The report uses it to print the commands that can follow. */
export type SavedPlanOrJournal =
  | { is: 'nothing' }
  | { is: 'files'; rewritten: number }
  /** `--save-plan` was interrupted. */
  | { is: 'no plan' }
  | { is: 'plan'; file: string; objectCount: number; isPartial: boolean }
  | SavedJournal;

export interface SavedJournal
  extends Pick<RunEnding, 'hasChanged' | 'isUnfinished' | 'isSearchIncomplete' | 'finishWith'> {
  is: 'journal';
  file: string;
  shortRunId: string;
  /** The earlier steps of the run that this step continues. Absent for the first step. */
  earlierSteps?: EarlierStepsUndoTarget;
}

/** What to give `--undo` to reverse the earlier steps of a run. */
export type EarlierStepsUndoTarget =
  /** The store has the run's first journal, so the run's id undoes all steps together. */
  | { undoBy: 'run id' }
  /** The store does not have it, so the journal that is being finished has to be undone separately. */
  | { undoBy: 'file'; file: string };

interface RunEnding {
  plannedEdits: ObjectEdit[];
  failureCount: number;
  /** True if any object was changed, or may have been. */
  hasChanged: boolean;
  isInterrupted: boolean;
  /** True if a planned change was not made, so that another step is needed. */
  isUnfinished: boolean;
  isSearchIncomplete: boolean;
  /** What to give `--apply-plan` to finish the run, if that is not this step's journal. */
  finishWith?: string;
}

/** Refuses a plan or journal file that must not be overwritten. Call it before the first request. */
export async function checkOutputFiles({ planFile, journal }: JournalOptions, isWriting: boolean): Promise<void> {
  if (isWriting && journal?.file) refuseExistingJournalFile(journal.file);
  if (planFile) await (await import('./plan-file.ts')).refuseOverwritingNonPlan(planFile);
}

/** Saves the plan of a run, or keeps its journal. */
export class RunRecorder {
  readonly #store = defaultJournalStore();
  readonly #options: JournalOptions;
  readonly #runInfo: RunHeaderFields;
  readonly #warn: (warning: Diagnostic) => void;
  readonly #earlierSteps?: EarlierStepsUndoTarget;
  #journal?: Journal;
  #noJournalMarker?: NoJournalMarker;

  constructor(
    options: JournalOptions,
    runInfo: RunHeaderFields,
    warn: (warning: Diagnostic) => void,
    earlierSteps?: EarlierStepsUndoTarget,
  ) {
    this.#options = options;
    this.#runInfo = { ...runInfo, command: options.command, message: options.message ?? runInfo.message };
    this.#warn = warn;
    this.#earlierSteps = earlierSteps;
  }

  /** `knownResults` belong to those `edits` that will not be attempted. Returns nothing if no journal is kept. */
  async startJournal(edits: ObjectEdit[], knownResults: WriteResult[]): Promise<Journal | undefined> {
    const { journal } = this.#options;
    const warn = this.#warn;
    const header = newRunFileHeader('journal', this.#runInfo, edits);
    // A script that names its journal will look for that file, even if there was nothing to change.
    if (journal && (edits.length > 0 || journal.file)) {
      // A later step locked its run when it opened the earlier journal.
      if (!header.run) await this.#store.lockRun(header.id);
      this.#journal = await Journal.start(this.#store, { header, edits, knownResults, file: journal.file, warn });
    } else if (edits.length > 0) {
      this.#noJournalMarker = await this.#store.markRunWithoutJournal(header, warn);
    }
    return this.#journal;
  }

  async finish(ending: RunEnding): Promise<SavedPlanOrJournal> {
    const { planFile } = this.#options;
    if (planFile) return ending.isInterrupted ? { is: 'no plan' } : this.#savePlan(planFile, ending);

    const { hasChanged, isUnfinished, isSearchIncomplete, finishWith } = ending;
    if (!hasChanged) await this.#noJournalMarker?.remove();
    if (!this.#journal) return { is: 'nothing' };
    await this.#journal.close();
    return {
      is: 'journal',
      file: this.#journal.file,
      shortRunId: shortId(runIdOf(this.#journal.header)),
      hasChanged,
      isUnfinished,
      isSearchIncomplete,
      finishWith,
      earlierSteps: this.#earlierSteps,
    };
  }

  async #savePlan(
    file: string,
    { plannedEdits, failureCount, isSearchIncomplete }: RunEnding,
  ): Promise<SavedPlanOrJournal> {
    // The file format stores warnings as text, so that any other release can show them.
    const warnings = [...(this.#runInfo.warnings ?? [])];
    if (failureCount > 0) {
      warnings.push({ message: `the plan leaves out ${countWithNoun(failureCount, 'object')} that would fail` });
    }
    (await import('./plan-file.ts')).writePlanFile(file, { ...this.#runInfo, warnings }, plannedEdits);
    return { is: 'plan', file, objectCount: plannedEdits.length, isPartial: isSearchIncomplete || failureCount > 0 };
  }
}
