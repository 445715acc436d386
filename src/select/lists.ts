import { readText } from '../io/read-text.ts';
import { UsageError } from '../util/errors.ts';
import { type KeyCondition, type Lists, listFileOf, parseMatch } from './match.ts';

const MAX_LIST_MEBIBYTES = 8;

/** Reads the files of `KEY in @FILE`, each once however many rules name it. */
export class ListReader {
  readonly #lists = new Map<string, ReadonlySet<string>>();

  /** In the text that comes back, the path is from the working folder, so it means one file in every rule. */
  async parseMatch(
    typed: string,
    name: string,
    pathOf: (file: string) => string,
  ): Promise<KeyCondition & { text: string }> {
    const typedFile = listFileOf(typed);
    if (typedFile === undefined) return { ...parseMatch(typed, name), text: typed };
    if (typedFile === '' || typedFile === '-') {
      throw new UsageError(`${name} needs a file's name after @`, "Use 'KEY in @FILE'. Is a shell variable unset?");
    }
    const file = pathOf(typedFile);
    if (!this.#lists.has(file)) {
      const { parseListFile } = await import('./list-file.ts');
      this.#lists.set(file, parseListFile(await readText(file, MAX_LIST_MEBIBYTES), file));
    }
    const text = typed.slice(0, typed.indexOf('@') + 1) + file;
    return { ...parseMatch(text, name, this.#lists), text };
  }
}

/** Lists as a plan or a journal keeps them. */
export type StoredLists = Record<string, string[]>;

export function storedLists(all: Lists[]): StoredLists | undefined {
  const lists = [...new Map(all.flatMap((some) => [...some]))];
  return lists.length > 0 ? Object.fromEntries(lists.map(([file, values]) => [file, [...values]])) : undefined;
}

export function restoredLists(stored: StoredLists = {}): Lists {
  return new Map(Object.entries(stored).map(([file, values]) => [file, new Set(values)]));
}
