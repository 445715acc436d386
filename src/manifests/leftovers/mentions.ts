import { hasWildcard } from '../../model/keys.ts';
import { matchesWildcards } from '../../text/wildcards.ts';

/** One occurrence of a key in a text. The key may or may not be used as an annotation there. */
export interface KeyMention {
  key: string;
  start: number;
  end: number;
}

/** A JSON pointer writes `~1` for a slash, and Helm's `--set` and JSONPath put a backslash before a dot. */
const DOT = String.raw`\\{0,4}\.`;
const SLASH = String.raw`(?:\\?/|~1)`;
/** A dash at the end is not part of the key. It is how `kubectl annotate` removes one. */
const KEY_CHARACTER = String.raw`(?:\w|-(?![\s"';)\x60]|$)|(?:${DOT}|${SLASH})(?=\w))`;
/** This is tested only where a key was found. At the start of the key's own regex, it would make the search much slower. */
const START_OF_KEY = /(?<![\w./&*~-])|(?<=nnotations[./]|\\[nt]|\*\*|:-)/y;
/** A pattern that begins with `*` has no first letters to search for. Its key starts after a path to the annotations. */
const START_OF_ANY_KEY = String.raw`(?=[A-Za-z0-9])(?<!\\)(?:${START_OF_KEY.source})(?![\w./-]{0,320}nnotations[./])`;

/** Finds whole keys in a text, including keys whose dots and slashes are escaped. */
export class KeyFinder {
  /** The longest word of each key. Escaping never changes a word, so a plain substring search finds it. */
  readonly #longestWords: string[];
  /** Finds a key by what comes before the first `*`. With a repetition for each `*`, it could be very slow. */
  readonly #keyRegex: RegExp;
  readonly #patterns: string[];

  constructor(patterns: string[]) {
    const distinct = [...new Set(patterns)];
    this.#patterns = distinct;
    const longestWordOf = (words: string[]) => words.reduce((a, b) => (b.length > a.length ? b : a));
    this.#longestWords = [...new Set(distinct.map((pattern) => longestWordOf(pattern.split(/[./*]/))))];
    const alternatives = distinct.map((pattern) => {
      const literal = pattern.replace(/\*.*/, '').replace(/[./]/g, (sign) => (sign === '.' ? DOT : SLASH));
      return hasWildcard(pattern) ? `${literal || START_OF_ANY_KEY}${KEY_CHARACTER}{0,320}` : literal;
    });
    this.#keyRegex = new RegExp(`(?:${alternatives.join('|')})(?!${KEY_CHARACTER})`, 'g');
  }

  /** A quick test. If it returns false, the text certainly has none of the keys. */
  mayBeIn(text: string): boolean {
    return this.#longestWords.some((word) => text.includes(word));
  }

  mentionsIn(text: string): KeyMention[] {
    if (!this.mayBeIn(text)) return [];
    const mentions: KeyMention[] = [];
    for (let match = this.#keyRegex.exec(text); match; match = this.#keyRegex.exec(text)) {
      const { 0: found, index: start } = match;
      START_OF_KEY.lastIndex = start;
      const key = found.replaceAll('\\', '').replaceAll('~1', '/');
      const isWanted = START_OF_KEY.test(text) && this.#patterns.some((pattern) => matchesWildcards(pattern, key));
      if (isWanted) mentions.push({ key, start, end: start + found.length });
      else this.#keyRegex.lastIndex = start + 1;
    }
    return mentions;
  }
}

/** A marker is the index of a mention, between two characters from Unicode's private use area. */
const MARKER = /\uE000(\d+)\uE001/g;

/** Inserts a marker after each mention, so that the mention can be found in the parsed value without a syntax tree. */
export function withMarkers(text: string, mentions: KeyMention[]): string {
  const parts = mentions.map(({ end }, index) => `${text.slice(mentions[index - 1]?.end, end)}\uE000${index}\uE001`);
  return parts.join('') + text.slice(mentions.at(-1)?.end);
}

export function withoutMarkers(text: string): string {
  return text.includes('\uE000') ? text.replace(MARKER, '') : text;
}

/** For each marker in a string: the index of its mention, and where the mention ends once the markers are removed. */
export function markersIn(text: string): { mentionIndex: number; end: number }[] {
  if (!text.includes('\uE000')) return [];
  let removedLength = 0;
  return Array.from(text.matchAll(MARKER), ({ 0: marker, 1: digits, index }) => {
    removedLength += marker.length;
    return { mentionIndex: Number(digits), end: index + marker.length - removedLength };
  });
}
