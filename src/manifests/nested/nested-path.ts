import type { YamlPath } from '../read/yaml-path.ts';

/**
 * The path to a value that may be inside a string that contains YAML, such as an inline kustomize patch.
 * Each path except the last leads to such a string. The next path starts with the index of a document in that string.
 */
export type NestedPath = YamlPath[];

/** Formats a nested path for the user, for example as `.patches[0].patch.metadata.annotations`. */
export function describeNestedPath(paths: NestedPath): string {
  const segments = paths.flatMap((path, depth) => (depth === 0 ? path : path.slice(1)));
  return segments
    .map((segment) =>
      typeof segment === 'string' && /^[\w-]+$/.test(segment) ? `.${segment}` : `[${JSON.stringify(segment)}]`,
    )
    .join('');
}
