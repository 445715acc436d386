import {
  type Change,
  currentValue,
  type ExtraWrite,
  type FieldKey,
  type OwnedKey,
  type RecordedValue,
} from './change.ts';
import { type KubeObject, type ObjectRef, type StringMap, valueOfKey } from './object.ts';
import type { ServerChange } from './server-changes.ts';

export const results = ['matched', 'planned', 'changed', 'unchanged', 'skipped', 'failed'] as const;
export type Result = (typeof results)[number];

/** What is to happen to an object. */
export interface Decision {
  result: Result;
  changes: Change[];
  /** Planned changes that the object has already, and that are therefore not among `changes`. */
  alreadyMade?: Change[];
  /** Keys that must still be as they are: where a rename's value already stood at its destination. */
  requires?: (FieldKey & { value: string })[];
  /** The claims to restore once the object has its values. */
  handsBack?: OwnedKey[];
  /** For an undo: the reverse of what the server changed by itself during the run. */
  restores?: ServerChange[];
  /** For an undo: what carries out `restores`, and removes the maps that the run created and would leave empty. */
  extraWrites?: ExtraWrite[];
  reason?: string;
}

/** What one of the rules that selected an object did to it. */
export interface RuleResult extends RuleInputs {
  /** The rule's position among those of the run. */
  rule: number;
  name?: string;
  changes: Change[];
  /** Whether the rule has no edit, so that the object is a finding. */
  isFinding?: boolean;
}

/** What a rule went by for one object, besides its selection. */
export interface RuleInputs {
  /** The line of the table's row that fitted. */
  row?: number;
  /** What that row and those above it read. While these hold, it is still the first to fit. */
  pins?: RecordedValue[];
  /** The keys that its Namespace has no value to hand down for. */
  uninherited?: string[];
  reads?: TemplateValue[];
}

/** A part of a template, and the value that it found. */
export interface TemplateValue {
  path: string;
  value: string;
}

/** The decision of all the rules together. */
export interface Evaluation extends Decision {
  /** The annotations that were asked about, as found and safe to print. */
  annotations: StringMap;
  shown?: ShownValues;
  steps: RuleResult[];
}

/** The values for `--show` or `--count-by`, by key or by path as typed, and safe to print. */
export type ShownValues = Record<string, unknown>;

/** What is said of one object, in a preview or after the write. */
export interface Outcome extends Evaluation {
  ref: ObjectRef;
  /** The claims that the changes take away. */
  takes?: OwnedKey[];
  /** The uid of the owner that controls it. */
  controlledBy?: string;
  /** What the patch changed below `spec` besides `changes`. */
  serverChanges?: ServerChange[];
  /** For a failure that may have changed the object all the same, or is known to have changed a part. */
  effect?: 'unknown' | 'partial';
  /** Whether `--limit` left it for a later step. People get only a count of these, which would bury the canary. */
  isDeferred?: boolean;
  /** Kept only for the outputs that print them. */
  object?: KubeObject;
  row?: ServerRow;
}

/** An object in the columns that the server gives its kind. */
export interface ServerRow {
  columns: string[];
  cells: unknown[];
}

export const unchanged: Decision = { result: 'unchanged', changes: [] };
export const noLongerMatches = skipped('it no longer matches');

export function skipped(reason: string): Decision {
  return { result: 'skipped', changes: [], reason };
}

export function gone(isReplaced: boolean): Decision {
  return skipped(isReplaced ? 'it was deleted and created again' : 'it was deleted');
}

export function plannedUnless(problem: string | undefined, changes: Change[]): Decision {
  return problem ? { result: 'failed', changes, reason: problem } : { result: 'planned', changes };
}

/** Leaves out the planned changes that the object has already, so that a record shows only what its patch did. */
export function withoutMadeChanges<Whole extends Decision>(decision: Whole, object: KubeObject): Whole {
  if (decision.result !== 'planned') return decision;
  const made = decision.changes.filter((change) => currentValue(object, change) === change.to);
  if (made.length === 0) return decision;
  const changes = decision.changes.filter((change) => !made.includes(change));
  const alreadyMade = [...(decision.alreadyMade ?? []), ...made];
  return { ...decision, result: changes.length > 0 ? 'planned' : 'unchanged', changes, alreadyMade };
}

export function plannedIn(outcomes: Outcome[]): Outcome[] {
  return outcomes.filter(({ result }) => result === 'planned');
}

/** The values of an annotation that rules came upon, as found or as an earlier rule had left it. */
export function valuesSeenByRules(verdicts: Evaluation[], key: string): Set<string | null> {
  const values = verdicts.flatMap(({ annotations, steps }) => {
    const changes = steps.slice(0, -1).flatMap((step) => step.changes.filter((change) => change.key === key));
    return [valueOfKey(annotations, key), ...changes.map(({ to }) => to)];
  });
  return new Set(values);
}

/** The names of the rules that selected an object. The command line's own rule has none. */
export function ruleNames(steps: RuleResult[]): string[] {
  return steps.flatMap(({ name }) => name ?? []);
}
