import { computeWrites } from '../../edit/compute-writes.ts';
import type { Edit } from '../../edit/edit.ts';
import { type Change, fieldKeyPath, objectAfterChanges } from '../../model/change.ts';
import { type Decision, failed, skipped } from '../../model/decision.ts';
import { type Reason, reason } from '../../model/diagnostics/diagnostic.ts';
import { type Field, mapFields, readAnnotationsOrLabels } from '../../model/field.ts';
import { getFieldByPath, type KubeObject } from '../../model/object.ts';
import type { CompiledRule } from '../../rules/compiled-rule.ts';
import { selectsPatchedObject } from './patch-selection.ts';

/**
 * Evaluates a rule on a kustomize patch. A patch differs from a whole object in two ways: a key that it does not have
 * may still come from its base, and a `null` value deletes a key.
 */
export function evaluateKustomizePatch(
  rule: CompiledRule,
  patch: KubeObject,
  applyIfSelected: (object: KubeObject) => Decision | undefined,
  warn: (warning: Reason) => void,
): Decision | undefined {
  const { selection, edits, overwrite } = rule;
  const withoutDeletions = objectAfterChanges(patch, deletionsIn(patch));
  const copy = findCopyOfDeletedKey(patch, edits, selection.field);
  // The rule may match the base by the same key that this patch deletes, so this check ignores the patch's deletions.
  if (copy && selectsPatchedObject(selection, withoutDeletions, withoutDeletions) !== false) {
    return failed(reason('patch-deletes-key', { key: copy.source as string, newKey: copy.key, isNested: false }));
  }

  const { conditions, filters, labelConditions } = selection;
  const isSelected = selectsPatchedObject(selection, patch, withoutDeletions);
  if (isSelected === undefined && labelConditions.length === 0 && selection.matches(withoutDeletions)) {
    warn(reason('patch-not-selected', { hasKey: false }));
  }
  const decision = isSelected ? applyIfSelected(withoutDeletions) : undefined;
  if (decision?.result !== 'planned') return decision;

  const { changes } = decision;
  const selectsEverything = conditions.length + filters.length + labelConditions.length === 0;
  if (selectsEverything && !overwrite && changes.every((change) => mayOverrideBase(patch, change))) {
    return skipped(reason('patch-needs-overwrite', {}));
  }
  const deletedMap = changes.map((change) => findDeletedParentMap(patch, change)).find(Boolean);
  if (deletedMap) return failed(reason('patch-deletes-map', { name: deletedMap }), changes);
  for (const warning of warningsForPatchEdit(rule, patch, changes)) warn(warning);
  return decision;
}

/** Warns if the effect of a rule's changes to a patch depends on what the patch's base contains. */
export function warningsForPatchEdit(
  { overwrite, inputs }: CompiledRule,
  patch: KubeObject,
  changes: Change[],
): Reason[] {
  const sourceKeys = new Set(changes.map(({ source }) => source));
  const valueDependsOnBase = changes.some((change) =>
    change.to === null ? !sourceKeys.has(change.key) : !overwrite && mayOverrideBase(patch, change),
  );
  const rowDependsOnBase = inputs?.pins?.some(
    ({ field, key }) => !Object.hasOwn(readAnnotationsOrLabels(patch, field), key),
  );
  return [
    ...(valueDependsOnBase ? [reason('patch-depends-on-base', { affects: 'value' })] : []),
    ...(rowDependsOnBase ? [reason('patch-depends-on-base', { affects: 'table row' })] : []),
  ];
}

/** Whether the change sets a key that the patch does not have yet. A copy or a rename of another key does not count. */
function mayOverrideBase(patch: KubeObject, change: Change): boolean {
  return !change.source && getFieldByPath(patch, fieldKeyPath(patch.kind, change)) === undefined;
}

/** If the patch sets a map above the changed key to `null`, as in `annotations: null`, this returns that map's name. */
function findDeletedParentMap(patch: KubeObject, change: Change): string | undefined {
  const path = fieldKeyPath(patch.kind, change).slice(0, -1);
  return path.find((_, depth) => getFieldByPath(patch, path.slice(0, depth + 1)) === null);
}

function deletionsIn(patch: KubeObject): Change[] {
  return mapFields.flatMap((field) =>
    Object.entries<unknown>(readAnnotationsOrLabels(patch, field)).flatMap(([key, value]) =>
      value === null ? { field, key, from: null, to: null } : [],
    ),
  );
}

/**
 * Finds a change that copies or renames a key which the patch deletes. If that change is made in the base, the overlay
 * gets the value under the new key, because the patch deletes only the old key.
 */
function findCopyOfDeletedKey(patch: KubeObject, edits: Edit[], field: Field): Change | undefined {
  const deletions = deletionsIn(patch).filter((deletion) => deletion.field === field);
  const deletedKeys = new Set<string | undefined>(deletions.map(({ key }) => key));
  const additions = deletions.map((deletion) => ({ ...deletion, to: '' }));
  const assumedBase = objectAfterChanges(patch, additions);
  return computeWrites(assumedBase, edits, field)
    .writes.map(({ change }) => change)
    .find(({ source, from }) => deletedKeys.has(source) && from === null);
}
