import { fieldKeyId } from '../model/change.ts';
import type { Evaluation } from '../model/decision.ts';
import { isAnnotations } from '../model/field.ts';
import { Tally } from '../model/tally.ts';
import type { Advisor } from '../plan/make-plan.ts';
import type { Candidate } from '../rules/evaluator.ts';
import type { ManifestTarget } from '../sources/manifests/manifest-source.ts';
import type { Notice } from '../util/errors.ts';

const notAString = {
  message: 'an annotation or label is not a string, which kubectl will reject',
  hints: ['Quote its value.'],
};
const nullCopied = {
  message: 'an annotation that is null is carried over as an empty string',
  hints: ['If the file is a patch that deletes the key, make the new key null by hand.'],
};

/** Notices the values of a matched manifest that are not strings, and that the edit does not mend. */
export class UnquotedAdvisor implements Advisor<ManifestTarget> {
  readonly #tally = new Tally();

  see({ ref, writeTarget }: Candidate & { writeTarget: ManifestTarget }, evaluation: Evaluation | undefined): void {
    const unquoted = writeTarget.map ? [] : writeTarget.manifest.unquoted;
    if (!evaluation || unquoted.length === 0) return;
    const changes = evaluation.result === 'planned' ? evaluation.changes : [];
    const changed = new Set(changes.map(fieldKeyId));
    const sources = new Set(changes.map(({ source }) => source));
    const rejected = unquoted.find((entry) => entry.value !== null && !changed.has(fieldKeyId(entry)));
    const copied = unquoted.find(({ field, key, value }) => isAnnotations(field) && value === null && sources.has(key));
    if (rejected) this.#tally.add(ref, notAString, `, key ${rejected.key}`);
    if (copied) this.#tally.add(ref, nullCopied, `, key ${copied.key}`);
  }

  warnings(): Notice[] {
    return this.#tally.notices();
  }
}
