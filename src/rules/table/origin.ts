import { realpathSync } from 'node:fs';
import path from 'node:path';
import type { ObjectRef } from '../../model/object.ts';
import { quoted } from '../../text/wording.ts';
import { UsageError } from '../../util/errors.ts';

/** Which annotations of an object a row of a sheet is about. */
export type MapKind = 'metadata' | 'pod template' | 'nested';

/** From 2 upwards, on a ref whose file has had the same object or map before. A symbol stays out of the records. */
export const OCCURRENCE = Symbol('occurrence');
export type NumberedRef = ObjectRef & { [OCCURRENCE]?: number };

/** The `in map` cell of an object: `metadata`, `pod template` or a nested map's path, with ` #2` for a repetition. */
export function mapName(ref: NumberedRef, podTemplate: boolean): string {
  const name = ref.path ?? (podTemplate ? 'pod template' : 'metadata');
  return ref[OCCURRENCE] ? `${name} #${ref[OCCURRENCE]}` : name;
}

export function mapKindOf(cell: string): MapKind {
  const name = cell.replace(/ #\d+$/, '');
  if (name === 'metadata' || name === 'pod template') return name;
  if (/^[.[]/.test(name)) return 'nested';
  throw new UsageError(
    `${quoted(cell)} does not name an annotation map`,
    'Restore the exported value: "metadata", "pod template" or a path.',
  );
}

/** The same text for every path to one file. */
export function fileIdentity(file: string): string {
  if (file === '-') return file;
  try {
    return realpathSync.native(file);
  } catch {
    return path.resolve(file);
  }
}
