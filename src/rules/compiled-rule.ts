import type { Edit } from '../edit/edit.ts';
import type { Change } from '../model/change.ts';
import type { RuleInputs } from '../model/decision.ts';
import type { Diagnostic } from '../model/diagnostics/diagnostic.ts';
import type { KubeObject, ObjectRef } from '../model/object.ts';
import type { KeyCondition } from '../select/match.ts';
import type { NamespaceSelector } from '../select/namespace-selector.ts';
import type { Selection } from '../select/selection.ts';
import type { FileLocation } from '../util/errors.ts';
import type { AnnotationMapKind } from './table/origin.ts';

/** A rule that has been parsed and checked, and can be applied to objects. */
export interface CompiledRule {
  name?: string;
  location?: FileLocation;
  ruleScope: RuleScope;
  selection: Selection;
  edits: Edit[];
  /** True if the rule only finds objects. An empty `edits` does not imply this: a table row may have only empty cells. */
  isQuery: boolean;
  overwrite?: boolean;
  /** True if the rule evaluates every annotation map, and not only an object's own. */
  nested?: boolean;
  matchLimits: MatchLimits;
  table?: RuleTable;
  /** In a copy of the rule that was made for one object: the table row and the values that were read to make it. */
  inputs?: RuleInputs;
  /** For a sheet row with `was` cells: the changes of the row. The object must still have each `from` value. */
  expectedChanges?: Change[];
  /** True for a sheet row that names its annotation map, and its file or live object. Such a row needs no condition to select the map. */
  namesAnnotationMap?: boolean;
  warnings: Diagnostic[];
}

/** The types, namespaces and context that a rule is limited to. A source combines this with the command's scope. */
export interface RuleScope {
  /** An object's type must be in every one of these lists. With no list, the command line's types apply. */
  types: TypeInRule[][];
  allKinds: boolean;
  namespaces?: string[];
  /** With a selector, the rule looks in every namespace that matches it, and at no cluster-scoped object. */
  namespaceSelector?: NamespaceSelector;
  context?: string;
  ignoreNotFound: boolean;
  /** True if the rule reads more of an object than its metadata. */
  needsWholeObjects: boolean;
}

/** A resource type as a rule spells it, with the location to report if the type is unknown. */
export interface TypeInRule {
  type: string;
  location?: FileLocation;
}

/** The values of `--min-matches` and `--max-matches`. */
export interface MatchLimits {
  min?: number;
  max?: number;
}

/** The table of a rule. Each row acts as a separate rule, and an object gets the first row that matches it. */
export interface RuleTable {
  file: string;
  /** The line number of each row in the file. */
  lines: number[];
  /** The scopes of the rows. They replace the scope of the rule. */
  ruleScopes: RuleScope[];
  /** One edit for each column that sets an annotation or a label. */
  edits: Edit[];
  /** For each `match` column, a condition that accepts any of the values in that column. */
  matchConditions: KeyCondition[];
  sheet?: SheetInfo;
  /** The line number of the first row that matches the object. */
  matchingRowLine: (
    object: KubeObject,
    ref: ObjectRef,
    isInRuleScope: (ruleScope: RuleScope) => boolean,
  ) => number | undefined;
  /** The first row that matches the object, as a rule. */
  matchingRowRule: (
    object: KubeObject,
    ref: ObjectRef,
    isInRuleScope: (ruleScope: RuleScope) => boolean,
  ) => CompiledRule | undefined;
}

/** For a table that was exported with `-o sheet`: the contexts, files and objects that its rows came from. */
export interface SheetInfo {
  /** The values of the `context` column, if there is one. A cell with `*`, for any context, is `undefined` here. */
  contexts?: (string | undefined)[];
  /** The values of the `in file` column, if there is one. */
  files?: string[];
  /** The values of the `in build` column, if there is one. */
  builds?: string[];
  mapKind?: AnnotationMapKind;
  /** The rows that name one object or annotation map, and have an edited cell. */
  editedRows: EditedRow[];
}

export interface EditedRow {
  line: number;
  context?: string;
  types?: string[];
  namespace?: string | null;
  name?: string;
  file?: string;
  build?: string;
  map?: string;
}

export function scopesOfRules(rules: CompiledRule[]): RuleScope[] {
  return rules.flatMap(({ table, ruleScope }) => table?.ruleScopes ?? ruleScope);
}

/** The conditions of a rule that can be true only if a key is present. */
export function requiredKeyConditions({ selection, table }: CompiledRule): KeyCondition[] {
  return [...selection.conditions.filter(({ negated }) => !negated), ...(table?.matchConditions ?? [])];
}
