import type { Cluster } from '../../cluster/cluster.ts';
import type { RecordedCluster } from '../../history/format.ts';
import type { OpenedRun } from '../../history/open.ts';
import { RunError, UsageError } from '../../util/errors.ts';
import { groupBy } from '../../util/group-by.ts';
import { hasAnyObject, MAX_ROUNDS, sampleForRound } from './find-objects.ts';

interface Pair {
  recorded: RecordedCluster;
  cluster: Cluster;
}

/**
 * Finds the context that reaches each of a file's clusters. The evidence is the uids of the file's objects: files do not
 * record an identity of the cluster, and a user who may edit the objects may also read them. A restored copy has the
 * same uids, so then the recorded address decides. It also decides if none of the objects is found.
 */
export async function matchByObjects(
  { file, content }: OpenedRun,
  recordedClusters: RecordedCluster[],
  clusters: Cluster[],
): Promise<{ pairs: Pair[]; errors: Map<Cluster, RunError> }> {
  const entriesByContext = groupBy(content.entries, ({ context }) => context);
  const allPairs = recordedClusters.flatMap((recorded) => clusters.map((cluster) => ({ recorded, cluster })));
  const errors = new Map<Cluster, RunError>();
  const found: Pair[] = [];

  for (let round = 0; round < MAX_ROUNDS; round++) {
    // A copy may lack some objects, so a context that has shown nothing yet stays a candidate for one more round.
    const open = allPairs.filter((pair) =>
      round < 2 ? !found.includes(pair) : !found.some((other) => overlaps(pair, other)),
    );
    await Promise.all(
      [...groupBy(open, ({ cluster }) => cluster)].map(async ([cluster, pairs]) => {
        if (round > 0 && errors.has(cluster)) return;
        for (const pair of pairs) {
          const sample = sampleForRound(entriesByContext.get(pair.recorded.entryContext) ?? [], round);
          const answer = await hasAnyObject(cluster, sample);
          if (answer instanceof RunError) errors.set(cluster, answer);
          else if (answer) found.push(pair);
        }
      }),
    );
  }

  // A cluster that is down at the recorded address must not lose its objects to a copy that is up.
  const unchecked = allPairs.filter((pair) => hasRecordedAddress(pair) && errors.has(pair.cluster));
  const candidates = allPairs.filter((pair) => found.includes(pair) || unchecked.includes(pair));
  const byObjects = candidates.filter(
    (pair) =>
      hasRecordedAddress(pair) || !candidates.some((other) => hasRecordedAddress(other) && overlaps(pair, other)),
  );
  const byAddress = allPairs.filter(
    (pair) => hasRecordedAddress(pair) && !byObjects.some((other) => overlaps(pair, other)),
  );
  const pairs = [...byObjects, ...byAddress].filter(({ recorded }) => entriesByContext.has(recorded.entryContext));
  refuseAmbiguity(file, pairs);
  return { pairs, errors };
}

function refuseAmbiguity(file: string, pairs: Pair[]): void {
  for (const { recorded, cluster } of pairs) {
    const contexts = pairs.filter((pair) => pair.recorded === recorded).map((pair) => pair.cluster.context);
    if (contexts.length > 1) {
      throw new UsageError(
        `${file} is for "${recorded.context ?? recorded.server}", which could be any of the contexts ${contexts.join(', ')}`,
        'They reach the same cluster, or one is a restored copy. Give --contexts only the one that you mean.',
      );
    }
    const names = pairs.filter((pair) => pair.cluster === cluster).map((pair) => pair.recorded.context ?? '');
    if (names.length > 1) throw sharedContextError(file, cluster, names);
  }
}

export function sharedContextError(file: string, { context }: Cluster, recordedNames: string[]): UsageError {
  return new UsageError(
    `the context "${context}" could be any of these contexts of ${file}: ${recordedNames.join(', ')}`,
    'They are the same cluster, or one is a restored copy. Use a kubeconfig with the recorded names and addresses.',
  );
}

function hasRecordedAddress({ recorded, cluster }: Pair): boolean {
  return recorded.server === cluster.connection.server;
}

function overlaps(a: Pair, b: Pair): boolean {
  return a.recorded === b.recorded || a.cluster === b.cluster;
}
