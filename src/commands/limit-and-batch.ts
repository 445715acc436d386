import { healthAdvisor } from '../advisors/health.ts';
import type { PatchOptions } from '../apply/cluster-writer.ts';
import { checkHealth } from '../cluster/check-health.ts';
import type { Cluster } from '../cluster/cluster.ts';
import { diagnostic, reason } from '../model/diagnostics/diagnostic.ts';
import { type Plan, previewsInPlan, withDiagnostics } from '../plan/plan.ts';
import { deferChangesBeyondLimit, isSearchIncomplete, skipAllWrites } from '../plan/skip-writes.ts';
import type { RunMode } from '../report/output-options.ts';
import type { ClusterWriteTarget } from '../sources/cluster/cluster-target.ts';

/** Applies `--limit` to a plan. With `--batch`, it also checks the health of the objects before anything is written. */
export async function applyLimitAndBatch(
  fullPlan: Plan<ClusterWriteTarget>,
  clusters: Cluster[],
  { limit, batching, concurrency }: PatchOptions,
  mode: RunMode,
): Promise<Plan<ClusterWriteTarget>> {
  if (!batching) return deferChangesBeyondLimit(limit, fullPlan);
  // Batches need a complete search, because the objects that were missed may be those that should be changed first.
  const incomplete = isSearchIncomplete(fullPlan) ? reason('batch-search-incomplete', {}) : undefined;
  if (incomplete && mode === 'write') {
    return withDiagnostics(skipAllWrites(incomplete, fullPlan), [diagnostic('error', incomplete)]);
  }

  const plan = deferChangesBeyondLimit(limit, fullPlan);
  const { waitFor } = batching;
  const advisor = healthAdvisor((objects) => checkHealth(clusters, objects, { concurrency, waitFor }), {
    hasWaitFor: waitFor !== undefined,
  });
  const warnings = await advisor.checkPlan(previewsInPlan(plan));
  return withDiagnostics(plan, incomplete ? [...warnings, diagnostic('warning', incomplete)] : warnings);
}
