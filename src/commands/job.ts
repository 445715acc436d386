import type { Options } from '../cli/options.ts';
import type { Notice } from '../errors.ts';
import type { Outcome } from '../model/change.ts';
import type { Layout, Printer } from '../output/printer.ts';
import type { Terminal } from '../output/terminal.ts';

export interface Context {
  options: Options;
  terminal: Terminal;
  signal: AbortSignal;
}

/** What a search found: every match, in order, before anything is written. */
export interface Survey {
  matches: Outcome[];
  /** What could not be searched. */
  problems: Notice[];
  /** What was searched, as in `20 objects (services in namespace shop)`. */
  searched: string;
  layout: Layout;
}

/** A survey of a cluster or of manifests, and the ways to act on it. */
export interface Job extends Survey {
  /** Where the changes would go, for the question before they do. */
  destination: string;
  /** The outcomes of a dry run. */
  preview: () => Iterable<Outcome> | AsyncIterable<Outcome>;
  /** Makes the changes. */
  write: () => Iterable<Outcome> | AsyncIterable<Outcome>;
  /** Takes the place of the usual report of a write. */
  printer?: Printer;
  /** Completes the run's records, and returns what to say last. */
  finish: (outcomes: Outcome[]) => Promise<string[]>;
}

export function plannedIn(outcomes: Outcome[]): Outcome[] {
  return outcomes.filter(({ result }) => result === 'planned');
}
