import { isRecord } from '../../model/object.ts';
import type { JsonPathAction, JsonPathStep } from './parse.ts';

/** The parts of a value that a template can read. For a list, it describes each item. */
export interface UsedFields {
  /** Whether the template can read everything in the value. */
  isWhole: boolean;
  fields: Map<string, UsedFields>;
}

export function fieldsUsedBy(actions: JsonPathAction[]): UsedFields {
  const root: UsedFields = { isWhole: false, fields: new Map() };
  markActions(actions, [root]);
  return root;
}

/** Marks one field of a map as used, and returns what is used inside it. */
export function useField(parent: UsedFields, name: string): UsedFields {
  const field = parent.fields.get(name) ?? { isWhole: false, fields: new Map() };
  parent.fields.set(name, field);
  return field;
}

/** A copy for which the template prints the same. Lists keep their length, and every value keeps its type. */
export function withOnlyUsedFields(value: unknown, used: UsedFields): unknown {
  if (used.isWhole) return value;
  if (Array.isArray(value)) return value.map((item) => withOnlyUsedFields(item, used));
  if (!isRecord(value)) return value;
  const present = [...used.fields].filter(([name]) => Object.hasOwn(value, name));
  return Object.fromEntries(present.map(([name, inner]) => [name, withOnlyUsedFields(value[name], inner)]));
}

function markActions(actions: JsonPathAction[], current: UsedFields[]): void {
  for (const { path, body } of actions) {
    const found = markPath(path, current);
    if (body) markActions(body, found);
    else markWhole(found);
  }
}

/** Returns the places where the path can end. */
function markPath(path: JsonPathStep[], from: UsedFields[]): UsedFields[] {
  return path.reduce((places, step) => markStep(step, places), from);
}

function markStep(step: JsonPathStep, places: UsedFields[]): UsedFields[] {
  switch (step.type) {
    case 'literal':
      return [];
    case 'field':
      return places.map((place) => useField(place, step.name));
    case 'slice':
      return places;
    case 'union':
      return [...new Set(step.paths.flatMap((path) => markPath(path, places)))];
    case 'filter':
      markWhole(markPath(step.left, places));
      if (step.comparison) markWhole(markPath(step.comparison.right, places));
      return places;
    case 'children':
    case 'descendants':
      markWhole(places);
      return [];
  }
}

function markWhole(places: UsedFields[]): void {
  for (const place of places) place.isWhole = true;
}
