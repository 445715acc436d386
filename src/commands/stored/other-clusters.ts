import { Cluster, describeCluster } from '../../cluster/cluster.ts';
import type { ClusterFactory } from '../../cluster/cluster-factory.ts';
import { entryMayHaveChanged } from '../../history/entries.ts';
import { type ClusterAddress, recordedClustersOf, runIdOf, shortId } from '../../history/format.ts';
import type { OtherSteps } from '../../history/journal-arguments.ts';
import type { OpenedRun } from '../../history/open.ts';
import type { RunFile, RunFileHeader } from '../../history/schema.ts';
import { type TeamStore, unreadClustersOf } from '../../history/team-store.ts';
import { type Diagnostic, warning } from '../../model/diagnostics/diagnostic.ts';

/** The clusters of a step or an undo, by the context name that the entries have. */
type ClusterByEntryContext = Map<string | undefined, Cluster>;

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

/** Finds the run's other clusters in this machine's kubeconfig, for the printed command that undoes the run. */
export function locateOtherSteps(
  others: ClusterAddress[],
  earlierSteps: RunFile[],
  clusterByEntryContext: ClusterByEntryContext,
  factory: ClusterFactory,
): OtherSteps {
  // An earlier step may have been made on this machine, which can have other addresses than the plan.
  const addresses = [...earlierSteps.flatMap(({ header }) => header.contexts ?? []), ...others];
  const clusterFor = (name: string | undefined) =>
    clusterByEntryContext.get(name) ??
    addresses
      .filter((address) => originalNameOf(address) === name)
      .map((address) => clusterAtAddress(address, factory))
      .find(Boolean);
  const changedEntries = earlierSteps.flatMap(({ entries }) => entries.filter(({ result }) => result === 'changed'));
  const changedContexts = new Set(changedEntries.map(({ context }) => context));
  return {
    contexts: others.flatMap((address) => clusterFor(originalNameOf(address))?.context ?? []),
    hasChangedCurrentContext: [...changedContexts].some((name) => clusterFor(name)?.isCurrentContext),
  };
}

/** A context of the kubeconfig that has this address. One that also has the recorded name is preferred. */
export function clusterAtAddress({ server, context }: ClusterAddress, factory: ClusterFactory): Cluster | undefined {
  const atAddress = factory.contextNames
    .map((name) => factory.forContext(name))
    .filter((cluster) => cluster instanceof Cluster)
    .filter(({ connection }) => connection.server === server);
  return atAddress.find((cluster) => cluster.context === context) ?? atAddress[0];
}

/**
 * With a history namespace, a printed command may have `--contexts`, and a step may be stored where it was not looked
 * for. So the undo of a run names each cluster that it leaves out, if the run changed that cluster or may have.
 */
export function warningsForLeftOutClusters(
  store: TeamStore,
  { steps, content, refs }: OpenedRun,
  clusterByEntryContext: ClusterByEntryContext,
): Diagnostic[] {
  if (!store.namespace || refs.length === 0) return [];
  const detailsOf = (cluster: ClusterAddress) => ({
    runId: shortId(runIdOf(content.header)),
    recordedIn: describeCluster(cluster),
  });
  const changedContexts = new Set(content.entries.filter(entryMayHaveChanged).map(({ context }) => context));
  const leftOut = recordedClustersOf(content.header).filter(
    ({ entryContext }) => changedContexts.has(entryContext) && !clusterByEntryContext.has(entryContext),
  );
  const triedServers = [...store.reached, ...store.unreachable].map(({ connection }) => connection.server);
  const unread = uniqueClusters(steps.flatMap(({ header }) => header.otherContexts ?? [])).filter(
    (cluster) => !triedServers.includes(cluster.server) && !changedContexts.has(originalNameOf(cluster)),
  );
  return [
    ...leftOut.map((cluster) => warning('run-partly-undone', detailsOf(cluster))),
    ...unread.map((cluster) => warning('plan-cluster-not-read', detailsOf(cluster))),
  ];
}

function uniqueClusters(clusters: ClusterAddress[]): ClusterAddress[] {
  return [...new Map(clusters.map((cluster) => [originalNameOf(cluster), cluster])).values()];
}

function originalNameOf({ context, originalContext }: ClusterAddress): string | undefined {
  return originalContext ?? context;
}
