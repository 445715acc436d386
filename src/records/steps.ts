import { type Notice, UsageError } from '../errors.ts';
import { identityOf } from '../model/object.ts';
import { mayHaveChanged, runOf, shortId } from './format.ts';
import { historyFolder } from './history.ts';
import { readRecord } from './read.ts';
import type { Header, RunRecord, SettledEntry } from './schema.ts';
import { isShelved, isSince, type Shelved, shelvedJournals } from './shelf.ts';

/** The objects that a journal's run is done with, in that step or a later one that the state folder knows. */
export async function doneWith(record: RunRecord, servers: string[]): Promise<Set<string>> {
  const later = await laterSteps(record.header, servers);
  const steps = [record, ...(await Promise.all(later.map(({ file }) => readRecord(file))))];
  const done = steps
    .flatMap(({ entries }) => entries)
    .filter(({ result, stored }) => result === 'unchanged' || (result === 'changed' && !stored));
  return new Set(done.map(identityOf));
}

/** The field managers that a run and those after it wrote as. Undoing a later run leaves its manager on the keys. */
export async function managersSince(header: Header, servers: string[]): Promise<string[]> {
  const headers = [header, ...(await journalsSince(header, servers)).map((journal) => journal.header)];
  return headers.flatMap(({ fieldManager }) => fieldManager ?? []);
}

/** The run that began to apply a plan, unless it has been undone. To apply the plan again is its next step. */
export async function runOfPlan(plan: Header): Promise<string | undefined> {
  const headers = (await journalsSince(plan)).map(({ header }) => header);
  const latest = headers.find((header) => header.plan === plan.id);
  const steps = headers.filter((header) => latest && runOf(header) === runOf(latest)).map(({ id }) => id);
  return latest && !headers.some(({ undoes }) => undoes?.some((id) => steps.includes(id))) ? runOf(latest) : undefined;
}

/** Says that a journal is only a part of its run, if the state folder knows the whole. */
export async function otherSteps(header: Header): Promise<Notice[]> {
  const isPart = header.run ? await isShelved(header.run) : (await laterSteps(header)).length > 0;
  const id = shortId(runOf(header));
  return isPart
    ? [{ message: `this undoes only one step of the run ${id}`, hints: [`For all its steps, use --undo ${id}.`] }]
    : [];
}

/** The journals of a run, oldest first. The id of a later step stands for that step alone. */
export async function stepsOf(typed: string): Promise<{ files: string[]; warnings: Notice[] }> {
  const { journals, warnings: lost } = await shelvedJournals();
  const ids = new Set(journals.flatMap(({ header }) => [header.id, runOf(header)]));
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
export function joinSteps(steps: RunRecord[]): RunRecord {
  const weight = (entry: SettledEntry) => Number(entry.result === 'changed') + Number(mayHaveChanged(entry));
  const entries = new Map<string, SettledEntry>();
  for (const entry of steps.flatMap((step) => step.entries)) {
    const earlier = entries.get(identityOf(entry));
    if (!earlier || weight(entry) >= weight(earlier)) entries.set(identityOf(entry), entry);
  }
  const { header } = steps[0] as RunRecord;
  const contexts = new Map(steps.flatMap((step) => step.header.contexts ?? []).map((one) => [one.context, one]));
  return {
    header: { ...header, contexts: header.contexts && [...contexts.values()], objects: entries.size },
    entries: [...entries.values()],
  };
}

async function laterSteps(step: Header, servers?: string[]): Promise<Shelved[]> {
  return (await journalsSince(step, servers)).filter(({ header }) => header.run === runOf(step));
}

async function journalsSince({ created, id }: Header, servers?: string[]): Promise<Shelved[]> {
  return (await shelvedJournals({ servers, since: created })).journals.filter(({ header }) => header.id !== id);
}
