import type { Decision, RuleResult, ServerRow } from '../model/decision.ts';
import type { ObjectRef } from '../model/object.ts';
import type { ResourceArgument } from '../model/resource.ts';
import type { Candidate } from '../rules/evaluator.ts';
import type { Notice } from '../util/errors.ts';

/** Where a command looks. */
export interface CommandScope {
  targets: ResourceArgument[];
  allKinds: boolean;
  namespace?: string;
  allNamespaces: boolean;
  ignoreNotFound: boolean;
}

/** Where a run's objects come from. `Home` is what a writer needs to store a change to one. */
export interface Source<WriteTarget> {
  /** Hands over every object, a page or a file at a time. */
  search: (take: (batch: SourceItem<WriteTarget>[]) => Promise<void>) => Promise<SearchSummary>;
}

export type SourceItem<WriteTarget> =
  | (Candidate & { is: 'present'; writeTarget: WriteTarget; row?: ServerRow })
  /** An object that a stored plan lists, and that is gone or cannot be read. */
  | { is: 'absent'; ref: ObjectRef; decision: Decision; steps?: RuleResult[] };

/** What a search did and did not cover. */
export interface SearchSummary {
  /** As in `20 objects (services in namespace shop) in context prod`. */
  searched: string;
  /** What could not be searched. */
  problems: Notice[];
  warnings: Notice[];
  /** Puts the matches in order, each once, and says what tells them apart. */
  arrange: <Match>(matches: Match[], refOf: (match: Match) => ObjectRef) => Arrangement<Match>;
}

export interface Arrangement<Match> {
  matches: Match[];
  variesBy: { contexts?: boolean; namespaces: boolean; kinds: boolean };
  warnings?: Notice[];
}

export function hasDifferentValues(values: unknown[]): boolean {
  return values.some((value) => value !== values[0]);
}
