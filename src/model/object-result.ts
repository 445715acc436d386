import type { Change } from './change.ts';
import type { Evaluation, Result, RuleResult } from './decision.ts';
import type { Reason } from './diagnostics/diagnostic.ts';
import type { Field } from './field.ts';
import type { KubeObject, ObjectRef, StringMap } from './object.ts';
import type { ServerChange } from './server-changes.ts';

/** What the report says about one object, in a query, in a preview or after a write. */
export interface ObjectResult {
  ref: ObjectRef;
  result: Result;
  changes: Change[];
  /** Why it failed or was skipped, or why it is not healthy after its change. */
  reason?: Reason;
  ruleResults: RuleResult[];
  /** What the patch changes below `spec` besides `changes`. */
  indirectSpecChanges?: IndirectSpecChange[];
  display: DisplayValues;
}

export interface IndirectSpecChange extends ServerChange {
  /** Who makes the change: true if an undo puts back the old value, and false if the server changes the field by itself. */
  isRestored: boolean;
}

/** The parts of an object that the output prints. Nothing else is kept of it, to save memory. */
export interface DisplayValues {
  selectedAnnotations: StringMap;
  selectedDeletions?: string[];
  shown?: ShownValues;
  /** For a whole object that nested rules selected: `shown` for each of its maps. */
  shownByMap?: Map<Field, ShownValues>;
  /** For `-o json`, `yaml` and `jsonpath`. */
  object?: KubeObject;
  /** For `-o wide`. */
  row?: ServerRow;
}

/** The values for `--show` or `--count-by`, by key or by path as typed. Secret data is redacted. */
export type ShownValues = Record<string, unknown>;

/** An object in the table columns that the server defines for its kind. */
export interface ServerRow {
  columns: string[];
  cells: unknown[];
}

/** Picks what the output needs of a matched object. */
export type DisplayValuesPicker = (
  object: KubeObject,
  evaluation: Evaluation,
) => Pick<DisplayValues, 'shown' | 'shownByMap' | 'object'>;

export function previewFromEvaluation(
  ref: ObjectRef,
  evaluation: Evaluation,
  values: Omit<DisplayValues, 'selectedAnnotations'> = {},
): ObjectResult {
  const { result, changes, reason, ruleResults, selectedAnnotations, selectedDeletions, patchDetails } = evaluation;
  const restores = result === 'planned' ? patchDetails?.restores : undefined;
  const indirectSpecChanges = restores?.map((change) => ({ ...change, isRestored: true }));
  return {
    ref,
    result,
    changes,
    reason,
    ruleResults,
    indirectSpecChanges,
    display: { selectedAnnotations, selectedDeletions, ...values },
  };
}

export function onlyPlanned(objects: ObjectResult[]): ObjectResult[] {
  return objects.filter(({ result }) => result === 'planned');
}
