import { describeValuePath } from '../../model/annotation-maps/path.ts';
import type { ValuePath } from '../../model/value-path.ts';

/**
 * The path to a value that may be inside a string that contains YAML, such as an inline kustomize patch.
 * Each path except the last leads to such a string. The next path starts with the index of a document in that string.
 */
export type NestedPath = ValuePath[];

/** Formats a nested path for the user, for example as `.patches[0].patch.metadata.annotations`. */
export function describeNestedPath(paths: NestedPath): string {
  return describeValuePath(paths.flatMap((path, depth) => (depth === 0 ? path : path.slice(1))));
}
