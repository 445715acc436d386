import { readFileSync, statSync } from 'node:fs';
import { messageOf, UsageError } from '../errors.ts';
import { jsonLine, tryParseJson } from '../json.ts';
import type { Outcome } from '../model/change.ts';
import { dig } from '../model/object.ts';
import { writeWhole } from '../write-file.ts';
import { entryOf, headerFor, type Origin } from './format.ts';

export async function savePlan(file: string, origin: Origin, planned: Outcome[]): Promise<void> {
  const content = [headerFor('plan', origin, planned), ...planned.map(entryOf)].map(jsonLine).join('');
  try {
    writeWhole(file, () => content, { durable: true });
  } catch (error) {
    throw new UsageError(
      `cannot write the plan ${file}: ${messageOf(error)}`,
      'Give --save-plan a file in a folder that you can write to, on a disk with room.',
    );
  }
}

/** A plan may replace an older plan, but never a journal or some other file named by a slip. */
export function checkPlanFile(file: string): void {
  let replaceable: boolean;
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    const firstLine = () => readFileSync(file, 'utf8').trim().split('\n', 1)[0] ?? '';
    replaceable =
      !stats || (stats.isFile() && (stats.size === 0 || dig(tryParseJson(firstLine()), ['type']) === 'plan'));
  } catch (error) {
    throw new UsageError(`cannot write the plan ${file}: ${messageOf(error)}`);
  }
  if (!replaceable) throw new UsageError(`${file} exists and is not a plan`, 'Give --save-plan another name.');
}
