import { RunError } from '../util/errors.ts';
import type { ClientEvents } from './client.ts';
import { Cluster } from './cluster.ts';
import { type Connection, type ConnectionOptions, resolveConnection } from './connection/connection.ts';
import { type Kubeconfig, loadKubeconfig } from './connection/kubeconfig.ts';

/** The clusters that a kubeconfig leads to. It is read once, when first needed, since it may be a pipe. */
export class ClusterFactory {
  readonly #options: ConnectionOptions;
  readonly #events: ClientEvents;
  readonly #signal: AbortSignal;
  #loaded?: Kubeconfig;

  constructor(options: ConnectionOptions, events: ClientEvents, signal: AbortSignal) {
    this.#options = options;
    this.#events = events;
    this.#signal = signal;
  }

  get contexts(): string[] {
    return [...this.#kubeconfig.contexts.keys()];
  }

  /** The cluster of a run that does not mark its objects with a context. */
  only(context = this.#options.context): Cluster {
    return new Cluster(this.#connection(context), this.#events, this.#signal);
  }

  /** One of a run's contexts, or what is wrong with its entry. */
  member(context: string): Cluster | RunError {
    try {
      return new Cluster(this.#connection(context), this.#events, this.#signal, { context });
    } catch (error) {
      if (error instanceof RunError) return error;
      throw error;
    }
  }

  /** Stands for a file's context whose entry is broken, so that its objects fail and stay on record. */
  standIn(context: string, server: string, fault: RunError): Cluster {
    const connection = { server, context, namespace: 'default', cluster: {}, user: {}, options: this.#options };
    return new Cluster(connection, this.#events, this.#signal, { context, fault });
  }

  #connection(context: string | undefined): Connection {
    return resolveConnection({ ...this.#options, context }, this.#kubeconfig);
  }

  get #kubeconfig(): Kubeconfig {
    this.#loaded ??= loadKubeconfig(this.#options.kubeconfig);
    return this.#loaded;
  }
}
