import type { ParsedFile } from '../manifests/read/reader.ts';
import type { Evaluation } from '../model/decision.ts';
import type { Diagnostic } from '../model/diagnostics/diagnostic.ts';
import type { ObjectRef } from '../model/object.ts';
import type { ServerRow } from '../model/object-result.ts';
import type { ResourceArgument } from '../model/resource.ts';
import type { Candidate } from '../rules/evaluator.ts';

/** Where the command line says to look. A rule can only narrow it. */
export interface CommandScope {
  targets: ResourceArgument[];
  allKinds: boolean;
  namespace?: string;
  allNamespaces: boolean;
  ignoreNotFound: boolean;
}

/** The namespace to which `-n` limits a search of files or builds. */
export function namespaceOfCommand({ namespace, allNamespaces }: CommandScope): string | undefined {
  return allNamespaces ? undefined : namespace;
}

/** Where the objects of a run come from. `WriteTarget` is what a writer needs to store a change to one of them. */
export interface Source<WriteTarget> {
  /**
   * Passes every object to `onPage`, one list page or one file at a time.
   * A source of manifests also passes the file, and it has a page for each file, even for one with no object.
   */
  search: (onPage: (page: SourceItem<WriteTarget>[], file?: ParsedFile) => Promise<void>) => Promise<SearchSummary>;
  /** For manifests: adds a line to the objects of a diagnostic that is about the object at `writeTarget`. */
  addLines?: (diagnostic: Diagnostic, writeTarget: WriteTarget) => Diagnostic;
}

export type SourceItem<WriteTarget> =
  | (Candidate & { is: 'present'; writeTarget: WriteTarget; row?: ServerRow })
  /** A plan or a journal lists the object, but it is deleted or cannot be read. */
  | { is: 'absent'; ref: ObjectRef; evaluation: Evaluation };

/** What a search covered, and what it could not cover. */
export interface SearchSummary {
  /** What was searched, in words for the summary, as in `20 objects (services in namespace shop) in context prod`. */
  searched: string;
  /** An error here means that the search was incomplete. */
  diagnostics: Diagnostic[];
  /** Puts the matches into the order of the output, and drops those that were found twice. */
  sortMatches: <Match>(matches: Match[], refOf: (match: Match) => ObjectRef) => SortedMatches<Match>;
  /** Orders any two objects of the search. Only a source whose pages arrive in no fixed order has it. */
  compareObjects?: (a: ObjectRef, b: ObjectRef) => number;
}

export interface SortedMatches<Match> {
  matches: Match[];
  variesBy: VaryingNameParts;
  diagnostics?: Diagnostic[];
}

/** What can differ between the objects of a run. The output shows it, so that each name is clear. */
export interface VaryingNameParts {
  contexts?: boolean;
  namespaces: boolean;
  kinds: boolean;
}

export function hasDifferentValues(values: unknown[]): boolean {
  return values.some((value) => value !== values[0]);
}
