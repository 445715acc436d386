import type { Cluster } from '../../cluster/cluster.ts';
import type { ClusterFactory } from '../../cluster/cluster-factory.ts';
import { listJournals } from '../../history/find-journals.ts';
import { runIdOf } from '../../history/format.ts';
import type { JournalRef } from '../../history/journal-store.ts';
import { isRunId, type OpenedRun, openPlanOrRun } from '../../history/open.ts';
import { partsOf, type TeamStore, unreadClustersOf } from '../../history/team-store.ts';
import { RunError, UsageError } from '../../util/errors.ts';
import { type ClusterFlags, clustersOfCommand } from '../choose-clusters.ts';
import { kubeconfigClusters } from './kubeconfig-clusters.ts';

/**
 * Opens a file, or a run by its id. With a history namespace, an id is looked up in the clusters of the command line.
 * Unless that limits the clusters, the run's other clusters are read too, if the kubeconfig has them.
 */
export async function openFromHistory(
  store: TeamStore,
  fileOrId: string,
  flags: ClusterFlags,
  factory: ClusterFactory,
  isFinishing = false,
): Promise<OpenedRun> {
  if (!store.namespace || !isRunId(fileOrId)) return openPlanOrRun(store, fileOrId);

  const findSteps = async () => {
    const { journals } = await listJournals(store);
    return journals.filter(({ header }) =>
      [header.id, runIdOf(header)].some((id) => id.startsWith(fileOrId.toLowerCase())),
    );
  };
  const mayAddContexts = !flags.contexts && flags.singleContextFlags.length === 0;
  // A local run that names its contexts has no use for the current context.
  if (mayAddContexts) await store.readFrom(clustersToAdd(await findSteps(), factory, isFinishing));
  if (store.reached.length + store.unreachable.length === 0)
    await store.readFrom(clustersOfCommand(flags, factory).clusters);
  if (mayAddContexts) await store.readFrom(clustersToAdd(await findSteps(), factory, isFinishing));

  return openPlanOrRun(store, fileOrId).catch((error) => {
    if (!(error instanceof UsageError) || store.unreachable.length === 0) throw error;
    // The command line may be right, so this is no usage error.
    throw new RunError(error.message, ...store.whyUnreachable(), ...error.hints);
  });
}

/**
 * The other clusters to read for these steps. These are the contexts that still have their recorded name and address.
 * For a part that is not read yet, a context with only the same address or only the same name is tried too.
 * Unless the run is being finished, so are the clusters in which only other steps of the run may have stored a part.
 */
function clustersToAdd(steps: JournalRef[], factory: ClusterFactory, isFinishing: boolean): Cluster[] {
  const recorded = steps.flatMap(partsOf).flatMap(({ header }) => header.contexts ?? []);
  if (recorded.length === 0) return [];
  const { findByName, findByNameAndAddress, findAtAddress } = kubeconfigClusters(factory);

  const stored = new Set(
    steps
      .flatMap(partsOf)
      .flatMap(({ part, header }) => part?.storedContexts ?? header.contexts?.map(({ context }) => context) ?? []),
  );
  // A step that was killed at its start may have a part that the others do not name yet. It has patched nothing there.
  const mayHavePart = new Set(
    isFinishing ? steps.flatMap(partsOf).flatMap(({ part }) => part?.unpatchedContexts ?? []) : [],
  );
  const asRecorded = recorded
    .filter(({ context }) => stored.has(context) || mayHavePart.has(context))
    .map(findByNameAndAddress);
  const mayHaveUnreadPart = steps
    .flatMap(unreadClustersOf)
    .map((address) => findAtAddress(address) ?? findByName(address));
  const mayHaveOtherSteps = (isFinishing ? [] : steps)
    .flatMap(({ header }) => header.otherContexts ?? [])
    .map(findAtAddress);
  return [...new Set([...asRecorded, ...mayHaveUnreadPart, ...mayHaveOtherSteps])].filter(
    (cluster) => cluster !== undefined,
  );
}
