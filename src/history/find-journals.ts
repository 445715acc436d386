import { type Diagnostic, warning } from '../model/diagnostics/diagnostic.ts';
import { errorMessage, UsageError } from '../util/errors.ts';
import { entryMayHaveChanged } from './entries.ts';
import { runIdOf } from './format.ts';
import type { HistoryFilter, JournalRef, JournalStore, UnreadableJournal } from './journal-store.ts';
import type { RunFile } from './schema.ts';

/** Both lists have the newest journal first. */
export async function listJournals(
  store: JournalStore,
  filter?: HistoryFilter,
): Promise<{ journals: JournalRef[]; unreadable: UnreadableJournal[] }> {
  const journals: JournalRef[] = [];
  const unreadable: UnreadableJournal[] = [];
  for await (const item of store.list(filter)) {
    if (item.is === 'journal') journals.push(item);
    if (item.is === 'unreadable') unreadable.push(item);
  }
  return { journals, unreadable };
}

export async function storeHasJournal(store: JournalStore, id: string): Promise<boolean> {
  return (await listJournals(store, { id })).journals.length > 0;
}

/** Finds the newest step on any of these servers that changed something and was not an undo. */
export async function findLastStep(
  store: JournalStore,
  servers: string[],
): Promise<{ ref: JournalRef; content: RunFile }> {
  // A run without a readable journal stops the search. Going on would undo an older run, which the user did not mean.
  for await (const item of store.list({ servers })) {
    if (item.is === 'run without journal') {
      throw new UsageError(
        'the last run had --no-journal, so it cannot be undone',
        `To undo an earlier run, give --undo its journal from ${store.location}.`,
      );
    }
    if (item.is === 'unreadable') {
      if (item.undo) continue;
      throw lastJournalError(item);
    }
    if (item.header.undo) continue;
    const content = await store.read(item);
    if (content.entries.some(entryMayHaveChanged)) return { ref: item, content };
  }
  throw new UsageError(
    `${store.location} has no journal of a run that changed something on ${servers.join(', ')}`,
    'Check --context, or name the journal with --undo FILE.',
  );
}

function lastJournalError({ problem, error, listedAt }: UnreadableJournal): unknown {
  if (problem.why === 'damaged') return error;
  return new UsageError(
    problem.why === 'moved'
      ? `the journal of the last run is no longer at ${problem.file}`
      : 'the last run could not record where its journal is',
    `Name the journal with --undo FILE. To forget that run, delete ${listedAt}.`,
  );
}

/** Finds the journals of a run, oldest first, by the start of its id. The id of a later step finds only that step. */
export async function findStepsById(
  store: JournalStore,
  typedId: string,
): Promise<{ steps: JournalRef[]; diagnostics: Diagnostic[] }> {
  const { journals, unreadable } = await listJournals(store);
  const knownIds = new Set(journals.flatMap(({ header }) => [header.id, runIdOf(header)]));
  const [id, secondId] = [...knownIds].filter((knownId) => knownId.startsWith(typedId.toLowerCase()));
  if (secondId) {
    throw new UsageError(
      `several runs have the id ${typedId}`,
      `An id is matched as a prefix, so type more of it, or give the journal's file. --history -o jsonl lists both.`,
    );
  }
  if (!id) {
    throw new UsageError(
      `${typedId} is neither a file nor the id of a run in ${store.location}`,
      'List the runs with --history. For a run of another machine, add --history-namespace, and --context or --contexts.',
      ...unreadable.slice(0, 3).map((journal) => `It may be a run that cannot be read: ${whyUnreadable(journal)}`),
    );
  }

  const steps = journals.filter(({ header }) => header.id === id || header.run === id).reverse();
  const firstStep = steps.find(({ header }) => header.id === id)?.header;
  const missingStep = unreadable.find((journal) => journal.id === id || journal.run === id);
  if (!firstStep || missingStep) {
    throw new UsageError(
      `a step of the run ${typedId} cannot be read`,
      missingStep ? `The cause: ${whyUnreadable(missingStep)}` : 'Its first journal is gone or damaged.',
      'Give the other steps by their files:',
      ...steps.map(({ file }) => file),
    );
  }
  // A damaged journal does not say which run it belongs to, so each one that is newer than the first step may be a step.
  const isWholeRun = !firstStep.run;
  const possibleSteps = unreadable.filter(
    (journal) => isWholeRun && journal.id === undefined && journal.created >= firstStep.created,
  );
  return {
    steps,
    diagnostics: possibleSteps.map(({ listedAt }) =>
      warning('step-may-be-missing', { file: listedAt, runId: typedId }),
    ),
  };
}

function whyUnreadable({ problem }: UnreadableJournal): string {
  if (problem.why === 'moved') return `its journal is no longer at ${problem.file}`;
  return problem.why === 'damaged' ? problem.cause : `${problem.link} does not say where its journal is`;
}

/** Skips a damaged journal and returns its error, because another run's journal must not block this run. */
export async function readIntactJournals(
  store: JournalStore,
  refs: JournalRef[],
): Promise<{ journals: RunFile[]; errorMessages: string[] }> {
  const journals: RunFile[] = [];
  const errorMessages: string[] = [];
  for (const ref of refs) {
    try {
      journals.push(await store.read(ref));
    } catch (error) {
      errorMessages.push(errorMessage(error));
    }
  }
  return { journals, errorMessages };
}
