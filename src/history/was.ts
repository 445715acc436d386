import { isAnnotations } from '../model/field.ts';
import { patternMatchesKey } from '../model/keys.ts';
import { identityOf, type StringMap } from '../model/object.ts';
import { Tally } from '../model/tally.ts';
import { conditionHolds, type KeyCondition } from '../select/match.ts';
import { didYouMean, listFirstFew } from '../text/wording.ts';
import { type Notice, UsageError } from '../util/errors.ts';
import type { EntryWithResult } from './schema.ts';

/** The identities of the objects whose annotations before the run fit every condition of `--was`. */
export function objectsThatWere(
  conditions: KeyCondition[],
  entries: EntryWithResult[],
): { identities: Set<string>; warnings: Notice[]; problems: Notice[] } {
  const objects = entries.map((entry) => ({ entry, before: annotationsBefore(entry) }));
  const keys = [...new Set(objects.flatMap(({ before }) => [...before.keys()]))];
  const unrecorded = conditions.find(({ pattern }) => !keys.some((key) => patternMatchesKey(pattern, key)));
  if (unrecorded) {
    throw new UsageError(
      `--was: the run did not record the annotation ${unrecorded.pattern}`,
      didYouMean(unrecorded.pattern, keys),
      keys.length > 0 ? `It recorded: ${listFirstFew(keys, 10)}.` : undefined,
      'To select by the values that objects have now, use --undo with --match.',
    );
  }

  const tally = new Tally();
  const fitting = objects.filter(({ entry, before }) => {
    const isKnown = ({ pattern }: KeyCondition) => [...before.keys()].some((key) => patternMatchesKey(pattern, key));
    if (!fitsBefore(conditions.filter(isKnown), entry)) return false;
    const unknown = conditions.find((condition) => !isKnown(condition));
    if (unknown)
      tally.add(entry, { message: `left out by --was, because the run did not record their ${unknown.pattern}` });
    return !unknown;
  });
  const nothing = {
    message: '--was fits no object of the run',
    hints: ['To see the old values, use --inspect without --was.'],
  };
  return {
    identities: new Set(fitting.map(({ entry }) => identityOf(entry))),
    warnings: tally.notices(),
    problems: fitting.length === 0 ? [nothing] : [],
  };
}

/** Whether the annotations that the entry recorded from before the run fit the conditions. */
export function fitsBefore(conditions: KeyCondition[], entry: EntryWithResult): boolean {
  const present: StringMap = Object.fromEntries(
    [...annotationsBefore(entry)].flatMap(([key, value]) => (value === null ? [] : [[key, value]])),
  );
  return conditions.every((condition) => conditionHolds(condition, present));
}

/** The keys that the run changed, and those that it read to choose a table's row. `null` is an absent key. */
function annotationsBefore({
  changes,
  alreadyMade = [],
  requires = [],
  steps = [],
}: EntryWithResult): Map<string, string | null> {
  const read = [...steps.flatMap(({ pins = [] }) => pins).reverse(), ...requires];
  const changed = [...changes, ...alreadyMade].map(({ field, key, from }) => ({ field, key, value: from }));
  const known = [...read, ...changed].filter(({ field }) => isAnnotations(field));
  // Where a pod template has the same key as its object, the object's own value comes last and wins.
  const ordered = known.toSorted((a, b) => Number(a.field === 'annotations') - Number(b.field === 'annotations'));
  return new Map(ordered.map(({ key, value }) => [key, value]));
}
