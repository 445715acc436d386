import type { Notice } from '../errors.ts';
import { type Field, readField } from '../model/field.ts';
import { covers, isPrefix } from '../model/keys.ts';
import type { KubeObject } from '../model/object.ts';
import type { Step } from '../model/verdict.ts';
import type { Selection } from '../select/selection.ts';
import { nearest } from '../wording.ts';

const MAX_KEYS = 5000;

/** Notices a key that was asked about but is on no object, and suggests the one that was probably meant. */
export class KeySpotter {
  readonly #fields: Set<Field>;
  readonly #unseen: Set<string>;
  readonly #prefixes: string[];
  readonly #annotations = new Set<string>();
  readonly #labels = new Set<string>();

  constructor(selections: Selection[]) {
    this.#fields = new Set(selections.map(({ field }) => field));
    this.#unseen = new Set(selections.flatMap(({ asked }) => asked));
    this.#prefixes = [...this.#unseen].filter(isPrefix);
  }

  /** A rule may ask about a key that an earlier one writes. */
  see(object: KubeObject, steps: Step[] = []): void {
    if (this.#unseen.size === 0) return;
    const written = steps.slice(0, -1).flatMap(({ changes }) => changes.map(({ key }) => key));
    for (const key of [...[...this.#fields].flatMap((field) => Object.keys(readField(object, field))), ...written]) {
      if (this.#annotations.has(key)) continue;
      if (this.#annotations.size < MAX_KEYS) this.#annotations.add(key);
      this.#unseen.delete(key);
      for (const prefix of this.#prefixes) if (covers(prefix, key)) this.#unseen.delete(prefix);
    }
    for (const key of Object.keys(readField(object, 'labels'))) if (this.#unseen.has(key)) this.#labels.add(key);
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
