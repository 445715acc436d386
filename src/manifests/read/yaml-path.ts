import { isRecord } from '../../model/object.ts';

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

/**
 * An editable copy of a parsed document. It copies each map or list before the first change to it,
 * because YAML aliases are parsed to one shared object, and the other uses must not change.
 */
export class EditableCopy {
  readonly #top: { root: unknown };
  readonly #copies = new Set<unknown>();
  readonly #droppedIndexes = new Map<unknown[], Set<unknown>>();

  constructor(root: unknown) {
    this.#top = { root };
  }

  /** Returns the edited value. Do not make more changes after this call. */
  finish(): unknown {
    for (const [list, dropped] of this.#droppedIndexes)
      list.splice(0, list.length, ...list.filter((_, index) => !dropped.has(index)));
    return this.#top.root;
  }

  /** Removes an item from its list. That happens only in `finish`, so that the other items keep their indexes. */
  removeListItem(path: YamlPath): void {
    const list = this.editableAt(path.slice(0, -1)) as unknown as unknown[];
    this.#droppedIndexes.set(list, (this.#droppedIndexes.get(list) ?? new Set()).add(path.at(-1)));
  }

  /** Returns the map or list at the path, as a copy that the caller may change. */
  editableAt(path: YamlPath): Record<string, unknown> {
    let parent: Record<string, unknown> = this.#top;
    for (const segment of ['root', ...path]) {
      const child = parent[segment];
      if (!this.#copies.has(child)) parent[segment] = isRecord(child) ? { ...child } : [...(child as unknown[])];
      parent = parent[segment] as Record<string, unknown>;
      this.#copies.add(parent);
    }
    return parent;
  }
}
