import { type Diagnostic, warning } from '../model/diagnostics/diagnostic.ts';
import { liveObjectId } from '../model/object.ts';
import { entryMayHaveChanged, hasAllPlannedValues } from './entries.ts';
import { listJournals, readIntactJournals, storeHasJournal } from './find-journals.ts';
import { runIdOf, shortId, uniqueClusters } from './format.ts';
import type { JournalRef, JournalStore } from './journal-store.ts';
import type { EntryWithResult, RunFile, RunFileHeader } from './schema.ts';
import { UndoIndex } from './undo-index.ts';

/** The identities of the objects that got all their planned values, in this step or in a later step of its run. */
export async function objectsFinishedByRun(
  store: JournalStore,
  step: RunFile,
  servers: string[],
): Promise<Set<string>> {
  const laterRefs = await laterStepsOf(store, step.header, servers);
  const steps = [step, ...(await Promise.all(laterRefs.map((ref) => store.read(ref))))];
  return new Set(steps.flatMap(({ entries }) => entries.filter(hasAllPlannedValues).map(liveObjectId)));
}

/** Reads all other journals that were created since the first of these steps. */
export async function readLaterJournals(
  store: JournalStore,
  steps: RunFile[],
): Promise<{ journals: RunFile[]; diagnostics: Diagnostic[] }> {
  const stepIds = new Set(steps.map(({ header }) => header.id));
  const laterRefs = await journalsSince(store, (steps[0] as RunFile).header);
  const otherRefs = laterRefs.filter(({ header }) => !stepIds.has(header.id));
  const { journals, errorMessages } = await readIntactJournals(store, otherRefs);
  return { journals, diagnostics: errorMessages.map((cause) => warning('later-run-unreadable', { cause })) };
}

/**
 * Finds the run that has started to apply a plan. Applying the plan again is the next step of that run. But once all
 * changes of the run are undone, nothing is returned, and applying the plan starts a new run.
 */
export async function findRunOfPlan(
  store: JournalStore,
  plan: RunFileHeader,
): Promise<{ id: string; steps: RunFile[]; changedObjects: Set<string> } | undefined> {
  const laterRefs = await journalsSince(store, plan);
  const newestStep = laterRefs.find(({ header }) => header.plan === plan.id);
  if (!newestStep) return undefined;
  const id = runIdOf(newestStep.header);
  const stepsAndUndos = laterRefs.filter(({ header }) => header.undoes || runIdOf(header) === id);
  const { journals } = await readIntactJournals(store, stepsAndUndos);
  const steps = journals.filter(({ header }) => runIdOf(header) === id);
  const undos = new UndoIndex(journals);
  const hasUndo = steps.some(({ header }) => undos.hasUndoOf(header));
  if (hasUndo && steps.every((step) => undos.entriesNotUndone(step).length === 0)) return undefined;
  const changedEntries = steps.flatMap(({ entries }) => entries.filter(({ result }) => result === 'changed'));
  return { id, steps, changedObjects: new Set(changedEntries.map(liveObjectId)) };
}

/** For the undo of one journal: a warning if its run has other steps, which the run's id would undo too. */
export async function otherStepsWarning(store: JournalStore, step: RunFileHeader): Promise<Diagnostic[]> {
  const hasOtherSteps = step.run
    ? await storeHasJournal(store, step.run)
    : (await laterStepsOf(store, step)).length > 0;
  return hasOtherSteps ? [warning('undoes-only-one-step', { runId: shortId(runIdOf(step)) })] : [];
}

/** Merges the steps of a run into one journal, in which each object has the entry of the step that changed it. */
export function mergeSteps(steps: RunFile[]): RunFile {
  const entries = new Map<string, EntryWithResult>();
  for (const entry of steps.flatMap((step) => step.entries)) {
    const earlier = entries.get(liveObjectId(entry));
    if (!earlier || certaintyOfChange(entry) >= certaintyOfChange(earlier)) entries.set(liveObjectId(entry), entry);
  }
  const { header } = steps[0] as RunFile;
  const clusters = uniqueClusters(steps.flatMap((step) => step.header.contexts ?? []));
  return {
    header: { ...header, contexts: header.contexts && clusters, objects: entries.size },
    entries: [...entries.values()],
  };
}

/** 2 if the step changed the object, 1 if it may have, and 0 if it did not. */
function certaintyOfChange(entry: EntryWithResult): number {
  return entry.result === 'changed' ? 2 : Number(entryMayHaveChanged(entry));
}

async function laterStepsOf(store: JournalStore, step: RunFileHeader, servers?: string[]): Promise<JournalRef[]> {
  return (await journalsSince(store, step, servers)).filter(({ header }) => header.run === runIdOf(step));
}

async function journalsSince(store: JournalStore, start: RunFileHeader, servers?: string[]): Promise<JournalRef[]> {
  const { journals } = await listJournals(store, { servers, since: start.created });
  return journals.filter(({ header }) => header.id !== start.id);
}
