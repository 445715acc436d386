import { statSync } from 'node:fs';
import { tryParseJson } from '../formats/json.ts';
import { readLines } from '../io/read-lines.ts';
import { writeFileAtomically } from '../io/write-file.ts';
import { getFieldByPath } from '../model/object.ts';
import type { ObjectEdit } from '../model/object-edit.ts';
import { errorMessage, UsageError } from '../util/errors.ts';
import { jsonLinesInChunks, newRunFileHeader, type RunHeaderFields, toRunFileEntry } from './format.ts';

export function writePlanFile(file: string, runInfo: RunHeaderFields, edits: ObjectEdit[]): void {
  const header = newRunFileHeader('plan', runInfo, edits);
  const lines = [header, ...edits.map((edit) => toRunFileEntry(header, edit))];
  try {
    writeFileAtomically(file, () => jsonLinesInChunks(lines), { durable: true });
  } catch (error) {
    throw new UsageError(
      `cannot write the plan ${file}: ${errorMessage(error)}`,
      'Give --save-plan a file in a folder that you can write to, on a disk with free space.',
    );
  }
}

/** A plan may replace an older plan, but never a journal or another file that the user named by mistake. */
export async function refuseOverwritingNonPlan(file: string): Promise<void> {
  let isReplaceable: boolean;
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    isReplaceable = !stats || (stats.isFile() && (stats.size === 0 || (await isPlanFile(file))));
  } catch (error) {
    throw new UsageError(
      `cannot write the plan ${file}: ${errorMessage(error)}`,
      'Give --save-plan a path that you can read and write.',
    );
  }
  if (!isReplaceable) throw new UsageError(`${file} exists and is not a plan`, 'Give --save-plan another name.');
}

async function isPlanFile(file: string): Promise<boolean> {
  for await (const line of readLines(file)) {
    if (line.trim() !== '') return getFieldByPath(tryParseJson(line), ['type']) === 'plan';
  }
  return false;
}
