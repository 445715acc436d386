import type { Notice } from '../errors.ts';
import { idOf } from '../model/change.ts';
import { isAnnotations } from '../model/field.ts';
import { Tally } from '../model/tally.ts';
import type { Verdict } from '../model/verdict.ts';
import type { Advisor } from '../plan/make-plan.ts';
import type { Subject } from '../rules/judge.ts';
import type { ManifestHome } from '../sources/manifests.ts';

const notAString = {
  message: 'an annotation or label is not a string, which kubectl will reject',
  hints: ['Quote its value.'],
};
const nullCopied = {
  message: 'an annotation that is null is carried over as an empty string',
  hints: ['If the file is a patch that deletes the key, make the new key null by hand.'],
};

/** Notices the values of a matched manifest that are not strings, and that the edit does not mend. */
export class UnquotedAdvisor implements Advisor<ManifestHome> {
  readonly #tally = new Tally();

  see({ ref, home }: Subject & { home: ManifestHome }, verdict: Verdict | undefined): void {
    const unquoted = home.map ? [] : home.manifest.unquoted;
    if (!verdict || unquoted.length === 0) return;
    const changes = verdict.result === 'planned' ? verdict.changes : [];
    const changed = new Set(changes.map(idOf));
    const sources = new Set(changes.map(({ source }) => source));
    const rejected = unquoted.find((entry) => entry.value !== null && !changed.has(idOf(entry)));
    const copied = unquoted.find(({ field, key, value }) => isAnnotations(field) && value === null && sources.has(key));
    if (rejected) this.#tally.add(ref, notAString, `, key ${rejected.key}`);
    if (copied) this.#tally.add(ref, nullCopied, `, key ${copied.key}`);
  }

  warnings(): Notice[] {
    return this.#tally.notices();
  }
}
