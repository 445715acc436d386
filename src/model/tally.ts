import type { Notice } from '../errors.ts';
import { compareText, counted } from '../wording.ts';
import { fullName, nounFor, type ObjectRef } from './object.ts';

/** Turns many objects with one cause into one warning, with a count and an example. */
export class Tally {
  readonly #causes = new Map<string, { cause: Notice; count: number; noun: string; example: string }>();

  /** `detail` follows the object's name, if it becomes the example. */
  add(ref: ObjectRef, cause: Notice, detail = '', count = 1): void {
    const known = this.#causes.get(cause.message);
    if (known) known.count += count;
    else this.#causes.set(cause.message, { cause, count, noun: nounFor(ref), example: fullName(ref) + detail });
  }

  notices(): Notice[] {
    return [...this.#causes]
      .sort(([a], [b]) => compareText(a, b))
      .map(([message, { cause, count, noun, example }]) => ({
        message: `${counted(count, noun)}: ${message}`,
        hints: [`For example: ${example}`, ...(cause.hints ?? [])],
      }));
  }
}
