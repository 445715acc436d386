import { type Change, fieldKeyId } from '../model/change.ts';
import { type Decision, failed, type PatchDetails } from '../model/decision.ts';
import { annotationsFieldFor, type FieldKey } from '../model/field.ts';
import { findFieldEditedTwice } from '../model/pod-template.ts';
import { includesKey } from '../model/written-form.ts';
import { compareText } from '../text/wording.ts';

interface OriginalObject {
  isLive: boolean;
  /** The keys that it deletes, if it is a patch. */
  deletedKeys?: FieldKey[];
}

/**
 * Combines the decisions of several rules into one decision about the original object. Each rule saw the object with
 * the changes of the earlier rules. Only the last decision can be a failure, because no rule runs after one fails.
 */
export function combineDecisions(decisions: Decision[], original: OriginalObject): Decision {
  const last = decisions.at(-1) as Decision;
  if (decisions.length === 1) return last;

  const changes = combineChanges(decisions, original);
  if (last.result === 'failed') return { result: 'failed', changes, reason: last.reason };
  const conflict = findFieldEditedTwice(changes);
  if (conflict) return failed(conflict, changes);
  if (changes.length > 0) return { result: 'planned', changes, patchDetails: combineRequiredValues(decisions) };

  // Nothing changes. A skip tells the user more than a match does, and a match tells more than "unchanged".
  const reported =
    decisions.find(({ result }) => result === 'skipped') ?? decisions.find(({ result }) => result === 'matched');
  return { result: reported?.result ?? 'unchanged', changes: [], reason: reported?.reason };
}

/** One change for each key, from its original value to its final value. */
function combineChanges(decisions: Decision[], { isLive, deletedKeys = [] }: OriginalObject): Change[] {
  const changesByKey = new Map<string, Change>();
  for (const decision of decisions) {
    // All edits of one rule read the object as it was before that rule, so merge them all before storing any.
    const mergedChanges = decision.changes.map((change) => mergeWithEarlierChanges(change, changesByKey));
    for (const { deletion, ...change } of mergedChanges) {
      const id = fieldKeyId(change);
      const earlier = changesByKey.get(id);
      const [wasDeleted, isDeleted] = [includesKey(deletedKeys, change), deletion === 'added'];
      // A change from a value to the same value is kept if it changes the text of a file. It may add quotes, or put
      // another entry in this one's place.
      const addsQuotes = !earlier || (earlier.from === earlier.to && !earlier.deletion);
      const replacesEntry = !isLive && change.renamed && change.source !== change.key;
      if (isDeleted ? !wasDeleted || replacesEntry : wasDeleted && change.to === null) {
        changesByKey.set(id, { ...change, deletion: isDeleted ? 'added' : 'removed' });
      } else if (change.from !== change.to || addsQuotes || replacesEntry) changesByKey.set(id, change);
      else changesByKey.delete(id);
    }
  }
  return [...changesByKey].sort(([a], [b]) => compareText(a, b)).map(([, change]) => change);
}

/** Gives the change the key's original value as `from`, and the key that originally held the new value as `source`. */
function mergeWithEarlierChanges(change: Change, earlierChanges: Map<string, Change>): Change {
  const earlier = earlierChanges.get(fieldKeyId(change));
  const from = earlier ? earlier.from : change.from;
  if (change.field === 'spec') return { ...change, from, newMaps: (earlier ?? change).newMaps };
  if (change.to === null && change.deletion !== 'added') return { ...change, from };
  if (change.source === undefined) return { ...change, from, source: earlier?.source, renamed: earlier?.renamed };
  const sourceId = fieldKeyId({ field: annotationsFieldFor(change.field), key: change.source });
  const changeOfSource = earlierChanges.get(sourceId);
  if (!changeOfSource) return { ...change, from };
  if (changeOfSource.source === undefined) {
    // An earlier rule set the source. If that made a new entry, then no original key held the value.
    const isRenamedAway = [...earlierChanges.values()].some(
      ({ source, renamed }) => renamed && source === change.source,
    );
    const isNewEntry = changeOfSource.from === null || isRenamedAway;
    return isNewEntry ? { ...change, from, source: undefined, renamed: false } : { ...change, from };
  }
  return { ...change, from, source: changeOfSource.source, renamed: change.renamed && changeOfSource.renamed };
}

/** Combines the values that the rules require the object to have, except for keys that an earlier rule writes. */
function combineRequiredValues(decisions: Decision[]): PatchDetails | undefined {
  const writtenKeys = new Set<string>();
  const requires = decisions.flatMap(({ patchDetails, changes }) => {
    const required = patchDetails?.requires?.filter((fieldKey) => !writtenKeys.has(fieldKeyId(fieldKey))) ?? [];
    for (const change of changes) writtenKeys.add(fieldKeyId(change));
    return required;
  });
  return requires.length > 0 ? { requires } : undefined;
}
