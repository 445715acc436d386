import { isPrefixPattern } from '../../model/keys.ts';

/** A place where a text spells a key. */
export interface Mention {
  key: string;
  start: number;
  end: number;
}

/** A JSON pointer writes `~1` for a slash, and Helm's `--set` and JSONPath put a backslash before a dot. */
const DOT = String.raw`\\{0,4}\.`;
const SLASH = String.raw`(?:\\?/|~1)`;
const MORE = String.raw`(?:[\w-]|(?:${DOT}|${SLASH})(?=\w))`;
const BEGINS = String.raw`(?:(?<![\w./&*~-])|(?<=nnotations[./])|(?<=\\[nt]))`;

/** Finds whole keys in a text, however they are escaped. */
export class KeyFinder {
  readonly #stems: string[];
  readonly #spelling: RegExp;

  constructor(patterns: string[]) {
    const distinct = [...new Set(patterns)];
    const longest = (words: string[]) => words.reduce((a, b) => (b.length > a.length ? b : a));
    this.#stems = [...new Set(distinct.map((pattern) => longest(pattern.split(/[./*]/))))];
    const spellings = distinct.map((pattern) => {
      const literal = pattern.replace('*', '').replace(/[./]/g, (sign) => (sign === '.' ? DOT : SLASH));
      return isPrefixPattern(pattern) ? `${literal}${MORE}{0,320}` : literal;
    });
    this.#spelling = new RegExp(`${BEGINS}(?:${spellings.join('|')})(?!${MORE})`, 'g');
  }

  /** Quick, and never wrong when it says no. */
  mayBeIn(text: string): boolean {
    return this.#stems.some((stem) => text.includes(stem));
  }

  mentionsIn(text: string): Mention[] {
    if (!this.mayBeIn(text)) return [];
    return Array.from(text.matchAll(this.#spelling), ({ 0: found, index }) => ({
      key: found.replaceAll('\\', '').replaceAll('~1', '/'),
      start: index,
      end: index + found.length,
    }));
  }
}

const MARK = /\uE000(\d+)\uE001/g;

/** Numbers each mention in the text itself, so that it can be told after parsing, with no syntax tree. */
export function marked(text: string, mentions: Mention[]): string {
  const parts = mentions.map(({ end }, index) => `${text.slice(mentions[index - 1]?.end, end)}\uE000${index}\uE001`);
  return parts.join('') + text.slice(mentions.at(-1)?.end);
}

export function unmarked(text: string): string {
  return text.includes('\uE000') ? text.replace(MARK, '') : text;
}

/** The number of each mention in a marked string, and where it ends once the string is unmarked. */
export function marksIn(text: string): { number: number; end: number }[] {
  if (!text.includes('\uE000')) return [];
  let removed = 0;
  return Array.from(text.matchAll(MARK), ({ 0: mark, 1: number, index }) => {
    removed += mark.length;
    return { number: Number(number), end: index + mark.length - removed };
  });
}
