import type { NoDetails } from '../no-details.ts';

/** Checking a plan and writing it: each code, with the details that its message needs. */
export interface RunCodes {
  'invalid-input': { message: string };
  'run-failed': { message: string };
  'warnings-as-errors': { codes: string[] };
  'stopped-by-warning': NoDetails;
  'ambiguous-names': { across: 'contexts' | 'namespaces' };
  'match-limit': MatchLimitProblem & {
    /** What the search covered. */
    searched: string;
    isEdit: boolean;
    hidesDocuments: boolean;
  };
  'schema-mismatch': { kind: string; path: string } & SchemaProblem;
  'no-longer-matches': NoDetails;
  'object-deleted': { isRecreated: boolean };
  interrupted: NoDetails;
  'beyond-limit': { limit: number };
  /** `cause` is the server's message, or the network error. */
  'request-failed': { cause: string };
  'not-attempted': { cause: string };
  'owner-failed': NoDetails;
  'too-many-conflicts': { conflicts: number };
  'outcome-unknown':
    | { why: 'no answer'; cause: string }
    | { why: 'deleted since' | 'changed since' | 'edited in another context' | 'not in the journal' };
  'not-stored-as-sent': { key: string };
  'hand-back-failed': { cause: string };
  'edited-in-other-context': { context: string };
  /** Without a `cause`, the object kept changing while it was compared. */
  'perhaps-edited-in-other-context': { context: string; cause?: string };
  'server-changed-field': { path: string };
}

export type MatchLimitProblem =
  { problem: 'search incomplete' } | { problem: 'too few' | 'too many'; matches: number; limit: number; rule?: string };

export type SchemaProblem =
  | { problem: 'no such field'; closestField?: string }
  | { problem: 'not a map' | 'not a string'; type: string }
  | { problem: 'wrong type'; type: string; value: string }
  | { problem: 'digits not allowed' | 'required' };
