import { computeWrites } from '../../edit/compute-writes.ts';
import type { Edit } from '../../edit/edit.ts';
import { fieldKeyId } from '../../model/change.ts';
import type { Decision } from '../../model/decision.ts';
import type { Field } from '../../model/field.ts';
import type { Manifest } from '../read/manifest.ts';

/**
 * An unquoted `true` in a manifest is matched as the string "true", but to YAML it is a boolean. So an edit that sets
 * the key to "true" still has to add the quotes. This adds such changes to the decision.
 */
export function withQuotingChanges(
  decision: Decision,
  { object, nonStringEntries: unquoted }: Manifest,
  edits: Edit[],
  field: Field,
): Decision {
  if (unquoted.length === 0 || !['planned', 'unchanged'].includes(decision.result)) return decision;
  const unquotedIds = new Set(unquoted.map(fieldKeyId));
  const quotingChanges = computeWrites(object, edits, field).writes.flatMap(({ change, edit }) =>
    change.from === change.to && edit.action !== 'rewrite' && unquotedIds.has(fieldKeyId(change)) ? change : [],
  );
  if (quotingChanges.length === 0) return decision;
  return { ...decision, result: 'planned', changes: [...decision.changes, ...quotingChanges] };
}
