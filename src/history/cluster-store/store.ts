import { type Cluster, describeCluster } from '../../cluster/cluster.ts';
import { warning } from '../../model/diagnostics/diagnostic.ts';
import { RunError } from '../../util/errors.ts';
import type { JournalStore } from '../journal-store.ts';
import { takeLease } from './held-leases.ts';
import { secretsIn } from './objects.ts';
import type { PartReader } from './read-parts.ts';
import { PartWriter } from './write-part.ts';

/**
 * Keeps one cluster's parts of journals, as Secrets in one namespace.
 *
 * A step has one part for each context in which it had objects. All its parts have the same header, except that
 * `objects` counts only the part's own entries, and that `user` is the name that this cluster gives. So the parts with
 * one `header.id` make one journal: join their entries, and add up `objects` and the final counts. The journal is whole
 * if there is a part for each of `part.storedContexts`. Context names and server URLs are those of the machine that
 * made the run. `part.context` says which of them is this cluster, so `list` ignores the filter's `servers`.
 *
 * `list` downloads only metadata. Its headers have an empty `selection` and no `narrowing`, `rules` or `lists`, which
 * only `read` returns. `readSummary` and `mayHaveEntries` send no request. A `file` is only a name for messages.
 * Each method throws an `ApiError` if the cluster is down or refuses.
 */
export function clusterStore(cluster: Cluster, namespace: string): JournalStore {
  const secrets = secretsIn(cluster, namespace);
  // The code that reads is loaded on demand, because a plain edit only writes and the schemas are slow to load.
  let reader: Promise<PartReader> | undefined;
  const loadReader = () => (reader ??= import('./read-parts.ts').then(({ PartReader }) => new PartReader(secrets)));
  const onlyPart = { context: cluster.context, storedContexts: [], unpatchedContexts: [] };
  return {
    location: `the namespace ${namespace} of ${describeCluster(cluster.connection)}`,
    async *list(filter = {}) {
      yield* await (await loadReader()).list(filter);
    },
    read: async (journal) => (await loadReader()).read(journal),
    readSummary: async (journal) => (await loadReader()).finalCountsOf(journal),
    async create(header, lines, { part = onlyPart }) {
      const writer = new PartWriter(secrets, header, part);
      await writer.start(lines);
      return writer;
    },
    async markRunWithoutJournal(header, warn) {
      // `--undo last` ignores undos, so an undo needs no marker.
      if (header.undo) return { remove: async () => {} };
      // The user asked for no record, so the marker has neither the command nor the message.
      const marker = new PartWriter(secrets, { ...header, command: undefined, message: undefined }, onlyPart);
      try {
        await cluster.discover();
        await marker.updatePart({ withoutJournal: 'may have changed' });
      } catch (error) {
        if (!(error instanceof RunError)) throw error;
        warn(warning('run-not-in-cluster-history', { namespace, cause: error.message }));
        return { remove: async () => {} };
      }
      // A writer may not delete Secrets. A marker that stays as it is only makes `--undo last` ask for an id.
      return { remove: () => marker.updatePart({ withoutJournal: 'changed nothing' }).catch(() => {}) };
    },
    lockRun: (runId) => takeLease(cluster, namespace, runId),
    // A run that cannot store its part patches nothing, so no newer run is missing here.
    whyNotWritable: async () => undefined,
  };
}
