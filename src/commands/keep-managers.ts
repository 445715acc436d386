import type { Cluster } from '../cluster/cluster.ts';
import { liveObjectId } from '../model/object.ts';
import type { Evaluator } from '../rules/evaluator.ts';
import { evaluatorWithHandBacks } from '../rules/keep-managers.ts';

/** Adds `--keep-managers` to an evaluator. That also completes the hand-backs that earlier runs left unfinished. */
export async function withKeptManagers(
  evaluator: Evaluator,
  clusters: Cluster[],
  options: { isUndo: boolean; fieldManager: string },
): Promise<Evaluator> {
  const { findEarlierHandBacks } = await import('../history/earlier-hand-backs.ts');
  const serverByContext = new Map(clusters.map(({ context, connection }) => [context, connection.server]));
  const handBacks = await findEarlierHandBacks([...serverByContext.values()]);
  return evaluatorWithHandBacks(evaluator, {
    ...options,
    earlierHandBackOf: (ref) => handBacks.get(liveObjectId({ ...ref, context: serverByContext.get(ref.context) })),
  });
}
