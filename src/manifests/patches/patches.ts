import { computeWrites } from '../../edit/changes.ts';
import type { Edit } from '../../edit/edit.ts';
import { type Change, fieldKeyPath, withChanges } from '../../model/change.ts';
import { type Decision, plannedUnless, skipped } from '../../model/decision.ts';
import { type Field, mapFields, readField } from '../../model/field.ts';
import { getPath, type KubeObject } from '../../model/object.ts';
import type { CompiledRule } from '../../rules/compiled.ts';
import type { Notice } from '../../util/errors.ts';
import { selectsPatched } from './patch-selection.ts';

const leftOut = {
  message: 'left out for being a kustomize patch that does not mention what was asked about',
  hints: ['To search what an overlay builds, pipe kustomize build to -f - --local.'],
};
const dependsOnBase = {
  message: 'a key that a kustomize patch gains hides any value in its base, and one that it loses uncovers it',
  hints: ['Compare what kustomize builds before and after.'],
};
const dependsOnRow = {
  message: "a kustomize patch was looked up in the table by its own keys, and its base's may fit an earlier row",
  hints: dependsOnBase.hints,
};

/** Puts a rule to a kustomize patch, where a missing key may be in the base, and `null` deletes one. */
export function mediatePatch(
  rule: CompiledRule,
  patch: KubeObject,
  decideOn: (object: KubeObject) => Decision | undefined,
  warn: (notice: Notice) => void,
): Decision | undefined {
  const { selection, edits, overwrite } = rule;
  const kept = withChanges(patch, deletionsOf(patch));
  const stranded = strandedDeletion(patch, edits, selection.field);
  // The base may match where the overlay does not, so the deletions are set aside.
  if (stranded && selectsPatched(selection, kept, kept) !== false) {
    return plannedUnless(
      `this kustomize patch deletes ${stranded.source}; add "${stranded.key}: null" beside that by hand`,
      [],
    );
  }

  const { conditions, filters, labelConditions } = selection;
  const answer = selectsPatched(selection, patch, kept);
  if (answer === undefined && labelConditions.length === 0 && selection.matches(kept)) warn(leftOut);
  const decision = answer ? decideOn(kept) : undefined;
  if (decision?.result !== 'planned') return decision;

  const { changes } = decision;
  const selectsAll = conditions.length + filters.length + labelConditions.length === 0;
  if (selectsAll && !overwrite && changes.every((change) => isBlind(patch, change))) {
    return skipped('it is a kustomize patch, whose base may have another value; use --overwrite to set it here too');
  }
  const cleared = changes.map((change) => deletedMap(patch, change)).find(Boolean);
  if (cleared) {
    return plannedUnless(`this kustomize patch deletes all ${cleared}, which a new key would bring back`, changes);
  }
  for (const doubt of doubtsAboutPatch(rule, patch, changes)) warn(doubt);
  return decision;
}

/** Where the effect of a rule's changes to a patch depends on its base. */
export function doubtsAboutPatch({ overwrite, inputs }: CompiledRule, patch: KubeObject, changes: Change[]): Notice[] {
  const moved = new Set(changes.map(({ source }) => source));
  const isUnsure = (change: Change) =>
    change.to === null ? !moved.has(change.key) : !overwrite && isBlind(patch, change);
  const lacksPin = inputs?.pins?.some(({ field, key }) => !Object.hasOwn(readField(patch, field), key));
  return [...(changes.some(isUnsure) ? [dependsOnBase] : []), ...(lacksPin ? [dependsOnRow] : [])];
}

function isBlind(patch: KubeObject, change: Change): boolean {
  return !change.source && getPath(patch, fieldKeyPath(patch.kind, change)) === undefined;
}

/** The name of a map on the way to the key that the patch deletes whole. */
function deletedMap(patch: KubeObject, change: Change): string | undefined {
  const path = fieldKeyPath(patch.kind, change).slice(0, -1);
  return path.find((_, depth) => getPath(patch, path.slice(0, depth + 1)) === null);
}

function deletionsOf(patch: KubeObject): Change[] {
  return mapFields.flatMap((field) =>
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
