import type { StringMap } from '../model/object.ts';
import { conditionHolds } from './match.ts';
import { parseLabelSelector } from './selectors.ts';

/** A label selector for the Namespace that an object is in. */
export interface NamespaceSelector {
  text: string;
  matches: (labels: StringMap) => boolean;
}

export function compileNamespaceSelector(text: string): NamespaceSelector {
  const conditions = parseLabelSelector(text, '--namespace-selector');
  return { text, matches: (labels) => conditions.every((condition) => conditionHolds(condition, labels)) };
}
