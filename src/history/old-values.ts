import { describeMapPath } from '../model/annotation-maps/object-maps.ts';
import { type Diagnostic, errorDiagnostic, warning } from '../model/diagnostics/diagnostic.ts';
import { type Field, isAnnotations } from '../model/field.ts';
import { liveObjectId, type StringMap } from '../model/object.ts';
import { textOfValue } from '../model/typed-value.ts';
import { conditionHolds, conditionNamesKey, type KeyCondition } from '../select/match.ts';
import { didYouMean, listFirstFew } from '../text/wording.ts';
import { UsageError } from '../util/errors.ts';
import { groupBy } from '../util/group-by.ts';
import { refOfEntry } from './entries.ts';
import type { EntryWithResult } from './schema.ts';

/** `null` is an absent key. */
type OldValues = Map<string, string | null>;

export interface OldValueSelection {
  /** The identities of the selected objects. */
  identities: Set<string>;
  diagnostics: Diagnostic[];
}

/** Carries out `--was`: selects the objects whose annotations met all the conditions before the run. */
export function selectByOldValues(conditions: KeyCondition[], entries: EntryWithResult[]): OldValueSelection {
  const objects = entries.map((entry) => ({ entry, maps: oldAnnotationsByMap(entry) }));
  const recordedKeys = objects.flatMap(({ maps }) => maps.flatMap(({ values }) => [...values.keys()]));
  refuseUnrecordedKeys(conditions, [...new Set(recordedKeys)]);

  const identities = new Set<string>();
  const diagnostics: Diagnostic[] = [];
  for (const { entry, maps } of objects) {
    const answers = maps.map(({ field, values }) => {
      const checkable = conditions.filter((condition) => namesAnyKey(condition, [...values.keys()]));
      const uncheckable = conditions.find((condition) => !checkable.includes(condition));
      return { field, isRefuted: !meetConditions(checkable, values), uncheckable };
    });
    const refuted = answers.find(({ isRefuted }) => isRefuted);
    const uncheckable = answers.find((answer) => answer.uncheckable)?.uncheckable;
    const affected = { objects: [refOfEntry(entry)] };
    if (answers.some((answer) => !answer.isRefuted && !answer.uncheckable)) {
      if (!refuted) identities.add(liveObjectId(entry));
      else
        diagnostics.push(
          errorDiagnostic('was-selects-some-maps', { path: describeMapPath(entry.kind, refuted.field) }, affected),
        );
    } else if (!refuted && uncheckable) {
      diagnostics.push(warning('old-value-not-recorded', { key: uncheckable.pattern }, affected));
    }
  }
  if (identities.size === 0) diagnostics.push(errorDiagnostic('was-selects-nothing', {}));
  return { identities, diagnostics };
}

/** Whether the annotations that the entry recorded from before the run meet all the conditions. */
export function oldValuesMatch(conditions: KeyCondition[], entry: EntryWithResult): boolean {
  return oldAnnotationsByMap(entry).some(({ values }) => meetConditions(conditions, values));
}

function meetConditions(conditions: KeyCondition[], values: OldValues): boolean {
  const annotations: StringMap = Object.fromEntries(
    [...values].flatMap(([key, value]) => (value === null ? [] : [[key, value]])),
  );
  return conditions.every((condition) => conditionHolds(condition, annotations));
}

function refuseUnrecordedKeys(conditions: KeyCondition[], recordedKeys: string[]): void {
  const unrecorded = conditions.find((condition) => !namesAnyKey(condition, recordedKeys));
  if (!unrecorded) return;
  throw new UsageError(
    `--was selects by old values, but the run did not record the annotation ${unrecorded.pattern}`,
    didYouMean(unrecorded.pattern, recordedKeys),
    recordedKeys.length > 0 ? `It recorded: ${listFirstFew(recordedKeys, 10)}.` : undefined,
    'To select by the values that objects have now, use --undo with --match.',
  );
}

function namesAnyKey(condition: KeyCondition, keys: string[]): boolean {
  return keys.some((key) => conditionNamesKey(condition, key));
}

/**
 * The old values of the keys that the run changed, or that it read to choose a table's row. Only the maps that nested
 * rules selected are kept apart.
 */
function oldAnnotationsByMap(entry: EntryWithResult): { field: Field; values: OldValues }[] {
  const { changes, alreadyMade = [], requires = [], steps = [] } = entry;
  // In the map, a later value replaces an earlier one. The first rule saw the oldest values, so its values go last.
  const readValues = [...steps.flatMap(({ pins = [] }) => pins).reverse(), ...requires];
  const replacedValues = [...changes, ...alreadyMade].map(({ field, key, from }) => ({
    field,
    key,
    value: textOfValue(from),
  }));
  const values = [...readValues, ...replacedValues].filter(({ field }) => isAnnotations(field));
  const toMap = (some: typeof values) => new Map(some.map(({ key, value }) => [key, value]));
  if (steps.some(({ map }) => map) && values.length > 0) {
    return [...groupBy(values, ({ field }) => field)].map(([field, ofMap]) => ({ field, values: toMap(ofMap) }));
  }
  // If the pod template has the same key as the object, the object's value counts.
  const objectValuesLast = values.toSorted(
    (a, b) => Number(a.field === 'annotations') - Number(b.field === 'annotations'),
  );
  return [{ field: 'annotations', values: toMap(objectValuesLast) }];
}
