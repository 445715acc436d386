import { type Cluster, describeCluster } from '../../cluster/cluster.ts';
import type { ClusterFactory } from '../../cluster/cluster-factory.ts';
import { entryMayHaveChanged } from '../../history/entries.ts';
import {
  type ClusterAddress,
  entryContextOf,
  recordedClustersOf,
  runIdOf,
  shortId,
  uniqueClusters,
} from '../../history/format.ts';
import type { OtherSteps } from '../../history/journal-arguments.ts';
import type { OpenedRun } from '../../history/open.ts';
import type { RunFile, RunFileHeader } from '../../history/schema.ts';
import { type TeamStore, unreadClustersOf } from '../../history/team-store.ts';
import { type Diagnostic, warning } from '../../model/diagnostics/diagnostic.ts';
import type { Plan } from '../../plan/plan.ts';
import { kubeconfigClusters } from './kubeconfig-clusters.ts';

/** The clusters of a step or an undo, by the context name that the entries have. */
type ClusterByEntryContext = Map<string | undefined, Cluster>;

/**
 * A step stores its journal only in the clusters that it edits. So it also records the run's other clusters, or an undo
 * on another machine would not know where to look for the other steps.
 */
export function otherClustersOfRun(
  { steps, content, refs }: OpenedRun,
  { items }: Plan<unknown>,
  entryContextByContext: Map<string | undefined, string | undefined>,
): RunFileHeader['otherContexts'] {
  const editedContexts = new Set(
    items.flatMap(({ edit, preview }) =>
      edit && preview.result !== 'unchanged' ? [entryContextByContext.get(edit.ref.context)] : [],
    ),
  );
  const entryContexts = new Set(content.entries.map(({ context }) => context));
  const others = uniqueClusters([
    ...(content.header.contexts ?? []).filter((cluster) => entryContexts.has(entryContextOf(cluster))),
    ...refs.flatMap(unreadClustersOf),
    ...steps.flatMap(({ header }) => header.otherContexts ?? []),
  ]).filter((cluster) => !editedContexts.has(entryContextOf(cluster)));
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
  const { findAtAddress } = kubeconfigClusters(factory);
  const clusterFor = (name: string | undefined) =>
    clusterByEntryContext.get(name) ??
    addresses
      .filter((address) => entryContextOf(address) === name)
      .map(findAtAddress)
      .find(Boolean);
  const changedEntries = earlierSteps.flatMap(({ entries }) => entries.filter(({ result }) => result === 'changed'));
  const changedContexts = new Set(changedEntries.map(({ context }) => context));
  return {
    contexts: others.flatMap((address) => clusterFor(entryContextOf(address))?.context ?? []),
    hasChangedCurrentContext: [...changedContexts].some((name) => clusterFor(name)?.isCurrentContext),
  };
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
    (cluster) => !triedServers.includes(cluster.server) && !changedContexts.has(entryContextOf(cluster)),
  );
  return [
    ...leftOut.map((cluster) => warning('run-partly-undone', detailsOf(cluster))),
    ...unread.map((cluster) => warning('plan-cluster-not-read', detailsOf(cluster))),
  ];
}
