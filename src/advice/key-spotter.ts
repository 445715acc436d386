import type { Notice } from '../errors.ts';
import { readField } from '../model/field.ts';
import { covers, isPrefix } from '../model/keys.ts';
import type { KubeObject } from '../model/object.ts';
import type { Selection } from '../select/selection.ts';
import { nearest } from '../wording.ts';

const MAX_KEYS = 5000;

/** Notices a key that was asked about but is on no object, and suggests the one that was probably meant. */
export class KeySpotter {
  readonly #selection: Selection;
  readonly #unseen: Set<string>;
  readonly #annotations = new Set<string>();
  readonly #labels = new Set<string>();

  constructor(selection: Selection) {
    this.#selection = selection;
    this.#unseen = new Set(selection.asked);
  }

  see(object: KubeObject): void {
    if (this.#unseen.size === 0) return;
    for (const key of Object.keys(readField(object, this.#selection.field))) {
      if (this.#annotations.size < MAX_KEYS) this.#annotations.add(key);
      for (const pattern of this.#unseen) if (covers(pattern, key)) this.#unseen.delete(pattern);
    }
    const labels = readField(object, 'labels');
    for (const key of this.#unseen) if (Object.hasOwn(labels, key)) this.#labels.add(key);
  }

  suggestions(): Notice[] {
    return [...this.#unseen].flatMap((pattern) => {
      const similar = this.#similarTo(pattern);
      const hints = [
        ...(similar ? [`Did you mean ${similar}?`] : []),
        ...(this.#labels.has(pattern) ? ['It is a label here: select on it with -l.'] : []),
      ];
      return hints.length > 0 ? { message: `no object has the annotation ${pattern}`, hints } : [];
    });
  }

  #similarTo(pattern: string): string | undefined {
    const keys = [...this.#annotations];
    if (isPrefix(pattern)) {
      return nearest(
        pattern,
        keys.filter((key) => key.includes('/')).map((key) => key.replace(/\/.*/, '/*')),
      );
    }
    return nearest(pattern, keys) ?? keys.find((key) => key.endsWith(`/${pattern}`));
  }
}
