/** The map keys and list indexes that lead to a value in an object or a document. */
export type ValuePath = (string | number)[];

export function pathStartsWith(path: ValuePath, prefix: ValuePath): boolean {
  return prefix.every((segment, depth) => path[depth] === segment);
}

export function valueAtPath(root: unknown, path: ValuePath): unknown {
  return path.reduce(
    (parent: unknown, segment) =>
      typeof parent === 'object' && parent !== null && Object.hasOwn(parent, segment)
        ? (parent as Record<string, unknown>)[segment]
        : undefined,
    root,
  );
}
