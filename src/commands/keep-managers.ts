import type { Cluster } from '../cluster/cluster.ts';
import { identityOf } from '../model/object.ts';
import type { Evaluator } from '../rules/evaluator.ts';
import { keepingManagers } from '../rules/keep-managers.ts';

/** Adds `--keep-managers` to a judge, including what earlier runs on these clusters did not get to hand back. */
export async function withKeptManagers(
  evaluator: Evaluator,
  clusters: Cluster[],
  options: { isUndo: boolean; fieldManager: string },
): Promise<Evaluator> {
  const servers = new Map(clusters.map(({ context, connection }) => [context, connection.server]));
  const earlier = await (await import('../history/steps.ts')).earlierHandBacks([...servers.values()]);
  return keepingManagers(evaluator, {
    ...options,
    earlierHandBack: (ref) => earlier.get(identityOf({ ...ref, context: servers.get(ref.context) })),
  });
}
