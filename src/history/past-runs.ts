import pLimit from 'p-limit';
import { type Diagnostic, diagnostic } from '../model/diagnostics/diagnostic.ts';
import { liveObjectId } from '../model/object.ts';
import { errorMessage } from '../util/errors.ts';
import { groupBy } from '../util/group-by.ts';
import { defaultJournalStore } from './default-store.ts';
import { entryMayHaveChanged } from './entries.ts';
import { listJournals } from './find-journals.ts';
import { type ClusterAddress, recordedClustersOf, runIdOf, shortId } from './format.ts';
import type { JournalRef, JournalStore, StepSummary, UnreadableJournal } from './journal-store.ts';
import type { RunFilter } from './run-filter.ts';
import type { EntryWithResult, RunFile } from './schema.ts';
import { isFromCluster, unreadClustersOf } from './team-store.ts';
import { UndoIndex } from './undo-index.ts';

const MAX_CONCURRENT_READS = 8;

/** A run with all its steps, as `--history` lists it. `-o jsonl` prints these fields by their names. */
export interface PastRun {
  id: string;
  created: string;
  /** A connection that had no context is listed by its server's URL. */
  contexts: string[];
  /** Who made the first step, as the cluster names them. */
  user: string | null;
  command: string | null;
  message: string | null;
  changed: number;
  undone: number;
  /** How many more objects the run may have changed. No journal has a result for them. Absent if there are none. */
  unknown?: number;
  /** The contexts whose parts of the run were not read, so that the counts leave them out. Absent if there are none. */
  unreadContexts?: string[];
  /** The journal of the first step, or its id if only clusters have it. */
  file: string;
}

type ObjectCounts = Pick<PastRun, 'changed' | 'undone' | 'unknown'>;

/** A step of which either the summary or all the entries have been read. */
type LoadedStep = JournalRef & { summary?: StepSummary; content?: RunFile; isSelected: boolean };

/** Lists the runs in the store, newest first. */
export async function pastRuns(
  store: JournalStore = defaultJournalStore(),
  filter?: RunFilter,
): Promise<{ runs: PastRun[]; diagnostics: Diagnostic[] }> {
  const { journals, unreadable } = await listJournals(store);
  // A state folder may be untidy, but the team relies on what a cluster has.
  const severityFor = (item: JournalRef | UnreadableJournal) => (isFromCluster(item) ? 'error' : 'warning');
  const diagnostics = unreadable.map((item) =>
    diagnostic(severityFor(item), { code: 'journal-unreadable', details: item.problem }),
  );
  const undoneJournalIds = new Set(journals.flatMap(({ header }) => header.undoes ?? []));
  const journalsByRun = groupBy(journals, ({ header }) => runIdOf(header));

  async function loadStep(journal: JournalRef): Promise<LoadedStep | undefined> {
    const { header } = journal;
    // The summary is enough only if no other step and no undo can list the same objects.
    const isOnlyStep = journalsByRun.get(runIdOf(header))?.length === 1;
    const isIndependent = isOnlyStep && !undoneJournalIds.has(header.id) && !header.undoes;
    const mayBeSelected = filter?.mayMatch(journal) ?? true;
    if (isIndependent && !mayBeSelected) return undefined;
    try {
      const summary = isIndependent ? await store.readSummary(journal) : undefined;
      const content = summary && !filter ? undefined : await store.read(journal);
      const isSelected = !filter || Boolean(content?.entries.some(filter.matches));
      return { ...journal, summary, content: summary ? undefined : content, isSelected };
    } catch (error) {
      const details = { why: 'damaged' as const, cause: errorMessage(error) };
      diagnostics.push(diagnostic(severityFor(journal), { code: 'journal-unreadable', details }));
      return undefined;
    }
  }
  const loaded = await pLimit(MAX_CONCURRENT_READS).map(journals.toReversed(), loadStep);
  const steps = loaded.filter((step) => step !== undefined);

  const undos = new UndoIndex(loadedJournalsOfSteps(steps));
  const runs = [...groupBy(steps, ({ header }) => runIdOf(header)).values()]
    .filter((stepsOfRun) => stepsOfRun.some(({ isSelected }) => isSelected))
    .map((stepsOfRun) => summarizeRun(stepsOfRun, undos));
  return { runs: runs.reverse(), diagnostics };
}

function summarizeRun(steps: LoadedStep[], undos: UndoIndex): PastRun {
  const { header, file, summary, content } = steps[0] as LoadedStep;
  // Steps from different machines may have different names for one cluster.
  const clusters = groupBy(
    steps.flatMap((step) => recordedClustersOf(step.header)),
    ({ entryContext }) => entryContext,
  );
  const namesOf = (list: ClusterAddress[]) => [...new Set(list.map(({ context, server }) => context ?? server))];
  const unread = steps.flatMap(unreadClustersOf);
  const counts = summary
    ? { changed: summary.changed, undone: 0, unknown: summary.unknown }
    : countObjects(loadedJournalsOfSteps(steps), undos);
  return {
    id: shortId(runIdOf(header)),
    created: header.created,
    contexts: namesOf([...[...clusters.values()].map(([first]) => first as ClusterAddress), ...unread]),
    user: header.user ?? summary?.user ?? content?.header.user ?? null,
    command: header.command ?? null,
    message: steps.findLast((step) => step.header.message)?.header.message ?? null,
    ...counts,
    unreadContexts: unread.length > 0 ? namesOf(unread) : undefined,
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
