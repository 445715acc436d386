import { healthAdvice } from '../advisors/health.ts';
import type { PatchOptions } from '../apply/cluster-writer.ts';
import { checkHealth } from '../cluster/check-health.ts';
import type { Cluster } from '../cluster/cluster.ts';
import type { EditedObject } from '../model/health/health.ts';
import { outcomesOf, type Plan } from '../plan/plan.ts';
import { applyLimit, isIncomplete, skipAllWrites } from '../plan/skip-writes.ts';
import type { RunMode } from '../report/output-options.ts';
import type { ClusterTarget } from '../sources/cluster/cluster-target.ts';

/** The plan as `--limit` and `--batch` leave it. */
export async function applyLimitAndBatch(
  whole: Plan<ClusterTarget>,
  clusters: Cluster[],
  { limit, batching, concurrency }: PatchOptions,
  mode: RunMode,
): Promise<Plan<ClusterTarget>> {
  if (!batching) return applyLimit(limit, whole);
  // What was missed may be the very objects that were meant to go first.
  const gaps = isIncomplete(whole)
    ? [
        {
          message: 'with --batch, nothing is written unless the search is complete',
          hints: ['Run it again when all can be read, or narrow it to what can.'],
        },
      ]
    : [];
  if (gaps.length > 0 && mode === 'write') {
    return { ...skipAllWrites('the search was incomplete', whole), problems: [...whole.problems, ...gaps] };
  }

  const plan = applyLimit(limit, whole);
  const { waitFor } = batching;
  const check = (edited: EditedObject[]) => checkHealth(clusters, edited, { concurrency, waitFor });
  const advice = await healthAdvice(outcomesOf(plan), check, { hasWaitFor: waitFor !== undefined });
  return { ...plan, warnings: [...plan.warnings, ...advice, ...gaps] };
}
