import { type Field, hasPodTemplate, readField } from '../model/field.ts';
import { covers } from '../model/keys.ts';
import type { KubeObject, Strings } from '../model/object.ts';
import { holdsSecretData, REDACTED } from '../model/secrets.ts';
import { type Condition, holds, oneOf, parseMatch } from './match.ts';
import { checkFieldSelector, parseLabelSelector } from './selectors.ts';
import { evaluate } from './where/evaluate.ts';
import { annotationKeys, pathStems, readsOnlyMetadata } from './where/inspect.ts';
import { parseWhere } from './where/parse.ts';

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
  conditions: Condition[];
  labelConditions: Condition[];
  /** The keys and prefixes that were asked about, in the order typed. */
  asked: string[];
  /** How the paths of `--where` begin. */
  stems: string[][];
  needsWholeObjects: boolean;
  /** Checks all but the label and field selectors. */
  matches: (object: KubeObject) => boolean;
}

export function compileSelection(spec: SelectionSpec, alsoAsked: string[] = []): Selection {
  const field = spec.podTemplate ? 'template.annotations' : 'annotations';
  const conditions = spec.match.map(parseMatch);
  const required = [...conditions, ...spec.mapped.map(({ key, values }) => oneOf(key, values))];
  const filters = spec.where.map(parseWhere);
  if (spec.fieldSelector !== undefined) checkFieldSelector(spec.fieldSelector);

  const asked = [
    ...required.map(({ pattern }) => pattern),
    ...filters.flatMap((filter) => annotationKeys(filter, field)),
    ...alsoAsked,
  ];
  return {
    spec,
    field,
    conditions,
    labelConditions: spec.labelSelector === undefined ? [] : parseLabelSelector(spec.labelSelector),
    asked: [...new Set(asked)],
    stems: filters.flatMap(pathStems),
    needsWholeObjects: spec.podTemplate || !filters.every(readsOnlyMetadata),
    matches(object) {
      if (spec.podTemplate && !hasPodTemplate(object)) return false;
      const annotations = readField(object, field);
      return (
        required.every((condition) => holds(condition, annotations)) &&
        filters.every((filter) => evaluate(filter, object))
      );
    },
  };
}

export function asksAbout(selection: Selection, key: string): boolean {
  return selection.asked.some((pattern) => covers(pattern, key));
}

export function askedAnnotations(selection: Selection, object: KubeObject, extraKey?: string): Strings {
  return Object.fromEntries(
    Object.entries(readField(object, selection.field))
      .filter(([key]) => key === extraKey || asksAbout(selection, key))
      .map(([key, value]) => [key, holdsSecretData(object, key) ? REDACTED : value]),
  );
}
