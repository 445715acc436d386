import { type Diagnostic, warning } from '../model/diagnostics/diagnostic.ts';
import { liveObjectId } from '../model/object.ts';
import { errorMessage } from '../util/errors.ts';
import { groupBy } from '../util/group-by.ts';
import { defaultJournalStore } from './default-store.ts';
import { entryMayHaveChanged } from './entries.ts';
import { listJournals } from './find-journals.ts';
import { clusterAddressesOf, runIdOf, shortId } from './format.ts';
import type { FinalCounts, JournalRef } from './journal-store.ts';
import type { EntryWithResult, RunFile } from './schema.ts';
import { UndoIndex } from './undo-index.ts';

/** A run with all its steps, as `--history` lists it. `-o jsonl` prints these fields by their names. */
export interface PastRun {
  id: string;
  created: string;
  /** A connection that had no context is listed by its server's URL. */
  contexts: string[];
  command: string | null;
  message: string | null;
  changed: number;
  undone: number;
  /** How many more objects the run may have changed. No journal has a result for them. Absent if there are none. */
  unknown?: number;
  /** The journal of the first step. */
  file: string;
}

type ObjectCounts = Pick<PastRun, 'changed' | 'undone' | 'unknown'>;

/** A step of which either the final counts or all the entries have been read. */
type LoadedStep = JournalRef & { finalCounts?: FinalCounts; content?: RunFile };

/** Lists the runs in the store, newest first. */
export async function pastRuns(store = defaultJournalStore()): Promise<{ runs: PastRun[]; diagnostics: Diagnostic[] }> {
  const { journals, unreadable } = await listJournals(store);
  const diagnostics = unreadable.map(({ problem }) => warning('journal-unreadable', problem));
  const undoneJournalIds = new Set(journals.flatMap(({ header }) => header.undoes ?? []));
  const journalsByRun = groupBy(journals, ({ header }) => runIdOf(header));

  const steps: LoadedStep[] = [];
  for (const journal of journals.toReversed()) {
    const { header } = journal;
    // The final counts are enough only if no other step and no undo can list the same objects.
    const isOnlyStep = journalsByRun.get(runIdOf(header))?.length === 1;
    const isIndependent = isOnlyStep && !undoneJournalIds.has(header.id) && !header.undoes;
    try {
      const finalCounts = isIndependent ? await store.readFinalCounts(journal) : undefined;
      steps.push({ ...journal, finalCounts, content: finalCounts ? undefined : await store.read(journal) });
    } catch (error) {
      diagnostics.push(warning('journal-unreadable', { why: 'damaged', cause: errorMessage(error) }));
    }
  }

  const undos = new UndoIndex(loadedJournalsOfSteps(steps));
  const stepsByRun = groupBy(steps, ({ header }) => runIdOf(header));
  const runs = [...stepsByRun.values()].map((stepsOfRun) => summarizeRun(stepsOfRun, undos));
  return { runs: runs.reverse(), diagnostics };
}

function summarizeRun(steps: LoadedStep[], undos: UndoIndex): PastRun {
  const { header, file, finalCounts } = steps[0] as LoadedStep;
  const clusters = steps.flatMap((step) => clusterAddressesOf(step.header));
  const counts = finalCounts
    ? { changed: finalCounts.changed, undone: 0, unknown: finalCounts.unknown }
    : countObjects(loadedJournalsOfSteps(steps), undos);
  return {
    id: shortId(runIdOf(header)),
    created: header.created,
    contexts: [...new Set(clusters.map(({ context, server }) => context ?? server))],
    command: header.command ?? null,
    message: steps.findLast((step) => step.header.message)?.header.message ?? null,
    ...counts,
    file,
  };
}

function loadedJournalsOfSteps(steps: LoadedStep[]): RunFile[] {
  return steps.flatMap(({ content }) => content ?? []);
}

/** Each object counts once, even if several steps changed it. */
function countObjects(steps: RunFile[], undos: UndoIndex): ObjectCounts {
  const identities = (entriesOf: (step: RunFile) => EntryWithResult[]) =>
    new Set(steps.flatMap(entriesOf).map(liveObjectId));
  const changed = identities(({ entries }) => entries.filter(({ result }) => result === 'changed'));
  const possiblyChanged = identities(({ entries }) => entries.filter(entryMayHaveChanged));
  const notUndone = identities((step) => undos.entriesNotUndone(step));
  return {
    changed: changed.size,
    undone: [...changed].filter((identity) => !notUndone.has(identity)).length,
    unknown: possiblyChanged.size - changed.size || undefined,
  };
}
