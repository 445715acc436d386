import type { NewScalar } from './scalars.ts';
import type { YamlMapEntry } from './syntax-nodes.ts';
import type { TextEdit } from './text-edits.ts';

/** An entry to add to a map. Its value is a string, or the entries of a new inner map. */
export type NewMapEntry = [key: string, value: NewScalar | NewMapEntry[]];

/** Adds and removes the entries of one YAML map. Block style (indented) and flow style (in braces) each have an editor. */
export interface YamlMapEditor {
  removeAndAdd: (removed: Set<YamlMapEntry>, added: NewMapEntry[]) => TextEdit[];
  /** Replaces an entry's `null` or `{}` with a map that has the new entries. */
  fillEmptyEntry: (entry: YamlMapEntry, added: NewMapEntry[]) => TextEdit[];
}
