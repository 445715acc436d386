import { quoted } from '../text/wording.ts';
import { UsageError } from '../util/errors.ts';

/** The items of a comma-separated list, without the spaces around them. An empty item does not count. */
export function itemsOfList(value: string): string[] {
  return value.split(',').flatMap((item) => item.trim() || []);
}

/** Returns the item without the spaces around it, or throws a usage error. `inputName` is the flag that it came from. */
export function checkItem(item: string, inputName: string): string {
  if (item.trim() === '') {
    throw new UsageError(`${inputName}: the item is empty`, {
      commandLine: 'Type an item. Is a shell variable unset?',
      rulesFile: 'Type an item.',
    });
  }
  if (item.includes(',')) {
    throw new UsageError(`${inputName}: the item ${quoted(item)} has a comma`, `Use ${inputName} once for each item.`);
  }
  return item.trim();
}
