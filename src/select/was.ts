import { UsageError } from '../util/errors.ts';
import { ListFileReader } from './lists.ts';
import type { KeyCondition } from './match.ts';

/** Parses the conditions of `--was`, which have the same forms as those of `--match`. */
export async function parseWasConditions(texts: string[], allowEmpty: boolean): Promise<KeyCondition[]> {
  const listReader = new ListFileReader();
  const conditions: KeyCondition[] = [];
  for (const text of texts) conditions.push(await listReader.parseMatch(text, '--was', (file) => file));
  const emptyCondition = conditions.find(({ values }) => values.includes(''));
  if (!emptyCondition || allowEmpty) return conditions;
  throw new UsageError(
    `--was has an empty value for ${emptyCondition.pattern}`,
    'Is a shell variable unset? If the value is meant to be empty, add --allow-empty.',
  );
}
