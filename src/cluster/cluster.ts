import { setImmediate } from 'node:timers/promises';
import { warning } from '../model/diagnostics/diagnostic.ts';
import { countWithNoun, listFirstFew } from '../text/wording.ts';
import { RunError } from '../util/errors.ts';
import { ApiClient, type ApiClientCallbacks } from './client.ts';
import type { Connection } from './connection/connection.ts';
import { type DiscoveredResources, discoverResources, joinDiscovered } from './discovery.ts';
import { DiscoveryCache } from './discovery-cache.ts';
import { PrefetchingClient } from './prefetching-client.ts';
import { reviewSelf } from './self-subject-review.ts';

/** The reads that a run is about to do. It must use only the given cluster, and have no effect before a response arrives. */
type FirstReads = (cluster: Cluster) => Promise<unknown>;

/** A context in a run that names its contexts, for example with `--contexts`. */
interface NamedContext {
  context?: string;
  /** False if a command would need `--contexts` to use this context. */
  isCurrentContext?: boolean;
  /** What is wrong with the context's kubeconfig entry. Absent if the entry is valid. */
  kubeconfigError?: RunError;
}

/** One cluster of a run. Each cluster has its own credentials, retries, throttle and resource types. */
export class Cluster {
  /** The `context` in the references to this cluster's objects. It is set only in a run that names its contexts. */
  readonly context?: string;
  readonly isCurrentContext: boolean;
  readonly connection: Connection;
  /** Who the cluster says that we are. Absent unless the answer to `askForUser` has arrived. */
  user?: string;
  readonly kubeconfigError?: RunError;
  #client: ApiClient;
  #wantsUser = false;
  readonly note: (line: string) => void;
  #discovery?: Promise<DiscoveredResources>;

  /** The constructor sends no request. Aborting `signal` stops a credential plugin that is still running. */
  constructor(
    connection: Connection,
    events: ApiClientCallbacks,
    signal: AbortSignal,
    { context, isCurrentContext = true, kubeconfigError }: NamedContext = {},
  ) {
    this.context = context;
    this.isCurrentContext = isCurrentContext;
    this.connection = connection;
    this.kubeconfigError = kubeconfigError;
    this.note = (line) => events.note?.(context === undefined ? line : `context ${context}: ${line}`);
    this.#client = new ApiClient(
      connection,
      context === undefined ? events : callbacksWithContextName(events, context),
      signal,
    );
    if (connection.options.user.token && connection.user.tokenFile) events.warn(warning('token-flag-ignored', {}));
  }

  get client(): ApiClient {
    return this.#client;
  }

  /** Two contexts with the same address point to the same cluster. Two different addresses may also be one cluster. */
  get address(): string {
    const { server, cluster } = this.connection;
    return JSON.stringify([server, cluster['proxy-url'] || '', cluster['tls-server-name'] || '']);
  }

  /**
   * Lists the cluster's resource types, once. Every use of a cluster begins with this, so it fails if the cluster is
   * unusable. The result always comes from the server, or is confirmed by it.
   *
   * To save a round trip, the cached types are used to guess the requests of `firstReads` and to send them at once.
   * The caller then does those reads as usual, and gets the early responses where the guess was right.
   */
  discover(firstReads?: FirstReads): Promise<DiscoveredResources> {
    this.#discovery ??= this.kubeconfigError ? Promise.reject(this.kubeconfigError) : this.#askServer(firstReads);
    this.#sendUserRequest();
    return this.#discovery;
  }

  async #askServer(firstReads: FirstReads | undefined): Promise<DiscoveredResources> {
    const cache = new DiscoveryCache(this.address, this.connection.options.cacheDir);
    const cached = cache.read();
    if (cached && firstReads) await this.#prefetch(firstReads, joinDiscovered(cached));
    try {
      const answers = await discoverResources(this.client, cached);
      if (answers.some((answer, index) => answer !== cached?.[index])) cache.write(answers);
      return joinDiscovered(answers);
    } finally {
      // The caller makes its first requests in this turn of the event loop.
      void setImmediate().then(() => this.client.dropPrefetched());
    }
  }

  async #prefetch(firstReads: FirstReads, cached: DiscoveredResources): Promise<void> {
    const events: ApiClientCallbacks = { warn() {}, withTerminal: (use) => use() };
    const standIn = new Cluster(this.connection, events, AbortSignal.abort(), { context: this.context });
    standIn.#client = new PrefetchingClient(this.client, events);
    standIn.#discovery = Promise.resolve(cached);
    // An error such as "unknown type" may be the fault of the cache. If it is real, the caller will get it again.
    firstReads(standIn).catch(() => {});
    // This lets the reads start before discovery does.
    await setImmediate();
  }

  /** Asks who we are, together with the next `discover`. So an unused cluster is not contacted. */
  askForUser(): void {
    this.#wantsUser = !this.kubeconfigError;
  }

  #sendUserRequest(): void {
    if (!this.#wantsUser) return;
    this.#wantsUser = false;
    void reviewSelf(this.client).then((user) => {
      this.user = user;
    });
  }

  /**
   * Connects to the cluster, and returns the error if that fails, so that the run can continue with its other contexts.
   * In a run that does not name its contexts there is no other cluster, so the error is thrown instead.
   */
  async tryConnect(firstReads?: FirstReads): Promise<RunError | undefined> {
    try {
      await this.discover(firstReads);
      return undefined;
    } catch (error) {
      if (error instanceof RunError && this.context !== undefined) return error;
      throw error;
    }
  }
}

/** Adds the name of the context to each warning and log line, so that the user can tell the clusters apart. */
function callbacksWithContextName(
  { warn, log, withTerminal }: ApiClientCallbacks,
  context: string,
): ApiClientCallbacks {
  return {
    warn: (diagnostic) => warn({ ...diagnostic, contexts: [context] }),
    log: log && ((line) => log(`context ${context}: ${line}`)),
    withTerminal,
  };
}

type ContextAndServer = Pick<Connection, 'context' | 'server'>;

/** Names a cluster for a message, such as `context "prod" (https://prod.example.com)`. */
export function describeCluster({ context, server }: ContextAndServer): string {
  return context ? `context "${context}" (${server})` : server;
}

/** Describes a single cluster in full, and several clusters as in `20 contexts (a, b, c and 17 more)`. */
export function describeClusters(clusters: ContextAndServer[]): string {
  if (clusters.length <= 1) return clusters.map(describeCluster).join();
  const names = clusters.map(({ context, server }) => context ?? server);
  return `${clusters.length} contexts (${listFirstFew(names, 3)})`;
}

/** Names the contexts that were searched, as in ` in context prod` or ` in 4 of 5 contexts (a, b, c and 1 more)`. */
export function describeSearchedContexts(searched: Cluster[], requestedCount = searched.length): string {
  const names = searched.flatMap(({ connection }) => connection.context || []);
  if (requestedCount === 1 && searched.length === 1) return names.length > 0 ? ` in context ${names[0]}` : '';
  const searchedCount = searched.length < requestedCount ? `${searched.length} of ` : '';
  const nameList = names.length > 0 ? ` (${listFirstFew(names, 3)})` : '';
  return ` in ${searchedCount}${countWithNoun(requestedCount, 'context')}${nameList}`;
}
