import { runIdOf, shortId } from './format.ts';
import type { RunFileHeader } from './schema.ts';

/** What to give `--apply-plan` or `--undo`. */
export interface JournalArgument {
  fileOrId: string;
  /** For `--contexts`, if the command would not find the journal without it, or would go to other clusters. */
  contexts?: string[];
  /** True if this has objects that the command line left out, so its types, names and namespace must be repeated. */
  needsObjectArguments?: boolean;
}

/** The arguments of the commands that can follow a step. */
export interface JournalArguments {
  finishWith: JournalArgument;
  undoWith: JournalArgument;
  /** Whether `undoWith` covers earlier steps too. */
  isFurtherStep: boolean;
  /** What undoes the earlier steps, if `undoWith` does not. */
  undoEarlierStepsWith?: JournalArgument;
}

/** What to give `--undo` to reverse the earlier steps of a run. */
export type EarlierStepsUndoTarget =
  /** The store has the run's first journal, so the run's id undoes all steps together. */
  | { undoBy: 'run id' }
  /** The store does not have it, so the journal that is being finished has to be undone separately. */
  | { undoBy: 'file'; file: string };

/** How a step that applies a plan or a journal relates to the rest of its run. */
export interface PlaceInRun {
  /** Absent for the first step. */
  earlierSteps?: EarlierStepsUndoTarget;
  /** True if the command line selected only some objects of a plan. */
  isPartOfPlan?: boolean;
  /** The contexts of this step, if `--contexts` chose them. */
  chosenContexts?: string[];
  /** Only with a history namespace. */
  otherSteps?: OtherSteps;
}

/** Where the other steps of a run are, in the names of this machine's kubeconfig. */
export interface OtherSteps {
  /** The contexts that this step does not edit, but that other steps may edit. */
  contexts: string[];
  hasChangedCurrentContext: boolean;
}

interface StoredStep extends PlaceInRun {
  header: RunFileHeader;
  /** The journal's file. Absent if its id is better, because clusters keep the journal. */
  file?: string;
  isFoundById: boolean;
  /** True if `file` is in the state folder, so its path is long. */
  isInStateFolder: boolean;
  /** With a history namespace: the contexts in which this step has edits. */
  editedContexts: string[];
  /** The contexts that keep a part of the journal, if the current context does not. */
  storedOnlyIn?: string[];
  /** The plan or the journal that this step applied, if the run can be finished only by applying it again. */
  fileOrIdToApplyAgain?: string;
}

export function chooseJournalArguments(step: StoredStep): JournalArguments {
  return { finishWith: argumentToFinish(step), ...argumentsToUndo(step) };
}

function argumentToFinish(step: StoredStep): JournalArgument {
  const { header, file, isInStateFolder, isPartOfPlan, chosenContexts, fileOrIdToApplyAgain } = step;
  if (fileOrIdToApplyAgain)
    return { fileOrId: fileOrIdToApplyAgain, contexts: chosenContexts, needsObjectArguments: true };
  // The id of a first step is the id of its run, so it would also finish other parts of the plan that later steps begin.
  const mayIdFinishMore = isPartOfPlan && !header.run;
  if (mayIdFinishMore && !file && header.otherContexts)
    return argumentFor(step, shortId(header.id), step.editedContexts);
  return isInStateFolder && !mayIdFinishMore ? argumentFor(step, shortId(header.id)) : argumentForJournal(step);
}

/** The run's id is best, because it also undoes the steps that come after this one. */
function argumentsToUndo(step: StoredStep): Omit<JournalArguments, 'finishWith'> {
  const { header, isFoundById, earlierSteps, storedOnlyIn, editedContexts, otherSteps } = step;
  const journal = argumentForJournal(step);
  // `--contexts` is needed only to find the run. But it also limits the undo, so it has to name all clusters of the run.
  const needsContexts = storedOnlyIn && !otherSteps?.hasChangedCurrentContext;
  const contexts = needsContexts ? [...editedContexts, ...(otherSteps?.contexts ?? [])] : undefined;
  const run = argumentFor(step, shortId(runIdOf(header)), contexts);
  if (!header.run) return { undoWith: isFoundById ? run : journal, isFurtherStep: false };
  if (earlierSteps?.undoBy !== 'run id')
    return {
      undoWith: journal,
      isFurtherStep: false,
      undoEarlierStepsWith: earlierSteps && argumentFor(step, earlierSteps.file),
    };
  if (isFoundById) return { undoWith: run, isFurtherStep: true };
  return { undoWith: journal, isFurtherStep: false, undoEarlierStepsWith: run };
}

function argumentForJournal(step: StoredStep): JournalArgument {
  return step.file ? argumentFor(step, step.file) : argumentFor(step, shortId(step.header.id), step.storedOnlyIn);
}

/** A journal that does not name its contexts is used in the current context, unless the command names another. */
function argumentFor({ header, chosenContexts }: StoredStep, fileOrId: string, contexts?: string[]): JournalArgument {
  return { fileOrId, contexts: header.contexts ? contexts : chosenContexts };
}
