import { isRecord } from '../../model/object.ts';

export type YamlPath = (string | number)[];

export function startsWith(path: YamlPath, start: YamlPath): boolean {
  return start.every((step, depth) => path[depth] === step);
}

export function valueAtPath(root: unknown, path: YamlPath): unknown {
  return path.reduce(
    (parent: unknown, step) =>
      typeof parent === 'object' && parent !== null && Object.hasOwn(parent, step)
        ? (parent as Record<string, unknown>)[step]
        : undefined,
    root,
  );
}

/** Changes one place in a value, and none of the places that aliases make the same object. */
export class Revision {
  readonly #top: { root: unknown };
  readonly #own = new Set<unknown>();

  readonly #gaps = new Map<unknown[], Set<unknown>>();

  constructor(root: unknown) {
    this.#top = { root };
  }

  /** The revised value. Nothing can be changed after this. */
  finish(): unknown {
    for (const [list, gaps] of this.#gaps) list.splice(0, list.length, ...list.filter((_, index) => !gaps.has(index)));
    return this.#top.root;
  }

  /** Takes an item out of its list at the end, so that the other paths hold until then. */
  drop(path: YamlPath): void {
    const list = this.open(path.slice(0, -1)) as unknown as unknown[];
    this.#gaps.set(list, (this.#gaps.get(list) ?? new Set()).add(path.at(-1)));
  }

  /** The map or list at the path, which may be modified. */
  open(path: YamlPath): Record<string, unknown> {
    let parent: Record<string, unknown> = this.#top;
    for (const step of ['root', ...path]) {
      const child = parent[step];
      if (!this.#own.has(child)) parent[step] = isRecord(child) ? { ...child } : [...(child as unknown[])];
      parent = parent[step] as Record<string, unknown>;
      this.#own.add(parent);
    }
    return parent;
  }
}
