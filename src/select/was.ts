import { UsageError } from '../util/errors.ts';
import { ListReader } from './lists.ts';
import type { KeyCondition } from './match.ts';

/** Parses the conditions of `--was`, which have the same forms as those of `--match`. */
export async function parseWas(texts: string[], allowEmpty: boolean): Promise<KeyCondition[]> {
  const lists = new ListReader();
  const conditions: KeyCondition[] = [];
  for (const text of texts) conditions.push(await lists.parseMatch(text, '--was', (file) => file));
  const empty = conditions.find(({ values }) => values.includes(''));
  if (!empty || allowEmpty) return conditions;
  throw new UsageError(
    `--was has an empty value for ${empty.pattern}`,
    'Is a shell variable unset? If the value is meant to be empty, add --allow-empty.',
  );
}
