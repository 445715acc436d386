import { computeWrites } from '../../edit/changes.ts';
import type { Edit } from '../../edit/edit.ts';
import { fieldKeyId } from '../../model/change.ts';
import type { Decision } from '../../model/decision.ts';
import type { Field } from '../../model/field.ts';
import type { Manifest } from '../read/manifest.ts';

/** A bare `true` is matched as "true", but is not yet that string, so an edit that asks for it has a change to make. */
export function withQuoting(decision: Decision, { object, unquoted }: Manifest, edits: Edit[], field: Field): Decision {
  if (unquoted.length === 0 || !['planned', 'unchanged'].includes(decision.result)) return decision;
  const bare = new Set(unquoted.map(fieldKeyId));
  const quotings = computeWrites(object, edits, field).writes.flatMap(({ change, edit }) =>
    change.from === change.to && edit.action !== 'rewrite' && bare.has(fieldKeyId(change)) ? change : [],
  );
  return quotings.length > 0
    ? { ...decision, result: 'planned', changes: [...decision.changes, ...quotings] }
    : decision;
}
