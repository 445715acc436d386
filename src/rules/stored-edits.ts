import { mapAsObject } from '../model/annotation-maps/object-maps.ts';
import { type Change, objectBeforeChanges, objectHasChangeValues } from '../model/change.ts';
import type { RuleResult } from '../model/decision.ts';
import type { KubeObject, StringMap } from '../model/object.ts';
import { changesCopiedFromOwner, controllerUid } from '../model/owner.ts';
import { type Selection, selectedAnnotations } from '../select/selection.ts';
import type { Candidate, Evaluator } from './evaluator.ts';
import { decideStoredEdit, decideWithMissingMap } from './stored/decide.ts';
import { withCurrentMapPaths } from './stored/moved-maps.ts';
import type { StoredEdit } from './stored/stored-edit.ts';

interface StoredEditOptions {
  fieldManager: string;
  /** The command line's selection, which limits the run to a part of the stored edits. */
  narrowing?: Selection;
  /** Whether an earlier step of the run had the same narrowing. */
  repeatsEarlierNarrowing?: boolean;
}

/**
 * The evaluator for a plan, for finishing a run, and for an undo. It makes only the stored changes. `edits` must be
 * all the edits of the file, because an object may need those of its owner. A candidate must have its edit's own `ref`.
 */
export function evaluatorForStoredEdits(edits: StoredEdit[], options: StoredEditOptions): Evaluator {
  const editsByRef = new Map(edits.map((edit) => [edit.ref, edit]));
  const changesByUid = new Map(edits.map(({ ref, changes }) => [ref.uid, changes]));

  function selectedAnnotationsOf({ ref, object }: Candidate): StringMap {
    const selections = editsByRef.get(ref)?.selections ?? [];
    return Object.assign({}, ...selections.map((selection) => selection && selectedAnnotations(selection, object)));
  }

  return {
    selectedAnnotations: selectedAnnotationsOf,
    evaluate(candidate) {
      const { ref, object } = candidate;
      const stored = editsByRef.get(ref);
      if (!stored) return undefined;
      const editOrProblem = withCurrentMapPaths(stored, object);
      const edit = 'code' in editOrProblem ? stored : editOrProblem;
      const ownerChanges = changesByUid.get(controllerUid(object)) ?? [];
      if (!matchesStoredEditFilter(object, edit, ownerChanges, options)) return undefined;
      return {
        ...('code' in editOrProblem
          ? decideWithMissingMap(edit, editOrProblem)
          : decideStoredEdit(candidate, edit, { fieldManager: options.fieldManager, ownerChanges })),
        selectedAnnotations: selectedAnnotationsOf(candidate),
        ruleResults: ruleResultsWithSelectedAnnotations(edit, object),
      };
    },
  };
}

function ruleResultsWithSelectedAnnotations({ ruleResults, selections }: StoredEdit, object: KubeObject): RuleResult[] {
  return ruleResults.map((ruleResult, index) => {
    const selection = selections[index];
    if (!ruleResult.map || !selection) return ruleResult;
    return { ...ruleResult, selectedAnnotations: selectedAnnotations(selection, mapAsObject(object, ruleResult.map)) };
  });
}

/** An object stays selected if only the run's own change stops it from matching. Otherwise `--batch` would not wait for it. */
function matchesStoredEditFilter(
  object: KubeObject,
  { changes, isFinished }: StoredEdit,
  ownerChanges: Change[],
  { narrowing, repeatsEarlierNarrowing }: StoredEditOptions,
): boolean {
  if (!narrowing || (isFinished && repeatsEarlierNarrowing) || narrowing.matches(object)) return true;
  const made = objectHasChangeValues('to', object, changes)
    ? changes
    : changesCopiedFromOwner(object, changes, ownerChanges);
  return made.length > 0 && narrowing.matches(objectBeforeChanges(object, made));
}
