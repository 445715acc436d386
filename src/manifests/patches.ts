import { computeWrites } from '../edit/changes.ts';
import type { Edit } from '../edit/edit.ts';
import type { Notice } from '../errors.ts';
import { type Change, type Verdict, withChanges } from '../model/change.ts';
import { type Field, fieldPath, fields, readField } from '../model/field.ts';
import { dig, type KubeObject } from '../model/object.ts';
import type { Selection } from '../select/selection.ts';
import { patchSelector } from './patch-selection.ts';

interface Request {
  selection: Selection;
  edits: Edit[];
  overwrite?: boolean;
}

const leftOut = {
  message: 'left out for being a kustomize patch that does not mention what was asked about',
  hints: ['To search what an overlay builds, pipe kustomize build to -f - --local.'],
};
const dependsOnBase = {
  message: 'a key that a kustomize patch gains hides any value in its base, and one that it loses uncovers it',
  hints: ['Compare what kustomize builds before and after.'],
};

/** Decides about kustomize patches, where a missing key may be in the base, and `null` deletes one. */
export function patchJudge(
  { selection, edits, overwrite }: Request,
  consider: (object: KubeObject) => Verdict | undefined,
): (patch: KubeObject) => { verdict?: Verdict; warning?: Notice } {
  const selects = patchSelector(selection);
  const { match, where, mapped, labelSelector } = selection.spec;
  const selectsAll = match.length + where.length + mapped.length === 0 && !labelSelector;

  return (patch) => {
    const kept = withChanges(patch, deletionsOf(patch));
    const stranded = strandedDeletion(patch, edits, selection.field);
    // The base may match where the overlay does not, so the deletions are set aside.
    if (stranded && selects(kept, kept) !== false) {
      const reason = `this kustomize patch deletes ${stranded.source}; add "${stranded.key}: null" beside that by hand`;
      return { verdict: { result: 'failed', annotations: {}, changes: [], reason } };
    }

    const answer = selects(patch, kept);
    if (answer === undefined) return { warning: selection.matches(kept) && !labelSelector ? leftOut : undefined };
    const verdict = answer ? consider(kept) : undefined;
    if (verdict?.result !== 'planned') return { verdict };

    const { changes } = verdict;
    const isBlind = ({ field, key, source }: Change) => !source && !Object.hasOwn(readField(patch, field), key);
    if (selectsAll && !overwrite && changes.every(isBlind)) {
      const reason = 'it is a kustomize patch, whose base may have another value; use --overwrite to set it here too';
      return { verdict: { ...verdict, result: 'skipped', changes: [], reason } };
    }
    const cleared = changes.find(({ field }) => dig(patch, fieldPath(patch.kind, field)) === null);
    if (cleared) {
      const reason = `this kustomize patch deletes all ${cleared.field}, which a new key would bring back`;
      return { verdict: { ...verdict, result: 'failed', reason } };
    }
    const moved = new Set(changes.map(({ source }) => source));
    const isUnsure = (change: Change) => (change.to === null ? !moved.has(change.key) : !overwrite && isBlind(change));
    return { verdict, warning: changes.some(isUnsure) ? dependsOnBase : undefined };
  };
}

function deletionsOf(patch: KubeObject): Change[] {
  return fields.flatMap((field) =>
    Object.entries<unknown>(readField(patch, field)).flatMap(([key, value]) =>
      value === null ? { field, key, from: null, to: null } : [],
    ),
  );
}

/** A copy of a key that the patch deletes. Made in the base, it would reach the overlay under its new name. */
function strandedDeletion(patch: KubeObject, edits: Edit[], field: Field): Change | undefined {
  const deletions = deletionsOf(patch).filter((deletion) => deletion.field === field);
  const deleted = new Set<string | undefined>(deletions.map(({ key }) => key));
  const base = withChanges(
    patch,
    deletions.map((deletion) => ({ ...deletion, to: '' })),
  );
  return computeWrites(base, edits, field)
    .writes.map(({ change }) => change)
    .find(({ source, from }) => deleted.has(source) && from === null);
}
