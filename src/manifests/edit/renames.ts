import { type Change, fieldKeyId } from '../../model/change.ts';
import { fieldPath } from '../../model/field.ts';
import type { Manifest } from '../read/manifest.ts';

/** A key that can be respelled where it stands, in the map at `path`. */
export interface Rename {
  path: string[];
  old: string;
  key: string;
  /** Unless the value can stay as it is written. */
  value?: string;
}

/** A key that is set again after its rename stays, so its new name is an addition. */
export function renamesIn({ object, unquoted }: Manifest, changes: Change[]): Rename[] {
  const removed = new Map(changes.filter(({ to }) => to === null).map((change) => [fieldKeyId(change), change.from]));
  const bare = new Set(unquoted.map(fieldKeyId));
  return changes.flatMap(({ field, key, from, to, renamed, source: old = '' }) => {
    const id = fieldKeyId({ field, key: old });
    if (!renamed || from !== null || to === null || !removed.has(id)) return [];
    const value = removed.get(id) === to && !bare.has(id) ? undefined : to;
    return { path: fieldPath(object.kind, field), old, key, value };
  });
}
