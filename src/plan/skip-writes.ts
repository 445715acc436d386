import { skipped } from '../model/decision.ts';
import { hasErrors, type Reason, reason } from '../model/diagnostics/diagnostic.ts';
import type { ObjectResult } from '../model/object-result.ts';
import { type Plan, type PlanItem, pendingItems } from './plan.ts';
import { ownersFirst } from './write-order.ts';

/**
 * Leaves only the first `limit` changes for this step. The objects are chosen before the first write, so the write never
 * changes an object that the preview left out.
 */
export function deferChangesBeyondLimit<WriteTarget>(
  limit: number | undefined,
  plan: Plan<WriteTarget>,
): Plan<WriteTarget> {
  if (limit === undefined) return plan;
  const toChange = pendingItems(plan.items).filter(({ preview }) => preview.result === 'planned');
  const deferred = new Set(ownersFirst(toChange).slice(limit));
  const why = reason('beyond-limit', { limit });
  const items = plan.items.map((item): PlanItem<WriteTarget> => {
    if (item.is !== 'pending' || !deferred.has(item)) return item;
    return { is: 'deferred', preview: asSkipped(item.preview, why), edit: item.edit };
  });
  return { ...plan, items };
}

export function isSearchIncomplete({ diagnostics, items }: Plan<unknown>): boolean {
  return hasErrors(diagnostics) || items.some(({ is }) => is === 'unreadable');
}

/** Returns a plan with nothing to write and nothing to put in a journal. */
export function skipAllWrites<WriteTarget>(why: Reason, plan: Plan<WriteTarget>): Plan<WriteTarget> {
  const items = plan.items.map(
    ({ is, preview }): PlanItem<WriteTarget> => ({
      is: 'final',
      preview: is === 'pending' ? asSkipped(preview, why) : preview,
    }),
  );
  return { ...plan, items };
}

function asSkipped(preview: ObjectResult, why: Reason): ObjectResult {
  return { ...preview, ...skipped(why), indirectSpecChanges: undefined };
}
