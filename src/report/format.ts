import type { outputFormats } from '../flags.ts';
import { needsWholeObjects, type ShownItem } from '../select/shown.ts';

/** A query and a preview are the same path as a write, stopped early. */
export type Mode = 'query' | 'preview' | 'write';

/** How results are to be printed. */
export interface Format {
  output?: (typeof outputFormats)[number];
  /** Turns the List of `-o json` into the text of `-o jsonpath`. */
  template?: (json: string) => string;
  shown: ShownItem[];
  /** Whether the matches are counted by what is shown, and not listed. */
  counts: boolean;
  headers: boolean;
  /** Whether the command line names its contexts. */
  contexts: boolean;
  /** What a printed command needs, to write as this run did. */
  followUpFlags: string[];
  narrowingFlags: string[];
}

/** What tells the objects of a run apart, and so has to be shown. */
export interface Layout {
  contexts?: boolean;
  namespaces: boolean;
  kinds: boolean;
  /** The keys and prefixes that were asked about. */
  asked: string[];
  /** Whether a preview's form shows what has happened. */
  isPast?: boolean;
}

export function printsObjects({ output }: Format): boolean {
  return output === 'json' || output === 'yaml' || output === 'jsonpath';
}

/** What a format needs of each live object. */
export async function viewFor(format: Format, readsValues: boolean) {
  const whole = printsObjects(format) || needsWholeObjects(format.shown);
  return {
    whole,
    table: format.output === 'wide',
    parse: whole || readsValues ? (await import('./objects.ts')).parseExactly : undefined,
  };
}
