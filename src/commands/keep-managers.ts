import type { Cluster } from '../cluster/cluster.ts';
import { identityOf } from '../model/object.ts';
import type { Judge } from '../rules/judge.ts';
import { keepingManagers } from '../rules/keep-managers.ts';

/** Adds `--keep-managers` to a judge, including what earlier runs on these clusters did not get to hand back. */
export async function withKeptManagers(
  judge: Judge,
  clusters: Cluster[],
  options: { isUndo: boolean; fieldManager: string },
): Promise<Judge> {
  const servers = new Map(clusters.map(({ context, connection }) => [context, connection.server]));
  const earlier = await (await import('../records/steps.ts')).earlierHandBacks([...servers.values()]);
  return keepingManagers(judge, {
    ...options,
    earlierHandBack: (ref) => earlier.get(identityOf({ ...ref, context: servers.get(ref.context) })),
  });
}
