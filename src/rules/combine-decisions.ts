import { includesKey } from '../model/as-written.ts';
import { type Change, fieldKeyId } from '../model/change.ts';
import { type Decision, failed, type PatchDetails } from '../model/decision.ts';
import { annotationsFieldFor, type FieldKey } from '../model/field.ts';
import { findFieldEditedTwice } from '../model/pod-template.ts';
import { compareText } from '../text/wording.ts';

/**
 * Combines the decisions of several rules into one decision about the original object. Each rule saw the object with
 * the changes of the earlier rules. Only the last decision can be a failure, because no rule runs after one fails.
 * `deletedKeys` are the keys that the original object deletes, if it is a patch.
 */
export function combineDecisions(decisions: Decision[], deletedKeys: FieldKey[] = []): Decision {
  const last = decisions.at(-1) as Decision;
  if (decisions.length === 1) return last;

  const changes = combineChanges(decisions, deletedKeys);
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
function combineChanges(decisions: Decision[], deletedKeys: FieldKey[]): Change[] {
  const changesByKey = new Map<string, Change>();
  for (const decision of decisions) {
    // All edits of one rule read the object as it was before that rule, so merge them all before storing any.
    const mergedChanges = decision.changes.map((change) => mergeWithEarlierChanges(change, changesByKey));
    for (const { deletion, ...change } of mergedChanges) {
      const id = fieldKeyId(change);
      const earlier = changesByKey.get(id);
      const [wasDeleted, isDeleted] = [includesKey(deletedKeys, change), deletion === 'added'];
      if (change.to === null && wasDeleted !== isDeleted) {
        changesByKey.set(id, { ...change, deletion: isDeleted ? 'added' : 'removed' });
      } else if (earlier && (earlier.from !== earlier.to || earlier.deletion) && change.from === change.to) {
        // Two changes that cancel each other are dropped. But if one rule asks for a change from a value to the same
        // value, that change is kept: it adds quotes to the value in a manifest.
        changesByKey.delete(id);
      } else changesByKey.set(id, change);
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
  if (changeOfSource?.source === undefined) return { ...change, from };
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
