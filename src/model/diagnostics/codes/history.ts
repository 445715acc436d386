import type { FieldKey } from '../../field.ts';
import type { KeyValue } from '../../typed-value.ts';
import type { NoDetails } from '../no-details.ts';

/** Why a journal that the history lists cannot be read. */
export type JournalProblem =
  { why: 'moved'; file: string } | { why: 'broken link'; link: string } | { why: 'damaged'; cause: string };

/** Why an undo cannot restore a field that the server changed. */
export type CannotRestoreCause =
  | { why: 'field drifted'; current: unknown }
  | { why: 'list drifted'; listPath: string }
  | { why: 'number too large' | 'edit is undone already' };

/** Plans, journals and undo: each code, with the details that its message needs. */
export interface HistoryCodes {
  /** `null` is an absent key. If `isSecret` is set, each value that is present is a placeholder. */
  'value-drifted': FieldKey & { current: KeyValue; recorded: KeyValue; isSecret: boolean };
  /** `current` is `null` if the template can no longer read the path. */
  'template-input-drifted': { path: string; current: string | null; recorded: string };
  'same-value-set-again':
    | { by: 'later run'; runId: string }
    | { by: 'someone after an undo'; undoId: string }
    | ({ by: 'field manager'; manager: string } & FieldKey);
  'changed-after-run': NoDetails;
  'not-changed-by-run':
    | ({ why: 'set by another manager'; manager: string } & FieldKey)
    | { why: 'has only a part of the change' | 'skipped' };
  'failed-in-run': NoDetails;
  'cannot-restore-field': { path: string; oldValue: unknown } & CannotRestoreCause;
  'server-changes-not-recorded': NoDetails;
  'change-made-again': NoDetails;
  /** `apiVersion` is set if only that API is down, and not the whole cluster. */
  'stored-object-unreachable': { apiVersion?: string; cause: string };
  'all-objects-missing': { file: string; server: string; madeIn: { context?: string; server: string }[] };
  'not-in-plan-or-journal': { type: string; name?: string; namespace?: string };
  'no-stored-object-selected': { matchesOldValues: boolean };
  'selection-not-checked': { objectCount: number };
  'old-value-not-recorded': { key: string };
  'was-selects-nothing': NoDetails;
  'undoes-only-one-step': { runId: string };
  'step-may-be-missing': { file: string; runId: string };
  'journal-unreadable': JournalProblem;
  'history-unreachable': { location: string; cause: string };
  'journal-part-not-read': { runId: string; recordedIn: string };
  'plan-cluster-not-read': { runId: string; recordedIn: string };
  'run-partly-undone': { runId: string; recordedIn: string };
  'runs-partly-read': { runCount: number; contextNames: string[] };
  'context-not-in-journal': { runId: string; contextName: string };
  /** `cause` is set if the context's objects could not be read. */
  'context-not-matched': { file: string; leftOut: string[]; cause?: string };
  'later-run-unreadable': { cause: string };
  'journal-cut-off': { file: string; foundCount: number; expectedCount: number };
  'journal-write-failed': { cause: string };
  'run-not-in-history': { cause: string; hasJournal: boolean };
  'history-not-writable': { cause: string };
  /** The text comes from the plan file. Plans of older releases have no `originalCode`. */
  'saved-warning': { message: string; hints: string[]; originalCode?: string };
}
