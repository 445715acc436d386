import type { MapInList } from './annotation-maps/list-items.ts';
import {
  type ApplierOwnedKey,
  type Change,
  currentValue,
  type ExtraPatchField,
  type RecordedKeyValue,
} from './change.ts';
import { type Reason, reason } from './diagnostics/diagnostic.ts';
import type { Field, FieldKey } from './field.ts';
import { type KubeObject, type StringMap, valueOfKey } from './object.ts';
import type { ServerChange } from './server-changes.ts';
import { textOfValue } from './typed-value.ts';

export const results = ['matched', 'planned', 'changed', 'unchanged', 'skipped', 'failed'] as const;
export type Result = (typeof results)[number];

/** What should happen to one object. */
export interface Decision {
  result: Result;
  changes: Change[];
  /** Set if the object failed or was skipped. */
  reason?: Reason;
  patchDetails?: PatchDetails;
}

/** What a patch or a journal needs besides the changes. Most edits need none of it. */
export interface PatchDetails {
  /** Planned changes that the object has already. They are not among the changes to make. */
  alreadyMade?: Change[];
  /** Keys that must keep their value. A rename sets this when the new key has the right value already. */
  requires?: (FieldKey & { value: string })[];
  /** Keys to give back to their server-side appliers after the patch. */
  handsBack?: ApplierOwnedKey[];
  /** For an undo: the reverse of what the server changed by itself during the run. */
  restores?: ServerChange[];
  /**
   * For an undo: the writes that carry out `restores`, and that remove the empty maps which the run created.
   * For a nested map in a list: the whole list.
   */
  extraPatchFields?: ExtraPatchField[];
  /** For an undo: a default that the server adds to a value counts as a failure to store it. */
  mustBeExact?: boolean;
  /** How to find the edited maps that are in lists, if their items move. */
  mapsInLists?: MapInList[];
}

/** What one rule did to an object that it selected. */
export interface RuleResult extends RuleInputs {
  /** The rule's position among the rules of the run. */
  rule: number;
  name?: string;
  changes: Change[];
  /** True if the rule has no edit, so that it only reports the object. */
  isFinding?: boolean;
  /** For a nested rule on a whole object, which has one result for each map: the map that it selected. */
  map?: Field;
  /** With `map`: the annotations of that map that the rule's conditions name, before the edit. */
  selectedAnnotations?: StringMap;
  /** In a build: where the key that the rule changes or selects by is written. */
  location?: { file: string; line: number };
  /** With `map`: why the rule failed on that map. */
  reason?: Reason;
}

/** What a rule read for one object, besides what its selection reads. */
export interface RuleInputs {
  /** The line of the table row that matched. */
  row?: number;
  /** The keys that this row and the rows above it read. If they keep their values, this row is still the first match. */
  pins?: RecordedKeyValue[];
  /** The keys of `--inherit` that the object's Namespace does not have. */
  uninherited?: string[];
  reads?: PlaceholderValue[];
}

/** One `{.path}` of a template, and the value that it found. */
export interface PlaceholderValue {
  path: string;
  value: string;
  /** Set if the path of an item template found no value or several. `value` has them with commas between. */
  valueCount?: number;
}

/** The decision of all the rules together. */
export interface Evaluation extends Decision {
  /** One for each rule that selected the object, in order. */
  ruleResults: RuleResult[];
  /** The annotations that the rules' conditions name, with their values before the edit. Secret data is redacted. */
  selectedAnnotations: StringMap;
  /** The keys that the conditions of nested rules name, and that a patch or Helm values delete. */
  selectedDeletions?: string[];
}

export const unchanged: Decision = { result: 'unchanged', changes: [] };
export const noLongerMatches = skipped(reason('no-longer-matches', {}));

export function skipped(why: Reason): Decision {
  return { result: 'skipped', changes: [], reason: why };
}

export function failed(why: Reason, changes: Change[] = []): Decision {
  return { result: 'failed', changes, reason: why };
}

/** `isRecreated` means that another object has the same name now. */
export function skippedAsDeleted(isRecreated: boolean): Decision {
  return skipped(reason('object-deleted', { isRecreated }));
}

export function plannedOrFailed(problem: Reason | undefined, changes: Change[]): Decision {
  return problem ? failed(problem, changes) : { result: 'planned', changes };
}

/** Moves the changes that the object has already to `alreadyMade`, so that a record shows only what its patch did. */
export function withoutMadeChanges(evaluation: Evaluation, object: KubeObject): Evaluation {
  if (evaluation.result !== 'planned') return evaluation;
  const made = evaluation.changes.filter((change) => currentValue(object, change) === change.to);
  if (made.length === 0) return evaluation;
  const changes = evaluation.changes.filter((change) => !made.includes(change));
  const alreadyMade = [...(evaluation.patchDetails?.alreadyMade ?? []), ...made];
  const result = changes.length > 0 ? 'planned' : 'unchanged';
  return { ...evaluation, result, changes, patchDetails: { ...evaluation.patchDetails, alreadyMade } };
}

/** The values of one annotation that any rule saw: the objects' own values, and those that an earlier rule wrote. */
export function valuesSeenByRules(
  objects: Pick<Evaluation, 'selectedAnnotations' | 'ruleResults'>[],
  key: string,
): Set<string | null> {
  const values = objects.flatMap(({ selectedAnnotations, ruleResults }) => {
    const changes = ruleResults.slice(0, -1).flatMap(({ changes }) => changes.filter((change) => change.key === key));
    return [valueOfKey(selectedAnnotations, key), ...changes.map(({ to }) => textOfValue(to))];
  });
  return new Set(values);
}

/** The names of the rules that selected an object. The rule that flags make has no name. */
export function ruleNames(ruleResults: RuleResult[]): string[] {
  return ruleResults.flatMap(({ name }) => name ?? []);
}
