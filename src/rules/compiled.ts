import type { Edit } from '../edit/edit.ts';
import type { Change } from '../model/change.ts';
import type { RuleInputs } from '../model/decision.ts';
import type { KubeObject, ObjectRef } from '../model/object.ts';
import type { KeyCondition } from '../select/match.ts';
import type { Selection } from '../select/selection.ts';
import type { Notice } from '../util/errors.ts';
import type { FileLocation } from './rule.ts';
import type { MapKind } from './table/origin.ts';

/** A rule, checked and ready to be asked about objects. */
export interface CompiledRule {
  name?: string;
  location?: FileLocation;
  ruleScope: RuleScope;
  selection: Selection;
  edits: Edit[];
  /** Whether it only finds objects. An edit may come to no `edits` for one object, and is still none. */
  isQuery: boolean;
  overwrite?: boolean;
  matchLimits: MatchLimits;
  table?: Table;
  /** For a rule that was made for one object: what it was made from. */
  inputs?: RuleInputs;
  /** For a row with `was` cells: its edits, each from the value that the object must still have. */
  expectedChanges?: Change[];
  /** For a row that names its file and map, and so needs no condition to select them. */
  namesMap?: boolean;
  warnings: Notice[];
}

/** Where a rule looks, within where the command does. Only a source can tell what that comes to. */
export interface RuleScope {
  /** An object must have one of the types of each list. With no list, the command's own types. */
  types: TypeInRule[][];
  allKinds: boolean;
  namespaces?: string[];
  context?: string;
  ignoreNotFound: boolean;
  /** Whether the rule reads more of an object than its metadata. */
  whole: boolean;
}

export interface TypeInRule {
  type: string;
  location?: FileLocation;
}

export interface MatchLimits {
  min?: number;
  max?: number;
}

/** A rule with a table stands for one rule for each row. */
export interface Table {
  file: string;
  /** The line of each row. */
  lines: number[];
  /** Where its rows look, in place of the rule's own reach. */
  ruleScopes: RuleScope[];
  /** One for each edit column. */
  edits: Edit[];
  /** For each `match` column, the values that its rows ask for. */
  sought: KeyCondition[];
  sheet?: Sheet;
  /** The line of the first row that fits. */
  lineFor: (object: KubeObject, ref: ObjectRef, isInRuleScope: (ruleScope: RuleScope) => boolean) => number | undefined;
  /** The rule of the first row that fits. */
  ruleFor: (
    object: KubeObject,
    ref: ObjectRef,
    isInRuleScope: (ruleScope: RuleScope) => boolean,
  ) => CompiledRule | undefined;
}

/** Where the rows came from, for a table with the columns of `-o sheet`. */
export interface Sheet {
  /** With a `context` column, the contexts of the rows. `undefined` stands for `*`. */
  contexts?: (string | undefined)[];
  /** With an `in file` column, the files of the rows. */
  files?: string[];
  mapKind?: MapKind;
  /** The rows that edit one named object or map. */
  editedRows: EditedRow[];
}

export interface EditedRow {
  line: number;
  context?: string;
  types?: string[];
  namespace?: string | null;
  name?: string;
  file?: string;
  map?: string;
}

export function scopesOfRules(rules: CompiledRule[]): RuleScope[] {
  return rules.flatMap(({ table, ruleScope }) => table?.ruleScopes ?? ruleScope);
}

/** The conditions by which a rule selects a key for being there. */
export function requiredKeyConditions({ selection, table }: CompiledRule): KeyCondition[] {
  return [...selection.conditions.filter(({ negated }) => !negated), ...(table?.sought ?? [])];
}
