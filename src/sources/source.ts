import type { Notice } from '../errors.ts';
import type { ObjectRef } from '../model/object.ts';
import type { Target } from '../model/resource.ts';
import type { Decision, ServerRow, Step } from '../model/verdict.ts';
import type { Subject } from '../rules/judge.ts';

/** Where a command looks. */
export interface Extent {
  targets: Target[];
  allKinds: boolean;
  namespace?: string;
  allNamespaces: boolean;
  ignoreNotFound: boolean;
}

/** Where a run's objects come from. `Home` is what a writer needs to store a change to one. */
export interface Source<Home> {
  /** Hands over every object, a page or a file at a time. */
  search: (take: (batch: Sighting<Home>[]) => Promise<void>) => Promise<Coverage>;
}

export type Sighting<Home> =
  | (Subject & { is: 'present'; home: Home; row?: ServerRow })
  /** An object that a stored plan lists, and that is gone or cannot be read. */
  | { is: 'absent'; ref: ObjectRef; decision: Decision; steps?: Step[] };

/** What a search did and did not cover. */
export interface Coverage {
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
  spans: { contexts?: boolean; namespaces: boolean; kinds: boolean };
  warnings?: Notice[];
}

export function areSeveral(values: unknown[]): boolean {
  return values.some((value) => value !== values[0]);
}
