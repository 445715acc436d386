import { healthAdvice } from '../advice/health.ts';
import type { Patching } from '../apply/cluster-writer.ts';
import { checkHealth } from '../cluster/check-health.ts';
import type { Cluster } from '../cluster/cluster.ts';
import type { EditedObject } from '../model/health/health.ts';
import { calledOff, isIncomplete, limitedTo } from '../plan/hold-back.ts';
import { outcomesOf, type Plan } from '../plan/plan.ts';
import type { Mode } from '../report/format.ts';
import type { LiveHome } from '../sources/live.ts';

/** The plan as `--limit` and `--batch` leave it. */
export async function inWaves(
  whole: Plan<LiveHome>,
  clusters: Cluster[],
  { limit, batching, concurrency }: Patching,
  mode: Mode,
): Promise<Plan<LiveHome>> {
  if (!batching) return limitedTo(limit, whole);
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
    return { ...calledOff('the search was incomplete', whole), problems: [...whole.problems, ...gaps] };
  }

  const plan = limitedTo(limit, whole);
  const { waitFor } = batching;
  const check = (edited: EditedObject[]) => checkHealth(clusters, edited, { concurrency, waitFor });
  const advice = await healthAdvice(outcomesOf(plan), check, { hasWaitFor: waitFor !== undefined });
  return { ...plan, warnings: [...plan.warnings, ...advice, ...gaps] };
}
