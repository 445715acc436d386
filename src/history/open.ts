import { existsSync } from 'node:fs';
import { type Notice, UsageError } from '../util/errors.ts';
import { doubtsAboutLastRun, findLastRun } from './last-run.ts';
import { readRunFile } from './read.ts';
import { lockRun } from './run-lock.ts';
import type { RunFile } from './schema.ts';
import { joinSteps, stepsOf } from './steps.ts';

/** A plan, a journal, or all the journals of a run. */
export interface OpenedRun {
  /** Its file, or the first of them. */
  file: string;
  record: RunFile;
  /** Each file by itself, oldest first. */
  steps: RunFile[];
  warnings: Notice[];
}

/** `name` is a file or, where there is none of that name, a run's id. */
export async function openRun(name: string): Promise<OpenedRun> {
  const { files, warnings } = await filesOf(name);
  const whole = opened(await Promise.all(files.map(async (file) => ({ file, record: await readRunFile(file) }))));
  return { ...whole, warnings: [...warnings, ...whole.warnings] };
}

export async function openLastRun(servers: string[]): Promise<OpenedRun> {
  const last = opened([await findLastRun(servers)]);
  return { ...last, warnings: [...doubtsAboutLastRun(), ...last.warnings] };
}

/** Takes hold of the run that a write goes on with or undoes. */
export async function lockRunOrFail({ file }: OpenedRun, run: string): Promise<void> {
  if (await lockRun(run)) return;
  throw new UsageError(
    `the run of ${file} is still going, or is being finished or undone`,
    'Wait for it to end, or interrupt it, and then try again.',
  );
}

async function filesOf(name: string): Promise<{ files: string[]; warnings: Notice[] }> {
  if (!existsSync(name)) {
    if (/^[\da-f]{8}[\da-f-]*$/i.test(name)) return stepsOf(name);
    if (/^(last|[\da-f]+)$/i.test(name)) {
      throw new UsageError(
        `cannot read ${name}: no such file`,
        'For a run, give all of its id, as --history lists it.',
      );
    }
  }
  return { files: [name], warnings: [] };
}

function opened(steps: { file: string; record: RunFile }[]): OpenedRun {
  const { file, record } = steps[0] as (typeof steps)[number];
  const cutOff = steps.filter((step) => step.record.entries.length < step.record.header.objects);
  return {
    file,
    record: steps.length > 1 ? joinSteps(steps.map((step) => step.record)) : record,
    steps: steps.map((step) => step.record),
    warnings: cutOff.map((step) => ({
      message: `${step.file} was cut off after ${step.record.entries.length} of its ${step.record.header.objects} objects`,
    })),
  };
}
