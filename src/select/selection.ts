import { type Field, hasPodTemplate, readField } from '../model/field.ts';
import { patternMatchesKey } from '../model/keys.ts';
import { enclosingObject, type KubeObject, type StringMap } from '../model/object.ts';
import { holdsSecretData, REDACTED } from '../model/secrets.ts';
import { conditionHolds, type KeyCondition, type Lists, oneOf, parseMatch } from './match.ts';
import { parseLabelSelector } from './selectors.ts';
import { evaluateFilter } from './where/evaluate.ts';
import { annotationKeys, pathStems, readsOnlyMetadata } from './where/inspect.ts';
import { parseWhere } from './where/parse.ts';
import type { Filter } from './where/syntax.ts';

/** A selection as it was typed, and as plans and journals store it. */
export interface SelectionSpec {
  match: string[];
  where: string[];
  labelSelector?: string;
  fieldSelector?: string;
  podTemplate: boolean;
  /** For each `--map`, the old values that it selects. */
  mapped: { key: string; values: string[] }[];
}

export interface Selection {
  spec: SelectionSpec;
  /** Where `--match` and the annotation edits act. */
  field: Field;
  /** Those of `--match`, and then one for each map. */
  conditions: KeyCondition[];
  /** What its `KEY in @FILE` conditions read. */
  lists: Lists;
  filters: Filter[];
  labelConditions: KeyCondition[];
  /** The keys and prefixes that were asked about, in the order typed. */
  asked: string[];
  /** How the paths of `--where` begin. */
  stems: string[][];
  needsWholeObjects: boolean;
  /** Checks all but the field selector. */
  matches: (object: KubeObject) => boolean;
}

/** A selection's text, and what that was parsed to. */
interface Parts extends Pick<Selection, 'spec' | 'conditions' | 'filters' | 'labelConditions'> {
  /** Keys that the edits ask about. */
  alsoAsked?: string[];
}

export function compileSelection(spec: SelectionSpec, lists?: Lists): Selection {
  return assembleSelection({
    spec,
    conditions: spec.match.map((text) => parseMatch(text, '--match', lists)),
    filters: spec.where.map((text) => parseWhere(text)),
    labelConditions: spec.labelSelector === undefined ? [] : parseLabelSelector(spec.labelSelector),
  });
}

export function assembleSelection({
  spec,
  conditions: typed,
  filters,
  labelConditions,
  alsoAsked = [],
}: Parts): Selection {
  const field = spec.podTemplate ? 'template.annotations' : 'annotations';
  const conditions = [...typed, ...spec.mapped.map(({ key, values }) => oneOf(key, values))];
  const asked = [
    ...conditions.map(({ pattern }) => pattern),
    ...filters.flatMap((filter) => annotationKeys(filter, field)),
    ...alsoAsked,
  ];
  return {
    spec,
    field,
    conditions,
    lists: new Map(typed.flatMap(({ list }) => (list ? [[list.file, list.values]] : []))),
    filters,
    labelConditions,
    asked: [...new Set(asked)],
    stems: filters.flatMap(pathStems),
    needsWholeObjects: spec.podTemplate || !filters.every(readsOnlyMetadata),
    matches(object) {
      if (spec.podTemplate && !hasPodTemplate(object)) return false;
      const annotations = readField(object, field);
      if (!conditions.every((condition) => conditionHolds(condition, annotations))) return false;
      const whole = enclosingObject(object);
      return (
        labelConditions.every((condition) => whole && conditionHolds(condition, readField(whole, 'labels'))) &&
        filters.every((filter) => whole && evaluateFilter(filter, whole))
      );
    },
  };
}

export function asksAbout(selection: Selection, key: string): boolean {
  return selection.asked.some((pattern) => patternMatchesKey(pattern, key));
}

export function askedAnnotations(selection: Selection, object: KubeObject): StringMap {
  return Object.fromEntries(
    Object.entries(readField(object, selection.field))
      .filter(([key]) => asksAbout(selection, key))
      .map(([key, value]) => [key, holdsSecretData(object, key) ? REDACTED : value]),
  );
}
