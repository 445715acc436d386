import { realpathSync } from 'node:fs';
import path from 'node:path';
import { type ObjectRef, typeName } from '../../model/object.ts';
import { quoted } from '../../text/wording.ts';
import { UsageError } from '../../util/errors.ts';

/** The kind of annotation map that a row of an exported sheet edits. */
export type AnnotationMapKind = 'metadata' | 'pod template' | 'nested';

/**
 * If a file or a build has the same object or map more than once, this property numbers the repeats, from 2 upwards. It is a symbol
 * so that it is not written to JSON output, plans or journals.
 */
export const OCCURRENCE_IN_FILE = Symbol('occurrence');
export type RefWithOccurrence = ObjectRef & { [OCCURRENCE_IN_FILE]?: number };

/** Numbers `ref` if it is a repeat, and returns it. `occurrences` counts the objects and maps of one file or build. */
export function numberRepeat(ref: RefWithOccurrence, occurrences: Map<string, number>): RefWithOccurrence {
  const id = `${typeName(ref)} ${ref.namespace} ${ref.name} ${ref.path}`;
  const occurrence = (occurrences.get(id) ?? 0) + 1;
  occurrences.set(id, occurrence);
  if (occurrence > 1) ref[OCCURRENCE_IN_FILE] = occurrence;
  return ref;
}

/** The `in map` cell of an object: `metadata`, `pod template` or the path of a nested map. A repeat ends in ` #2`. */
export function annotationMapName(ref: RefWithOccurrence, isForPodTemplate: boolean): string {
  const name = ref.path ?? (isForPodTemplate ? 'pod template' : 'metadata');
  return ref[OCCURRENCE_IN_FILE] ? `${name} #${ref[OCCURRENCE_IN_FILE]}` : name;
}

export function parseMapKind(cell: string): AnnotationMapKind {
  const name = cell.replace(/ #\d+$/, '');
  if (name === 'metadata' || name === 'pod template') return name;
  if (/^[.[]/.test(name)) return 'nested';
  throw new UsageError(
    `${quoted(cell)} in the "in map" column does not name an annotation map`,
    'Restore the exported value: "metadata", "pod template" or a path.',
  );
}

/** Returns the same text for all the paths that lead to one file, including paths through symbolic links. */
export function canonicalFilePath(file: string): string {
  if (file === '-') return file;
  try {
    return realpathSync.native(file);
  } catch {
    return path.resolve(file);
  }
}
