import { isNestedField } from '../model/field.ts';
import type { ObjectEdit } from '../model/object-edit.ts';
import { isTyped } from '../model/typed-value.ts';
import type { SelectionText } from '../select/selection.ts';
import type { RunFileHeader } from './schema.ts';

type HeaderFields = Pick<RunFileHeader, 'undo' | 'selection' | 'rules' | 'keepManagers' | 'contexts'>;

/** The conditions that a reader of version 2 knows: a key or a prefix, which a comparison, `in` or `notin` may follow. */
const CONDITION_OF_VERSION_2 = /^!?[\w./-]*\*?($|[=!]|\s+(in|notin)\b)/;

/** The oldest format version whose readers understand the file correctly. So older releases can open most files. */
export function formatVersionFor(header: HeaderFields, edits: ObjectEdit[]): RunFileHeader['version'] {
  const { undo, selection, rules, keepManagers, contexts } = header;
  // An undo checks no selection, so any release can finish one.
  const checkedSelections = undo ? [] : [selection, ...(rules ?? []).map((rule) => rule.selection)];
  if (checkedSelections.some(selectionNeedsVersion3) || edits.some(editNeedsVersion3)) return 3;
  const hasSharedUids = new Set(edits.map(({ ref }) => ref.uid)).size < edits.length;
  return contexts || rules || keepManagers || hasSharedUids ? 2 : 1;
}

/** A release that reads version 2 would not check a namespace selector again, and cannot parse the newer conditions. */
function selectionNeedsVersion3({ namespaceSelector, match }: SelectionText): boolean {
  return namespaceSelector !== undefined || !match.every((condition) => CONDITION_OF_VERSION_2.test(condition));
}

/**
 * A release that reads version 2 knows no typed value, no nested field and no `restores`. It would check a nested rule against the
 * object's own map, and would report drift for a template part that does not find exactly one value.
 */
function editNeedsVersion3({
  changes,
  ruleResults,
  patchDetails: { alreadyMade = [], restores = [] },
}: ObjectEdit): boolean {
  const allChanges = [...changes, ...alreadyMade, ...ruleResults.flatMap((ruleResult) => ruleResult.changes)];
  return (
    restores.length > 0 ||
    allChanges.some(({ field, from, to }) => isNestedField(field) || isTyped(from) || isTyped(to)) ||
    ruleResults.some(
      ({ map = 'annotations', changes, pins = [], reads = [] }) =>
        (map !== 'annotations' && changes.length > 0) ||
        pins.some(({ field }) => isNestedField(field)) ||
        reads.some(({ valueCount }) => valueCount !== undefined),
    )
  );
}
