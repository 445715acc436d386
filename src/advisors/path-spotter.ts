import { getPath, type KubeObject } from '../model/object.ts';
import { didYouMean } from '../text/wording.ts';
import type { Notice } from '../util/errors.ts';

const OBJECT_META =
  'name generateName namespace selfLink uid resourceVersion generation creationTimestamp deletionTimestamp deletionGracePeriodSeconds labels annotations ownerReferences finalizers managedFields'.split(
    ' ',
  );

/** Notices a `--where` path that goes wrong at its start, and so selects all objects or none. */
export class PathSpotter {
  readonly #unseen: Map<string, string[]>;
  #sawAny = false;

  /** `stems` are the first two keys of each path. */
  constructor(stems: string[][]) {
    const doubtful = stems.flatMap(([first, second]) => {
      if (first !== 'metadata') return first === undefined ? [] : [[first]];
      return second === undefined || OBJECT_META.includes(second) ? [] : [[first, second]];
    });
    this.#unseen = new Map(doubtful.map((stem) => [stem.join('.'), stem]));
  }

  see(object: KubeObject): void {
    this.#sawAny = true;
    if (this.#unseen.size === 0) return;
    for (const [name, stem] of this.#unseen) if (getPath(object, stem) !== undefined) this.#unseen.delete(name);
  }

  suggestions(): Notice[] {
    if (!this.#sawAny) return [];
    return [...this.#unseen].map(([name, stem]) => ({
      message: `--where: no object has @.${name}`,
      hints: [didYouMean(stem.at(-1) ?? '', OBJECT_META, '@.metadata.') ?? []].flat(),
    }));
  }
}
