import { statSync } from 'node:fs';
import { tryParseJson } from '../formats/json.ts';
import { readLines } from '../io/read-lines.ts';
import { writeFileAtomically } from '../io/write-file.ts';
import type { Outcome } from '../model/decision.ts';
import { getPath } from '../model/object.ts';
import { errorMessage, UsageError } from '../util/errors.ts';
import { entryOf, headerFor, inPieces, type RunInfo } from './format.ts';

export function savePlan(file: string, origin: RunInfo, planned: Outcome[]): void {
  const header = headerFor('plan', origin, planned);
  const lines = [header, ...planned.map((outcome) => entryOf(header, outcome))];
  try {
    writeFileAtomically(file, () => inPieces(lines), { durable: true });
  } catch (error) {
    throw new UsageError(
      `cannot write the plan ${file}: ${errorMessage(error)}`,
      'Give --save-plan a file in a folder that you can write to, on a disk with room.',
    );
  }
}

/** A plan may replace an older plan, but never a journal or some other file named by a slip. */
export async function checkPlanFile(file: string): Promise<void> {
  let replaceable: boolean;
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    replaceable = !stats || (stats.isFile() && (stats.size === 0 || (await isPlan(file))));
  } catch (error) {
    throw new UsageError(`cannot write the plan ${file}: ${errorMessage(error)}`);
  }
  if (!replaceable) throw new UsageError(`${file} exists and is not a plan`, 'Give --save-plan another name.');
}

async function isPlan(file: string): Promise<boolean> {
  for await (const line of readLines(file))
    if (line.trim() !== '') return getPath(tryParseJson(line), ['type']) === 'plan';
  return false;
}
