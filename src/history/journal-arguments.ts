import { runIdOf, shortId } from './format.ts';
import type { RunFileHeader } from './schema.ts';

/** What to give `--apply-plan` or `--undo`. */
export interface JournalArgument {
  fileOrId: string;
  /** For an id that the current context does not have: the contexts in which another machine finds it. */
  contexts?: string[];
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
}

interface StoredStep extends PlaceInRun {
  header: RunFileHeader;
  /** The journal's file, or its id if clusters keep it. */
  journal: JournalArgument;
  isFoundById: boolean;
  /** True if `journal` is a file in the state folder, whose path is long. */
  isInStateFolder: boolean;
}

export function chooseJournalArguments(step: StoredStep): JournalArguments {
  return { finishWith: argumentToFinish(step), ...argumentsToUndo(step) };
}

function argumentToFinish({ header, journal, isInStateFolder, isPartOfPlan }: StoredStep): JournalArgument {
  // The id of a first step is the id of its run, so it would also finish other parts of the plan that later steps begin.
  const mayIdFinishMore = isPartOfPlan && !header.run;
  return isInStateFolder && !mayIdFinishMore ? { fileOrId: shortId(header.id) } : journal;
}

/** The run's id is best, because it also undoes the steps that come after this one. */
function argumentsToUndo({
  header,
  journal,
  isFoundById,
  earlierSteps,
}: StoredStep): Omit<JournalArguments, 'finishWith'> {
  const run = { fileOrId: shortId(runIdOf(header)) };
  if (!header.run) return { undoWith: isFoundById ? { ...journal, ...run } : journal, isFurtherStep: false };
  if (earlierSteps?.undoBy !== 'run id')
    return {
      undoWith: journal,
      isFurtherStep: false,
      undoEarlierStepsWith: earlierSteps && { fileOrId: earlierSteps.file },
    };
  // The earlier steps may have had more contexts, which `journal.contexts` would leave out.
  if (isFoundById) return { undoWith: run, isFurtherStep: true };
  return { undoWith: journal, isFurtherStep: false, undoEarlierStepsWith: run };
}
