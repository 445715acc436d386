import { describeCluster } from '../../cluster/cluster.ts';
import { type ClusterAddress, recordedClustersOf, runIdOf, shortId } from '../../history/format.ts';
import type { OpenedRun } from '../../history/open.ts';
import type { RunFileHeader } from '../../history/schema.ts';
import { type TeamStore, unreadClustersOf } from '../../history/team-store.ts';
import { type Diagnostic, warning } from '../../model/diagnostics/diagnostic.ts';

/**
 * A step stores its journal only in the clusters that it edits. So it also records the run's other clusters, or an undo
 * on another machine would not know where to look for the other steps. `editedContexts` has the names that the entries use.
 */
export function otherClustersOfRun(
  { steps, content, refs }: OpenedRun,
  editedContexts: Set<string | undefined>,
): RunFileHeader['otherContexts'] {
  const entryContexts = new Set(content.entries.map(({ context }) => context));
  const others = uniqueClusters([
    ...(content.header.contexts ?? []).filter((cluster) => entryContexts.has(originalNameOf(cluster))),
    ...refs.flatMap(unreadClustersOf),
    ...steps.flatMap(({ header }) => header.otherContexts ?? []),
  ]).filter((cluster) => !editedContexts.has(originalNameOf(cluster)));
  return others.length > 0
    ? others.map(({ context = '', server, originalContext }) => ({ context, server, originalContext }))
    : undefined;
}

/** For the undo of a whole run: a warning for each cluster that may have more steps, and whose history was not read. */
export function unreadOtherClusterWarnings(store: TeamStore, { steps, content, refs }: OpenedRun): Diagnostic[] {
  if (!store.namespace || refs.length === 0 || content.header.run) return [];
  const triedServers = [...store.reached, ...store.unreachable].map(({ connection }) => connection.server);
  const withSteps = steps.flatMap(({ header }) => recordedClustersOf(header)).map(({ entryContext }) => entryContext);
  const runId = shortId(runIdOf(content.header));
  return uniqueClusters(steps.flatMap(({ header }) => header.otherContexts ?? []))
    .filter((cluster) => !triedServers.includes(cluster.server) && !withSteps.includes(originalNameOf(cluster)))
    .map((cluster) => warning('plan-cluster-not-read', { runId, recordedIn: describeCluster(cluster) }));
}

function uniqueClusters(clusters: ClusterAddress[]): ClusterAddress[] {
  return [...new Map(clusters.map((cluster) => [originalNameOf(cluster), cluster])).values()];
}

function originalNameOf({ context, originalContext }: ClusterAddress): string | undefined {
  return originalContext ?? context;
}
