import type { Cluster } from '../cluster/cluster.ts';
import { type Diagnostic, errorDiagnostic } from '../model/diagnostics/diagnostic.ts';
import { RunError } from '../util/errors.ts';
import { groupBy } from '../util/group-by.ts';
import { clusterStore } from './cluster-store/store.ts';
import { defaultJournalStore } from './default-store.ts';
import { type RecordedCluster, runIdOf } from './format.ts';
import { type FoundPart, type JoinedJournal, joinParts } from './join-parts.ts';
import type {
  FinalCounts,
  HistoryFilter,
  HistoryItem,
  JournalRef,
  JournalStore,
  StepSummary,
} from './journal-store.ts';
import type { RunFile } from './schema.ts';

/** What one cluster has in the history namespace, or why that is not known. */
interface ClusterHistory {
  cluster: Cluster;
  store: JournalStore;
  items: HistoryItem[];
  error?: RunError;
}

/**
 * Reads the state folder and the history namespace of some clusters as one history. A journal that the state folder has
 * is read from there, because that copy has all clusters. Without a namespace, this is only the state folder.
 */
export class TeamStore implements JournalStore {
  readonly local = defaultJournalStore();
  readonly namespace?: string;
  readonly #histories: ClusterHistory[] = [];
  #clustersOfRun: Cluster[] = [];

  readonly create = this.local.create;
  readonly markRunWithoutJournal = this.local.markRunWithoutJournal;

  constructor(namespace: string | undefined) {
    this.namespace = namespace;
  }

  get location(): string {
    return [this.local, ...this.#histories.map(({ store }) => store)].map(({ location }) => location).join(' or ');
  }

  /** The clusters whose history was read. */
  get reached(): Cluster[] {
    return this.#histories.flatMap(({ cluster, error }) => (error ? [] : cluster));
  }

  get unreachable(): Cluster[] {
    return this.#histories.flatMap(({ cluster, error }) => (error ? cluster : []));
  }

  /** Lists the history of each of these clusters, once. A cluster that fails is remembered, and the others go on. */
  async readFrom(clusters: Cluster[]): Promise<void> {
    const { namespace } = this;
    if (!namespace) return;
    const added = clusters.filter((cluster) => !this.#histories.some((known) => isSameContext(known.cluster, cluster)));
    this.#histories.push(...(await Promise.all(added.map((cluster) => listCluster(cluster, namespace)))));
  }

  /** Reads from the clusters that a run is about to patch, and makes `lockRun` lock the run in them. */
  async useForRun(clusters: Cluster[]): Promise<void> {
    await this.readFrom(clusters);
    this.#clustersOfRun = clusters;
  }

  unreachableErrors(): Diagnostic[] {
    return this.#histories.flatMap(({ store, error }) =>
      error ? errorDiagnostic('history-unreachable', { location: store.location, cause: error.message }) : [],
    );
  }

  whyUnreachable(): string[] {
    return this.#histories.flatMap(({ store, error }) =>
      error ? `Cannot read the history in ${store.location}: ${error.message}` : [],
    );
  }

  async *list(filter: HistoryFilter = {}): AsyncGenerator<HistoryItem> {
    if (this.#histories.length === 0) return yield* this.local.list(filter);
    const localItems = await collect(this.local.list(filter));
    const found = this.#histories.flatMap(({ cluster, store, items }) =>
      items.map((item) => ({ item, cluster, store })),
    );
    const foundById = groupBy(found, ({ item }) => idOf(item));
    const localById = new Map(localItems.map((item) => [idOf(item), item]));

    /** The best that is known of a journal. One damaged part makes the clusters' copy unreadable as a whole. */
    function wholeJournal(id: string): HistoryItem {
      const local = localById.get(id);
      const inClusters = foundById.get(id) ?? [];
      if (local?.is === 'journal') {
        const users = inClusters.map(({ item }) => (item.is === 'journal' ? item.header.user : undefined));
        return { ...local, header: { ...local.header, user: local.header.user ?? users.find(Boolean) } };
      }
      const damaged = inClusters.find(({ item }) => item.is === 'unreadable');
      if (damaged) return { ...damaged.item, ...{ isInCluster: true } };
      const parts = inClusters.flatMap(({ item, ...where }) => (item.is === 'journal' ? { ref: item, ...where } : []));
      return parts.length > 0 ? { is: 'journal', ...joinParts(parts) } : (local as HistoryItem);
    }

    const matchesFilter = (item: HistoryItem) =>
      createdOf(item) >= (filter.since ?? '') && (filter.id === undefined || idOf(item) === filter.id);
    const lists = this.#histories.map(({ items }) => items.filter(matchesFilter));
    // Each cluster orders its runs by its own clock. This machine's clock orders only the runs that are stored in no cluster.
    const onlyLocal = localItems.filter((item) => idOf(item) === undefined || !foundById.has(idOf(item)));
    const listedIds = new Set<string>();
    for (const item of mergeNewestFirst([...lists, onlyLocal])) {
      const id = idOf(item);
      if (id === undefined) yield item;
      else if (!listedIds.has(id)) yield wholeJournal(id);
      if (id !== undefined) listedIds.add(id);
    }
  }

