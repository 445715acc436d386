import type { Notice } from '../errors.ts';
import { groupBy } from '../group-by.ts';
import { fullName } from '../model/object.ts';
import { type Outcome, results } from '../model/verdict.ts';
import { counted, sampled } from '../wording.ts';

const LONGEST_REASON = 600;

/** `2 changed, 1 failed` */
export function countResults(outcomes: Outcome[]): string {
  return results
    .map((result) => ({ result, count: outcomes.filter((outcome) => outcome.result === result).length }))
    .filter(({ count }) => count > 0)
    .map(({ result, count }) => `${count} ${result}`)
    .join(', ');
}

/** One notice for each distinct reason among the objects with that result. */
export function groupReasons(outcomes: Outcome[], result: 'failed' | 'skipped', withNamespace: boolean): Notice[] {
  // The server puts the object's name into what is otherwise the same reason.
  const groups = groupBy(
    outcomes.filter((one) => one.result === result),
    ({ reason = '', ref }) => reason.replaceAll(`"${ref.name}"`, '"…"'),
  );
  return [...groups].map(([shared, group]) => ({
    message: `${counted(group.length, 'object')} ${result}: ${shortened(group.length === 1 ? (group[0]?.reason ?? '') : shared)}`,
    hints: [
      sampled(
        group.map(({ ref }) => fullName(ref, withNamespace)),
        5,
      ),
    ],
  }));
}

/** A validation error can quote a whole spec, and gives its cause last. */
function shortened(reason: string): string {
  const half = LONGEST_REASON / 2;
  return reason.length > LONGEST_REASON ? `${reason.slice(0, half)} … ${reason.slice(-half)}` : reason;
}
