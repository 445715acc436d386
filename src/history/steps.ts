import { identityOf } from '../model/object.ts';
import type { EarlierHandBack } from '../rules/keep-managers.ts';
import { errorMessage, type Notice, UsageError } from '../util/errors.ts';
import { hasAllPlannedValues, identityOnServer, mayHaveChanged, runIdOf, shortId } from './format.ts';
import { historyFolder } from './history.ts';
import { readRunFile } from './read.ts';
import type { EntryWithResult, RunFile, RunFileHeader } from './schema.ts';
import { isShelved, isSince, type JournalRef, shelvedJournals } from './shelf.ts';
import { Undos } from './undos.ts';

/** The objects that a journal's run is done with, in that step or a later one that the state folder knows. */
export async function doneWith(record: RunFile, servers: string[]): Promise<Set<string>> {
  const later = await laterSteps(record.header, servers);
  const steps = [record, ...(await Promise.all(later.map(({ file }) => readRunFile(file))))];
  return new Set(steps.flatMap(({ entries }) => entries.filter(hasAllPlannedValues).map(identityOf)));
}

/** Every other journal that the state folder has from the first of these steps on. */
export async function journalsAfter(steps: RunFile[]): Promise<{ journals: RunFile[]; warnings: Notice[] }> {
  const ids = new Set(steps.map(({ header }) => header.id));
  const later = await journalsSince((steps[0] as RunFile).header);
  return readEach(later.filter(({ header }) => !ids.has(header.id)));
}

/**
 * The run that began to apply a plan, and the objects that it has changed. To apply the plan again is its next step,
 * until an undo has taken back all of its changes.
 */
export async function runOfPlan(plan: RunFileHeader): Promise<{ id: string; changed: Set<string> } | undefined> {
  const since = await journalsSince(plan);
  const latest = since.find(({ header }) => header.plan === plan.id);
  if (!latest) return undefined;
  const id = runIdOf(latest.header);
  const { journals } = await readEach(since.filter(({ header }) => header.undoes || runIdOf(header) === id));
  const steps = journals.filter(({ header }) => runIdOf(header) === id);
  const undos = new Undos(journals);
  const isUndone =
    steps.some(({ header }) => undos.hasUndoOf(header)) && steps.every((step) => undos.standingIn(step).length === 0);
  const changed = steps.flatMap(({ entries }) => entries.filter(({ result }) => result === 'changed').map(identityOf));
  return isUndone ? undefined : { id, changed: new Set(changed) };
}

/** What runs with `--keep-managers` on these servers last meant to hand back, by `identityOnServer`. */
export async function earlierHandBacks(servers: string[]): Promise<Map<string, EarlierHandBack>> {
  const { journals: all } = await shelvedJournals({ servers });
  const { journals } = await readEach(all.filter(({ header }) => header.keepManagers).reverse());
  const byObject = new Map<string, EarlierHandBack>();
  for (const { header, entries } of journals) {
    for (const entry of entries.filter(mayHaveChanged)) {
      const { changes, handsBack } = entry;
      if (handsBack) byObject.set(identityOnServer(header, entry), { changes, handsBack });
    }
  }
  return byObject;
}

/** A damaged journal of another run must not block this one. */
async function readEach(shelved: JournalRef[]): Promise<{ journals: RunFile[]; warnings: Notice[] }> {
  const found = { journals: [] as RunFile[], warnings: [] as Notice[] };
  for (const { file } of shelved) {
    try {
      found.journals.push(await readRunFile(file));
    } catch (error) {
      found.warnings.push({ message: `cannot tell what a later run changed: ${errorMessage(error)}` });
    }
  }
  return found;
}

/** Says that a journal is only a part of its run, if the state folder knows the whole. */
export async function otherSteps(header: RunFileHeader): Promise<Notice[]> {
  const isPart = header.run ? await isShelved(header.run) : (await laterSteps(header)).length > 0;
  const id = shortId(runIdOf(header));
  return isPart
    ? [{ message: `this undoes only one step of the run ${id}`, hints: [`For all its steps, use --undo ${id}.`] }]
    : [];
}

/** The journals of a run, oldest first. The id of a later step stands for that step alone. */
export async function stepsOf(typed: string): Promise<{ files: string[]; warnings: Notice[] }> {
  const { journals, warnings: lost } = await shelvedJournals();
  const ids = new Set(journals.flatMap(({ header }) => [header.id, runIdOf(header)]));
  const [id, other] = [...ids].filter((one) => one.startsWith(typed.toLowerCase()));
  if (other)
    throw new UsageError(`several runs have the id ${typed}`, 'Give a journal: --history -o jsonl has the files.');
  if (!id) {
    throw new UsageError(
      `${typed} is neither a file nor the id of a run in ${historyFolder()}`,
      'List the runs with --history.',
      ...lost.slice(0, 3).map(({ message }) => `It may be this one: ${message}`),
    );
  }

  const steps = journals.filter(({ header }) => header.id === id || header.run === id).reverse();
  const files = steps.map(({ file }) => file);
  const first = steps.find(({ header }) => header.id === id)?.header;
  const missing = lost.find((one) => one.id === id || one.run === id);
  if (!first || missing) {
    throw new UsageError(
      `a step of the run ${typed} cannot be read`,
      missing?.message ?? 'Its first journal is gone or damaged.',
      'Give the other steps by their files:',
      ...files,
    );
  }
  const doubts = first.run ? [] : lost.filter((one) => one.id === undefined && isSince(first.created, one.item));
  const hints = ['If it is, its objects are left out here.'];
  return {
    files,
    warnings: doubts.map(({ item }) => ({
      message: `${item} is damaged, and may be a step of the run ${typed}`,
      hints,
    })),
  };
}

/** The steps of a run as one record, in which each object has the entry of the step that changed it. */
export function joinSteps(steps: RunFile[]): RunFile {
  const weight = (entry: EntryWithResult) => Number(entry.result === 'changed') + Number(mayHaveChanged(entry));
  const entries = new Map<string, EntryWithResult>();
  for (const entry of steps.flatMap((step) => step.entries)) {
    const earlier = entries.get(identityOf(entry));
    if (!earlier || weight(entry) >= weight(earlier)) entries.set(identityOf(entry), entry);
  }
  const { header } = steps[0] as RunFile;
  const contexts = new Map(steps.flatMap((step) => step.header.contexts ?? []).map((one) => [one.context, one]));
  return {
    header: { ...header, contexts: header.contexts && [...contexts.values()], objects: entries.size },
    entries: [...entries.values()],
  };
}

async function laterSteps(step: RunFileHeader, servers?: string[]): Promise<JournalRef[]> {
  return (await journalsSince(step, servers)).filter(({ header }) => header.run === runIdOf(step));
}

async function journalsSince({ created, id }: RunFileHeader, servers?: string[]): Promise<JournalRef[]> {
  return (await shelvedJournals({ servers, since: created })).journals.filter(({ header }) => header.id !== id);
}
