import { describeCluster } from '../../cluster/cluster.ts';
import { originalContextOf, type RecordedCluster, recordedClustersOf, runIdOf, shortId } from '../../history/format.ts';
import type { JournalRef } from '../../history/journal-store.ts';
import type { OpenedRun } from '../../history/open.ts';
import { isJoined, partsOf, type TeamStore, unreadClustersOf } from '../../history/team-store.ts';
import { type Diagnostic, errorDiagnostic } from '../../model/diagnostics/diagnostic.ts';
import { UsageError } from '../../util/errors.ts';
import type { ClusterFlags } from '../choose-clusters.ts';

/**
 * Makes sure that a run from the clusters is not taken for a shorter one. A part that was not found is an error if a
 * cluster is down, and is fine if `--contexts` plainly leaves it out. In any other case the run is refused.
 */
export function checkParts(
  store: TeamStore,
  { refs, steps, content }: OpenedRun,
  { contexts }: Pick<ClusterFlags, 'contexts'>,
): Diagnostic[] {
  const runId = shortId(runIdOf(content.header));
  const [ambiguity] = refs.filter(isJoined).flatMap(({ ambiguities }) => ambiguities);
  if (ambiguity) {
    throw new UsageError(
      `several contexts have the same part of the run ${runId}: ${ambiguity.join(', ')}`,
      'One may be a restored copy of the other. Give --contexts only the one that you mean.',
    );
  }

  const clustersRead = steps.flatMap(({ header }) => recordedClustersOf(header));
  const hasOnlyClustersOfRun = store.reached.every(({ connection }) =>
    clustersRead.some(({ server }) => server === connection.server),
  );
  const unread = new Map(refs.flatMap(unreadClustersOf).map((cluster) => [cluster.entryContext, cluster]));
  return [...unread.values()].flatMap((cluster) => {
    const details = { runId, recordedIn: describeCluster(cluster) };
    const wasReached =
      isReached(store, cluster) || clustersRead.some(({ entryContext }) => entryContext === cluster.entryContext);
    if (!wasReached) {
      if (store.unreachable.length > 0) return errorDiagnostic('journal-part-not-read', details);
      if (contexts && hasOnlyClustersOfRun) return [];
    }
    throw new UsageError(
      `the part of the run ${runId} for ${details.recordedIn} ${wasReached ? 'is missing' : 'was not found'}`,
      wasReached
        ? 'Restore its Secrets from a backup, or use the journal file on the machine that made the run.'
        : "Give --contexts a context for each of the run's clusters. If you did, the part's Secrets were deleted.",
      'To go on without that part, give --contexts only the other clusters of the run.',
    );
  });
}

/** An error for each part that is missing from a cluster which was read. */
export function missingPartErrors(store: TeamStore, journals: JournalRef[]): Diagnostic[] {
  return journals.flatMap((journal) =>
    unreadClustersOf(journal)
      .filter((cluster) => isReached(store, cluster))
      .map((cluster) =>
        errorDiagnostic('journal-part-not-read', {
          runId: shortId(runIdOf(journal.header)),
          recordedIn: describeCluster(cluster),
        }),
      ),
  );
}

/** The clusters have no record of the objects in a context that could not store its part. */
export function unpatchedContextErrors({ refs, content }: OpenedRun): Diagnostic[] {
  const runId = shortId(runIdOf(content.header));
  const known = new Set([
    ...content.entries.map(({ context }) => context),
    ...refs.flatMap(unreadClustersOf).map(({ entryContext }) => entryContext),
  ]);
  const unpatched = refs
    .flatMap(partsOf)
    .flatMap(
      ({ part, header }) => part?.unpatchedContexts.filter((name) => !known.has(originalContextOf(header, name))) ?? [],
    );
  return [...new Set(unpatched)].map((contextName) =>
    errorDiagnostic('context-not-in-journal', { runId, contextName }),
  );
}

/** One address, such as that of a tunnel, may lead to another cluster on each machine. So the name has to match too. */
function isReached(store: TeamStore, { server, context }: RecordedCluster): boolean {
  return store.reached.some(({ connection }) => connection.server === server && connection.context === context);
}
