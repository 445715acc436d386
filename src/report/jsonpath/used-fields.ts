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

/** Copies a value without the fields that the template cannot read. Lists keep their length, and values their type. */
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

/** Marks the fields along a path as used, and returns the nodes at which the path can end. */
function markPath(path: JsonPathStep[], from: UsedFields[]): UsedFields[] {
  return path.reduce((nodes, step) => markStep(step, nodes), from);
}

function markStep(step: JsonPathStep, nodes: UsedFields[]): UsedFields[] {
  switch (step.type) {
    case 'literal':
      return [];
    case 'field':
      return nodes.map((node) => useField(node, step.name));
    case 'slice':
      return nodes;
    case 'union':
      return [...new Set(step.paths.flatMap((path) => markPath(path, nodes)))];
    case 'filter':
      markWhole(markPath(step.left, nodes));
      if (step.comparison) markWhole(markPath(step.comparison.right, nodes));
      return nodes;
    case 'children':
    case 'descendants':
      markWhole(nodes);
      return [];
  }
}

function markWhole(nodes: UsedFields[]): void {
  for (const node of nodes) node.isWhole = true;
}
