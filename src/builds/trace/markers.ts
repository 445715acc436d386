import type { RelatedFile } from '../../manifests/read/related-files.ts';
import { isRecord, type StringMap } from '../../model/object.ts';
import { shortHash } from '../../util/short-hash.ts';
import type { Layer, SourcePlace } from './layer.ts';
import type { Rewrite } from './rewrite-text.ts';

/**
 * One addition to a source file in the private copy. Where it shows up in a built object, that source feeds the object.
 *
 * A map gets the key `zz-trace-ID`. For each of its keys it also gets a winner marker, whose name depends only on that
 * key and whose value is the ID. The builder merges winner markers as it merges the key, so the winner's ID remains.
 * A document gets the same markers as top-level fields. All of them are valid as labels.
 */
export interface Mark {
  /** Unique in the run. */
  id: string;
  file: RelatedFile;
  layer?: Layer;
  /** The manifest, patch or generator that the mark is in. */
  document?: SourcePlace;
  /** Set if the layer is that of a field below `spec`. */
  specKey?: string;
  /** In a chart's template, the marker is a new line before this line. */
  templateLine?: number;
  rewrite?: Rewrite;
}

const MARKER_PREFIX = 'zz-trace-';
export const SCALAR_SUFFIXES = /zq\d+qz/g;

let lastId = 0;

/** The ID is also added to string values in the sources, to trace them. Lowercase letters and digits are valid in most of those. */
export function newMarkId(): string {
  return `zq${++lastId}qz`;
}

export function markerKey(id: string): string {
  return MARKER_PREFIX + id;
}

export function winnerKey(key: string): string {
  return `zz-winner-${shortHash(key, 16)}`;
}

export function markerEntries(id: string, keys: string[]): StringMap {
  return Object.fromEntries([markerKey(id), ...keys.map(winnerKey)].map((key) => [key, id]));
}

export function markIdsIn(map: unknown): string[] {
  const keys = isRecord(map) ? Object.keys(map) : [];
  return keys.filter((key) => key.startsWith(MARKER_PREFIX)).map((key) => key.slice(MARKER_PREFIX.length));
}

export function addEntries(entries: StringMap): Rewrite['change'] {
  return (map) => ({ ...(isRecord(map) ? map : {}), ...entries });
}

/** Adds operations after a JSON patch, or after one of its operations. They add `entries` to the map at `pointer`. */
export function addOperations(pointer: string, entries: StringMap): Rewrite['change'] {
  const operations = Object.entries(entries).map(([key, value]) => ({ op: 'add', path: `${pointer}/${key}`, value }));
  return (before) => [...[before].flat(), ...operations];
}

export function rewriteAt({ file, source, nestedPath }: SourcePlace, change: Rewrite['change']): Rewrite {
  return { nestedPath: nestedPath.with(0, [file.documents.indexOf(source), ...(nestedPath[0] ?? [])]), change };
}
