import type { outputFormats } from '../flags.ts';
import type { Outcome } from '../model/decision.ts';
import type { KubeObject } from '../model/object.ts';
import { needsWholeObjects, type ShownItem } from '../select/shown.ts';

/** A query and a preview are the same path as a write, stopped early. */
export type RunMode = 'query' | 'preview' | 'write';

/** The template of `-o jsonpath`. */
export interface ListTemplate {
  /** Whether a list of metadata has all that the template can read. */
  readsOnlyMetadata: boolean;
  /** A copy of an object without the fields that the template cannot read. */
  trim: (object: KubeObject) => KubeObject;
  /** Turns the List of `-o json` into text. */
  print: (list: object) => string;
}

/** How results are to be printed. */
export interface OutputOptions {
  output?: (typeof outputFormats)[number];
  template?: ListTemplate;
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
export interface ResultLayout {
  contexts?: boolean;
  namespaces: boolean;
  kinds: boolean;
  /** The keys and prefixes that were asked about. */
  asked: string[];
  /** Whether a preview's form shows what has happened. */
  isPast?: boolean;
}

export function printsObjects({ output }: OutputOptions): boolean {
  return output === 'json' || output === 'yaml' || output === 'jsonpath';
}

/** Saves memory, since every outcome is kept until the end. An object that is still to be edited stays complete. */
export function withOnlyPrintedFields(outcome: Outcome, { template }: OutputOptions): Outcome {
  const { object, changes } = outcome;
  return template && object && changes.length === 0 ? { ...outcome, object: template.trim(object) } : outcome;
}

/** What a format needs of each live object. */
export async function viewFor(format: OutputOptions, readsValues: boolean) {
  const whole = (printsObjects(format) && !format.template?.readsOnlyMetadata) || needsWholeObjects(format.shown);
  return {
    whole,
    table: format.output === 'wide',
    parse: whole || readsValues ? (await import('./printers/objects.ts')).parseExactly : undefined,
  };
}
