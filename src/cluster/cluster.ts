import type { Notice } from '../errors.ts';
import { Client, type ClientEvents } from './client.ts';
import { type Connection, type ConnectionOptions, resolveConnection } from './connection.ts';
import { type Discovery, discover } from './discovery.ts';

/** One of a run's clusters, with its own credentials, retries, throttle and types. */
export class Cluster {
  /** What its objects are marked with, in a run that names its contexts. */
  readonly context?: string;
  readonly connection: Connection;
  readonly client: Client;
  #discovery?: Promise<Discovery>;

  /** Reads the kubeconfig, and sends nothing yet. `signal` ends a credential plugin that is still running. */
  constructor(options: ConnectionOptions, events: ClientEvents, signal: AbortSignal, context?: string) {
    this.context = context;
    this.connection = resolveConnection({ ...options, context: context ?? options.context });
    this.client = new Client(this.connection, { ...events, warn: (notice) => events.warn(this.about(notice)) }, signal);
    if (options.user.token && this.connection.user.tokenFile) {
      events.warn({ message: "as in kubectl, the kubeconfig's tokenFile is used in place of --token" });
    }
  }

  discover(): Promise<Discovery> {
    this.#discovery ??= discover(this.client);
    return this.#discovery;
  }

  /** Says which cluster a notice is about, where there may be several. */
  about(notice: Notice): Notice {
    if (this.context === undefined) return notice;
    return { message: `context ${this.context}: ${notice.message}`, hints: notice.hints };
  }
}

/** `context "prod" (https://…)` */
export function describePlace({ context, server }: { context?: string; server: string }): string {
  return context ? `context "${context}" (${server})` : server;
}
