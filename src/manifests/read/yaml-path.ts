/** The map keys and list indexes that lead to a value in a document. */
export type YamlPath = (string | number)[];

export function pathStartsWith(path: YamlPath, prefix: YamlPath): boolean {
  return prefix.every((segment, depth) => path[depth] === segment);
}

export function valueAtPath(root: unknown, path: YamlPath): unknown {
  return path.reduce(
    (parent: unknown, segment) =>
      typeof parent === 'object' && parent !== null && Object.hasOwn(parent, segment)
        ? (parent as Record<string, unknown>)[segment]
        : undefined,
    root,
  );
}
