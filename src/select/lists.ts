import { readText } from '../io/read-text.ts';
import { UsageError } from '../util/errors.ts';
import { type KeyCondition, type ListFileValues, listFileOfCondition, parseMatch } from './match.ts';

const MAX_LIST_MEBIBYTES = 8;

/** Reads the files of `KEY in @FILE` conditions. Each file is read only once, even if several rules name it. */
export class ListFileReader {
  readonly #lists = new Map<string, ReadonlySet<string>>();

  /**
   * Parses a `--match` condition, and reads its list file if it has one. In the returned `text`, the path is relative to
   * the working folder and not to a rules file, so that the same path means the same file in every rule.
   */
  async parseMatch(
    typed: string,
    flagName: string,
    pathOf: (file: string) => string,
  ): Promise<KeyCondition & { text: string }> {
    const typedFile = listFileOfCondition(typed, flagName);
    if (typedFile === undefined) return { ...parseMatch(typed, flagName), text: typed };
    if (typedFile === '' || typedFile === '-') {
      throw new UsageError(`${flagName} needs a file's name after @`, {
        commandLine: "Use 'KEY in @FILE'. Is a shell variable unset?",
        rulesFile: "Use 'KEY in @FILE'.",
      });
    }
    const file = pathOf(typedFile);
    if (!this.#lists.has(file)) {
      const { parseValueListFile } = await import('./list-file.ts');
      this.#lists.set(file, parseValueListFile(await readText(file, MAX_LIST_MEBIBYTES), file));
    }
    const text = typed.slice(0, typed.lastIndexOf(typedFile)).trimEnd() + file;
    return { ...parseMatch(text, flagName, this.#lists), text };
  }
}

/** The values of each list file, by path, in the form that a plan or a journal stores. */
export type StoredLists = Record<string, string[]>;

export function toStoredLists(listsOfRules: ListFileValues[]): StoredLists | undefined {
  const lists = [...new Map(listsOfRules.flatMap((listsOfRule) => [...listsOfRule]))];
  return lists.length > 0 ? Object.fromEntries(lists.map(([file, values]) => [file, [...values]])) : undefined;
}

export function fromStoredLists(stored: StoredLists = {}): ListFileValues {
  return new Map(Object.entries(stored).map(([file, values]) => [file, new Set(values)]));
}
