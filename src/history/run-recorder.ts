import type { Cluster } from '../cluster/cluster.ts';
import type { Diagnostic } from '../model/diagnostics/diagnostic.ts';
import type { ObjectEdit, WriteResult } from '../model/object-edit.ts';
import { countWithNoun } from '../text/wording.ts';
import { UsageError } from '../util/errors.ts';
import type { StepInCluster } from './cluster-store/step-in-cluster.ts';
import { defaultJournalStore } from './default-store.ts';
import { newRunFileHeader, type RunHeaderFields, runIdOf, shortId } from './format.ts';
import { Journal } from './journal.ts';
import { chooseJournalArguments, type JournalArguments, type PlaceInRun } from './journal-arguments.ts';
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
  extends JournalArguments,
    Pick<RunEnding, 'hasChanged' | 'isUnfinished' | 'isSearchIncomplete'> {
  is: 'journal';
  shortRunId: string;
}

interface RunEnding {
  plannedEdits: ObjectEdit[];
  failureCount: number;
  /** True if any object was changed, or may have been. */
  hasChanged: boolean;
  isInterrupted: boolean;
  /** True if a planned change was not made, so that another step is needed. */
  isUnfinished: boolean;
  isSearchIncomplete: boolean;
  /** The plan or the journal that this step applied, if the step's own journal cannot finish the run. */
  fileOrIdToApplyAgain?: string;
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
  readonly #placeInRun: PlaceInRun;
  readonly #stepsInClusters = new Map<string | undefined, StepInCluster>();
  #currentContext?: string;
  #localJournal?: Journal;
  #noJournalMarkers: NoJournalMarker[] = [];

  constructor(
    options: JournalOptions,
    runInfo: RunHeaderFields,
    warn: (warning: Diagnostic) => void,
    placeInRun: PlaceInRun = {},
  ) {
    this.#options = options;
    this.#runInfo = { ...runInfo, command: options.command, message: options.message ?? runInfo.message };
    this.#warn = warn;
    this.#placeInRun = placeInRun;
  }

  /** What `--apply-plan` and `--undo` take to open this step. Absent if no journal is kept. */
  get journalName(): string | undefined {
    const steps = [...this.#stepsInClusters.values()];
    const part = steps.find(({ journal }) => journal)?.journal;
    // An id works on every machine. But only the file has the objects of a cluster that could not store its part.
    const prefersFile = this.#options.journal?.file !== undefined || steps.some(({ journal }) => !journal);
    return part && !(prefersFile && this.#localJournal) ? shortId(part.header.id) : this.#localJournal?.file;
  }

  /** Why clusters were not patched, or not to the end. */
  get diagnostics(): Diagnostic[] {
    return [...this.#stepsInClusters.values()].flatMap((step) => step.diagnostics);
  }

  /** The journals that record the objects of a context. */
  journalsFor(context: string | undefined): Journal[] {
    return [this.#localJournal, this.#stepsInClusters.get(context)?.journal].filter((journal) => journal !== undefined);
  }

  /** With a history namespace: aborts when no more patches may be sent to a context. Its `reason` is a `Reason`. */
  stopSignalFor(context: string | undefined): AbortSignal | undefined {
    return this.#stepsInClusters.get(context)?.stopSignal;
  }

  /** `knownResults` belong to those `edits` that will not be attempted. */
  async startJournal(edits: ObjectEdit[], knownResults: WriteResult[], clusters: Cluster[] = []): Promise<void> {
    const { journal, historyNamespace } = this.#options;
    const warn = this.#warn;
    const header = newRunFileHeader('journal', this.#runInfo, edits);
    // A script that names its journal will look for that file, even if there was nothing to change.
    if (edits.length === 0 && !journal?.file) return;

    const parts = historyNamespace === undefined ? undefined : await import('./cluster-store/start-parts.ts');
    if (parts && historyNamespace) {
      this.#currentContext = clusters.find(({ isCurrentContext }) => isCurrentContext)?.context;
      const editedContexts = new Set(edits.map(({ ref }) => ref.context));
      for (const cluster of clusters.filter(({ context }) => editedContexts.has(context))) {
        this.#stepsInClusters.set(cluster.context, new parts.StepInCluster(cluster, historyNamespace, warn));
      }
    }
    const steps = [...this.#stepsInClusters.values()];

    if (!journal) {
      await Promise.all(steps.map((step) => step.watchLeases()));
      this.#noJournalMarkers = await Promise.all([
        this.#store.markRunWithoutJournal(header, warn),
        ...steps.map((step) => step.markRunWithoutJournal(header)),
      ]);
      return;
    }
    // A later step locked its run on this machine when it opened the earlier journal.
    if (!header.run) await this.#store.lockRun(header.id);
    await Promise.all(steps.map((step) => step.lock(header)));
    const currentUser = () => [...steps, header, ...clusters].find(({ user }) => user)?.user;
    try {
      const start = { header: { ...header, user: currentUser() }, edits, knownResults, file: journal.file, warn };
      this.#localJournal = await Journal.start(this.#store, { ...start, currentUser });
    } catch (error) {
      // A container often has no folder that it can write to, and the clusters' parts are enough.
      if (!(error instanceof UsageError) || journal.file || steps.length === 0) throw error;
    }
    await parts?.startParts(steps, header, edits, knownResults);
  }

  async finish(ending: RunEnding): Promise<SavedPlanOrJournal> {
    const { planFile } = this.#options;
    if (planFile) return ending.isInterrupted ? { is: 'no plan' } : this.#savePlan(planFile, ending);

    const { hasChanged, isUnfinished, isSearchIncomplete, fileOrIdToApplyAgain } = ending;
    if (!hasChanged) await Promise.all(this.#noJournalMarkers.map((marker) => marker.remove()));
    const parts = [...this.#stepsInClusters.values()].map(({ journal }) => journal);
    const journals = [this.#localJournal, ...parts].filter((journal) => journal !== undefined);
    const name = this.journalName;
    if (!journals[0] || name === undefined) return { is: 'nothing' };
    await Promise.all(journals.map((journal) => journal.close()));
    const { header } = journals[0];
    const file = name === this.#localJournal?.file ? name : undefined;
    const journalArguments = chooseJournalArguments({
      ...this.#placeInRun,
      header,
      file,
      editedContexts: [...this.#stepsInClusters.keys()].filter((context) => context !== undefined),
      storedOnlyIn: this.#storedOnlyInOtherContexts(),
      fileOrIdToApplyAgain,
      isFoundById: journals.some(({ isFoundById }) => isFoundById),
      isInStateFolder: file !== undefined && !this.#options.journal?.file,
    });
    return {
      is: 'journal',
      shortRunId: shortId(runIdOf(header)),
      hasChanged,
      isUnfinished,
      isSearchIncomplete,
      ...journalArguments,
    };
  }

  #storedOnlyInOtherContexts(): string[] | undefined {
    const storedIn = [...this.#stepsInClusters].flatMap(([context, { journal }]) => (journal && context) || []);
    return storedIn.includes(this.#currentContext ?? '') || storedIn.length === 0 ? undefined : storedIn;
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
