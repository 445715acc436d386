import { countWithNoun, listFirstFew } from '../text/wording.ts';
import { type Notice, RunError } from '../util/errors.ts';
import { Client, type ClientEvents } from './client.ts';
import type { Connection } from './connection/connection.ts';
import { type Discovery, discover } from './discovery.ts';

/** A cluster's part in a run that names its contexts. */
export interface Membership {
  context?: string;
  /** Why its entry in the kubeconfig cannot be used. */
  fault?: RunError;
}

/** One of a run's clusters, with its own credentials, retries, throttle and types. */
export class Cluster {
  /** What its objects are marked with, in a run that names its contexts. */
  readonly context?: string;
  readonly connection: Connection;
  readonly client: Client;
  readonly #fault?: RunError;
  #discovery?: Promise<Discovery>;

  /** Sends nothing yet. `signal` ends a credential plugin that is still running. */
  constructor(connection: Connection, events: ClientEvents, signal: AbortSignal, { context, fault }: Membership = {}) {
    const { warn, log, withTerminal } = events;
    this.context = context;
    this.connection = connection;
    this.#fault = fault;
    const own: ClientEvents = {
      warn: (notice) => warn(this.about(notice)),
      log: log && ((message) => log(this.about({ message }).message)),
      withTerminal,
    };
    this.client = new Client(connection, own, signal);
    if (connection.options.user.token && connection.user.tokenFile) {
      warn({ message: "as in kubectl, the kubeconfig's tokenFile is used in place of --token" });
    }
  }

  /** The same for two contexts that are known to reach one cluster. Those that differ may still do so. */
  get address(): string {
    const { server, cluster } = this.connection;
    return JSON.stringify([server, cluster['proxy-url'] || '', cluster['tls-server-name'] || '']);
  }

  /** Comes before every other request, and so fails if the cluster cannot be used at all. */
  discover(): Promise<Discovery> {
    this.#discovery ??= this.#fault ? Promise.reject(this.#fault) : discover(this.client);
    return this.#discovery;
  }

  /** Why one of a run's contexts cannot be used, if so. The others go on, whereas a run's only cluster throws. */
  async outage(): Promise<RunError | undefined> {
    try {
      await this.discover();
      return undefined;
    } catch (error) {
      if (error instanceof RunError && this.context !== undefined) return error;
      throw error;
    }
  }

  /** Says which cluster a notice is about, where there may be several. */
  about(notice: Notice): Notice {
    return this.context === undefined ? notice : aboutContexts([this.context], notice);
  }
}

export function aboutContexts(contexts: string[], { message, hints }: Notice): Notice {
  return { message: `context${contexts.length > 1 ? 's' : ''} ${contexts.join(', ')}: ${message}`, hints };
}

type Place = Pick<Connection, 'context' | 'server'>;

/** `context "prod" (https://…)` */
export function describeCluster({ context, server }: Place): string {
  return context ? `context "${context}" (${server})` : server;
}

/** One place in full, or `20 contexts (a, b, c and 17 more)`. */
export function describeClusters(places: Place[]): string {
  if (places.length <= 1) return places.map(describeCluster).join();
  const names = places.map(({ context, server }) => context ?? server);
  return `${places.length} contexts (${listFirstFew(names, 3)})`;
}

/** ` in context prod`, or ` in 4 of 5 contexts (a, b, c and 1 more)`, which names those that were searched. */
export function describeContexts(searched: Cluster[], wanted = searched.length): string {
  const names = searched.flatMap(({ connection }) => connection.context || []);
  if (wanted === 1 && searched.length === 1) return names.length > 0 ? ` in context ${names[0]}` : '';
  const share = searched.length < wanted ? `${searched.length} of ` : '';
  return ` in ${share}${countWithNoun(wanted, 'context')}${names.length > 0 ? ` (${listFirstFew(names, 3)})` : ''}`;
}
