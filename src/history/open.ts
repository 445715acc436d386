import { type Diagnostic, warning } from '../model/diagnostics/diagnostic.ts';
import { UsageError } from '../util/errors.ts';
import { findLastStep, findStepsById } from './find-journals.ts';
import type { JournalRef, JournalStore } from './journal-store.ts';
import { readRunFile, runFileExists } from './read-run-file.ts';
import type { RunFile } from './schema.ts';
import { mergeSteps } from './steps.ts';

/** A plan, one journal, or all the journals of a run, read into memory. */
export interface OpenedRun {
  /** The file, or the first of the files. */
  file: string;
  /** The content of all the files together. */
  content: RunFile;
  /** The content of each file, oldest first. */
  steps: RunFile[];
  /** How the store lists each step. Empty if the user named a file. */
  refs: JournalRef[];
  diagnostics: Diagnostic[];
}

interface LoadedRunFile {
  file: string;
  ref?: JournalRef;
  content: RunFile;
}

export function isRunId(fileOrId: string): boolean {
  return /^[\da-f]{8}[\da-f-]*$/i.test(fileOrId) && !runFileExists(fileOrId);
}

/** Opens the plan or journal file with the given name. If there is no such file, opens the run with that id. */
export async function openPlanOrRun(store: JournalStore, fileOrId: string): Promise<OpenedRun> {
  if (isRunId(fileOrId)) return openRunById(store, fileOrId);
  if (/^(last|[\da-f]+)$/i.test(fileOrId) && !runFileExists(fileOrId)) {
    throw new UsageError(
      `cannot read ${fileOrId}: no such file`,
      'If you meant a run, give all of its id, as --history lists it.',
    );
  }
  return combineFiles([{ file: fileOrId, content: await readRunFile(fileOrId) }], []);
}

/** Opens the journal that `--undo last` reverses. */
export async function openLastStep(store: JournalStore, servers: string[]): Promise<OpenedRun> {
  const { ref, content } = await findLastStep(store, servers);
  // While the store cannot be written, newer runs are missing from it.
  const cause = await store.whyNotWritable();
  return combineFiles([{ file: ref.file, ref, content }], cause ? [warning('history-not-writable', { cause })] : []);
}

/** Locks the run that this process is about to finish or undo. */
export async function lockRunOrFail(store: JournalStore, runId: string, file: string): Promise<void> {
  if (await store.lockRun(runId)) return;
  throw new UsageError(
    `the run of ${file} is still going, or is being finished or undone`,
    'Wait for it to end, or interrupt it, and then try again.',
  );
}

async function openRunById(store: JournalStore, id: string): Promise<OpenedRun> {
  const { steps, diagnostics } = await findStepsById(store, id);
  const files = await Promise.all(steps.map(async (ref) => ({ file: ref.file, ref, content: await store.read(ref) })));
  return combineFiles(files, diagnostics);
}

function combineFiles(files: LoadedRunFile[], diagnostics: Diagnostic[]): OpenedRun {
  const first = files[0] as LoadedRunFile;
  const steps = files.map(({ content }) => content);
  const cutOffWarnings = files.flatMap(({ file, content: { header, entries } }) =>
    entries.length < header.objects
      ? warning('journal-cut-off', { file, foundCount: entries.length, expectedCount: header.objects })
      : [],
  );
  return {
    file: first.file,
    content: steps.length > 1 ? mergeSteps(steps) : first.content,
    steps,
    refs: files.flatMap(({ ref }) => ref ?? []),
    diagnostics: [...diagnostics, ...cutOffWarnings],
  };
}
