import { type Field, hasPodTemplate, readAnnotationsOrLabels } from '../model/field.ts';
import { patternMatchesKey } from '../model/keys.ts';
import { type MemberPath, pathContains } from '../model/member-path.ts';
import { enclosingObject, type KubeObject, type StringMap } from '../model/object.ts';
import { holdsSecretData, REDACTED } from '../model/secrets.ts';
import { conditionHolds, type KeyCondition, type ListFileValues, parseMatch, valueInCondition } from './match.ts';
import { parseLabelSelector } from './selectors.ts';
import { annotationKeysInFilter, filterReadsOnlyMetadata, leadingKeysOfPaths } from './where/analyze-filter.ts';
import { evaluateFilter } from './where/evaluate.ts';
import { parseWhere } from './where/parse.ts';
import type { WhereFilter } from './where/syntax.ts';

/** The text of a selection's flags. Plans and journals store a selection in this form. */
export interface SelectionText {
  match: string[];
  where: string[];
  labelSelector?: string;
  fieldSelector?: string;
  /** `matches` does not check this. It is part of a rule's scope, because only a source can read Namespaces. */
  namespaceSelector?: string;
  podTemplate: boolean;
  /** For each `--map`, the old values that it selects. */
  mapped: { key: string; values: string[] }[];
}

/** The parsed conditions that decide which objects a rule applies to. */
export interface Selection {
  spec: SelectionText;
  /** Which annotations `--match` and the edits use: those of the object, or those of its pod template. */
  field: Field;
  /** The conditions of `--match`, followed by one condition for each `--map`. */
  conditions: KeyCondition[];
  /** The values that were read for the `KEY in @FILE` conditions. */
  lists: ListFileValues;
  filters: WhereFilter[];
  labelConditions: KeyCondition[];
  /** The annotation keys and patterns that the selection names, in the order in which they were typed. */
  selectedKeys: string[];
  /** The first one or two keys of each path in `--where`. They are used to warn about a misspelled path. */
  leadingPathKeys: string[][];
  needsWholeObjects: boolean;
  /** Checks every condition except the field selector, which only the API server can evaluate. */
  matches: (object: KubeObject) => boolean;
}

/** The text of a selection, together with its parsed conditions. */
interface ParsedSelection extends Pick<Selection, 'spec' | 'conditions' | 'filters' | 'labelConditions'> {
  /** More keys that count as named by the selection, such as the key of a `--replace`. */
  extraSelectedKeys?: string[];
}

export function compileSelection(spec: SelectionText, lists?: ListFileValues): Selection {
  return assembleSelection({
    spec,
    conditions: spec.match.map((text) => parseMatch(text, '--match', lists)),
    filters: spec.where.map((text) => parseWhere(text)),
    labelConditions: spec.labelSelector === undefined ? [] : parseLabelSelector(spec.labelSelector),
  });
}

/** Builds a selection from conditions that are already parsed. `compileSelection` starts from their text. */
export function assembleSelection({
  spec,
  conditions: matchConditions,
  filters,
  labelConditions,
  extraSelectedKeys = [],
}: ParsedSelection): Selection {
  const field = spec.podTemplate ? 'template.annotations' : 'annotations';
  const conditions = [...matchConditions, ...spec.mapped.map(({ key, values }) => valueInCondition(key, values))];
  const selectedKeys = [
    ...conditions.map(({ pattern }) => pattern),
    ...filters.flatMap((filter) => annotationKeysInFilter(filter, field)),
    ...extraSelectedKeys,
  ];
  return {
    spec,
    field,
    conditions,
    lists: new Map(matchConditions.flatMap(({ listFile: list }) => (list ? [[list.file, list.values]] : []))),
    filters,
    labelConditions,
    selectedKeys: [...new Set(selectedKeys)],
    leadingPathKeys: filters.flatMap(leadingKeysOfPaths),
    needsWholeObjects: spec.podTemplate || !filters.every(filterReadsOnlyMetadata),
    matches(object) {
      if (spec.podTemplate && !hasPodTemplate(object)) return false;
      const annotations = readAnnotationsOrLabels(object, field);
      if (!conditions.every((condition) => conditionHolds(condition, annotations, object))) return false;
      const wholeObject = enclosingObject(object);
      return (
        labelConditions.every(
          (condition) => wholeObject && conditionHolds(condition, readAnnotationsOrLabels(wholeObject, 'labels')),
        ) && filters.every((filter) => wholeObject && evaluateFilter(filter, wholeObject))
      );
    },
  };
}

export function selectionNamesKey(selection: Selection, key: string): boolean {
  return selection.selectedKeys.some((pattern) => patternMatchesKey(pattern, key));
}

/** Whether the selection names this member of a key's value, or a value around it. An empty path is the whole value. */
export function selectionNamesMember(selection: Selection, key: string, path: MemberPath = []): boolean {
  const conditions = selection.conditions.filter(({ pattern }) => patternMatchesKey(pattern, key));
  return (
    conditions.some(({ member = [] }) => pathContains(member, path)) ||
    selection.filters.some((filter) => annotationKeysInFilter(filter, selection.field).includes(key))
  );
}

/** The object's annotations whose keys the selection names, with Secret data hidden. */
export function selectedAnnotations(selection: Selection, object: KubeObject): StringMap {
  return Object.fromEntries(
    Object.entries(readAnnotationsOrLabels(object, selection.field))
      .filter(([key]) => selectionNamesKey(selection, key))
      .map(([key, value]) => [key, holdsSecretData(object, key, value) ? REDACTED : value]),
  );
}