  async read(journal: JournalRef): Promise<RunFile> {
    if (!isJoined(journal)) return this.local.read(journal);
    const contents = await Promise.all(journal.parts.map(({ store, ref }) => store.read(ref)));
    // A listed header lacks the fields that can be large.
    const { selection, narrowing, rules, lists } = (contents.find(({ entries }) => entries.length > 0) ?? journal)
      .header;
    return {
      header: { ...journal.header, selection, narrowing, rules, lists },
      entries: contents.flatMap(({ entries }) => entries),
    };
  }

  async readSummary(journal: JournalRef): Promise<StepSummary | undefined> {
    if (!isJoined(journal)) return this.local.readSummary(journal);
    const counts = await Promise.all(journal.parts.map(({ store, ref }) => store.readSummary(ref)));
    if (counts.includes(undefined)) return undefined;
    const sumOf = (field: keyof FinalCounts) => counts.reduce((sum, count) => sum + (count?.[field] ?? 0), 0);
    return { changed: sumOf('changed'), unknown: sumOf('unknown') || undefined };
  }

  async lockRun(runId: string): Promise<boolean> {
    const { namespace } = this;
    if (!(await this.local.lockRun(runId))) return false;
    if (!namespace) return true;
    const locks = this.#clustersOfRun.map((cluster) =>
      clusterStore(cluster, namespace)
        .lockRun(runId)
        .catch((error) => {
          // The other clusters go on. The recorder does not let the run patch a cluster where it has no lock.
          if (error instanceof RunError) return true;
          throw error;
        }),
    );
    if (!(await Promise.all(locks)).every(Boolean)) return false;

    // The run was read before it was locked. If its holder has ended since, what was read is out of date.
    const before = await this.#progressOfRun(runId);
    await Promise.all(
      this.#histories.map(async ({ cluster, error }, index) => {
        const again = error ? undefined : await listCluster(cluster, namespace);
        if (again && !again.error) this.#histories[index] = again;
      }),
    );
    return before === (await this.#progressOfRun(runId));
  }

  /** A text that changes when a step of the run starts or ends in a cluster. */
  async #progressOfRun(runId: string): Promise<string> {
    const progress = this.#histories.flatMap(({ store, items }) =>
      items
        .filter((item) => item.is === 'journal')
        .filter(({ header }) => runIdOf(header) === runId)
        .map(async (part) => [part.file, await store.readSummary(part)]),
    );
    return JSON.stringify(await Promise.all(progress));
  }

  /** With a namespace, the clusters have the runs that the state folder could not take. */
  async whyNotWritable(): Promise<string | undefined> {
    return this.namespace ? undefined : this.local.whyNotWritable();
  }
}

export function isJoined(journal: JournalRef): journal is JoinedJournal {
  return 'parts' in journal;
}

export function isFromCluster(item: object): boolean {
  return 'parts' in item || 'isInCluster' in item;
}

/** The parts of a journal that clusters have, or else the journal itself. */
export function partsOf(journal: JournalRef): JournalRef[] {
  return isJoined(journal) ? journal.parts.map(({ ref }: FoundPart) => ref) : [journal];
}

export function unreadClustersOf(journal: JournalRef): RecordedCluster[] {
  return isJoined(journal) ? journal.unread : [];
}

async function listCluster(cluster: Cluster, namespace: string): Promise<ClusterHistory> {
  const store = clusterStore(cluster, namespace);
  try {
    if (cluster.kubeconfigError) throw cluster.kubeconfigError;
    return { cluster, store, items: await collect(store.list()) };
  } catch (error) {
    if (error instanceof RunError) return { cluster, store, items: [], error };
    throw error;
  }
}

function isSameContext(a: Cluster, b: Cluster): boolean {
  return a.connection.context === b.connection.context && a.address === b.address;
}

function idOf(item: HistoryItem): string | undefined {
  if (item.is === 'run without journal') return undefined;
  return item.is === 'journal' ? item.header.id : item.id;
}

function createdOf(item: HistoryItem): string {
  return item.is === 'journal' ? item.header.created : item.created;
}

/** Keeps the order within each list. */
function* mergeNewestFirst(lists: HistoryItem[][]): Generator<HistoryItem> {
  const stacks = lists.map((list) => list.toReversed());
  const timeOf = (stack: HistoryItem[]) => (stack.length > 0 ? createdOf(stack.at(-1) as HistoryItem) : '');
  while (stacks.some((stack) => stack.length > 0)) {
    const newest = stacks.filter(({ length }) => length > 0).reduce((a, b) => (timeOf(b) > timeOf(a) ? b : a));
    yield newest.pop() as HistoryItem;
  }
}

async function collect(items: AsyncIterable<HistoryItem>): Promise<HistoryItem[]> {
  const all: HistoryItem[] = [];
  for await (const item of items) all.push(item);
  return all;
}
