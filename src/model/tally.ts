import { compareText, countWithNoun } from '../text/wording.ts';
import type { Notice } from '../util/errors.ts';
import { groupBy } from '../util/group-by.ts';
import { fullName, nounFor, type ObjectRef } from './object.ts';

interface Entry {
  cause: Notice;
  count: number;
  noun: string;
  example: string;
}

/** Turns many objects with one cause into one warning, with a count and an example. */
export class Tally {
  readonly #causes = new Map<string, Entry>();

  /** `detail` follows the object's name, if it becomes the example. */
  add(ref: ObjectRef, cause: Notice, detail = '', count = 1): void {
    const known = this.#causes.get(cause.message);
    if (known) known.count += count;
    else this.#causes.set(cause.message, { cause, count, noun: nounFor(ref), example: fullName(ref) + detail });
  }

  /** Several clusters' tallies as one. `about` says which of them a warning holds for. */
  static joined<Place>(parts: Map<Place, Tally>, about: (places: Place[], notice: Notice) => Notice): Notice[] {
    const all = [...parts].flatMap(([place, tally]) =>
      [...tally.#causes.values()].map((entry) => ({ place, ...entry })),
    );
    return [...groupBy(all, ({ cause }) => cause.message)]
      .sort(([a], [b]) => compareText(a, b))
      .map(([, own]) => {
        const count = own.reduce((sum, entry) => sum + entry.count, 0);
        return about(
          own.map(({ place }) => place),
          noticeOf({ ...(own[0] as Entry), count }),
        );
      });
  }

  notices(): Notice[] {
    return [...this.#causes].sort(([a], [b]) => compareText(a, b)).map(([, entry]) => noticeOf(entry));
  }
}

function noticeOf({ cause, count, noun, example }: Entry): Notice {
  return {
    message: `${countWithNoun(count, noun)}: ${cause.message}`,
    hints: [`For example: ${example}`, ...(cause.hints ?? [])],
  };
}
