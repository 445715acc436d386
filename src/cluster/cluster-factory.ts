import { RunError } from '../util/errors.ts';
import type { ApiClientCallbacks } from './client.ts';
import { Cluster } from './cluster.ts';
import { type Connection, type ConnectionOptions, resolveConnection } from './connection/connection.ts';
import { type Kubeconfig, loadKubeconfig } from './connection/kubeconfig.ts';

/** Creates a `Cluster` for a context of the kubeconfig. The kubeconfig is read only once, because it may be a pipe. */
export class ClusterFactory {
  readonly #options: ConnectionOptions;
  readonly #events: ApiClientCallbacks;
  readonly #signal: AbortSignal;
  #loadedKubeconfig?: Kubeconfig;

  constructor(options: ConnectionOptions, events: ApiClientCallbacks, signal: AbortSignal) {
    this.#options = options;
    this.#events = events;
    this.#signal = signal;
  }

  get contextNames(): string[] {
    return [...this.#kubeconfig.contexts.keys()];
  }

  /** Creates the cluster of a single-cluster run. The references to its objects have no `context`. */
  forSingleCluster(context = this.#options.context): Cluster {
    return new Cluster(this.#connectionFor(context), this.#events, this.#signal);
  }

  /** Creates a cluster for a run that names its contexts. Returns the error if the kubeconfig entry is invalid. */
  forContext(context: string): Cluster | RunError {
    const isCurrentContext = context === (this.#options.context ?? this.#kubeconfig.currentContext);
    try {
      return new Cluster(this.#connectionFor(context), this.#events, this.#signal, { context, isCurrentContext });
    } catch (error) {
      if (error instanceof RunError) return error;
      throw error;
    }
  }

  /**
   * Creates a cluster that cannot connect, for a context of a plan or journal whose kubeconfig entry is invalid.
   * The objects of that context are then recorded as failed, so that a later step can still edit them.
   */
  forInvalidContext(context: string, server: string, kubeconfigError: RunError): Cluster {
    const connection = { server, context, namespace: 'default', cluster: {}, user: {}, options: this.#options };
    return new Cluster(connection, this.#events, this.#signal, { context, kubeconfigError });
  }

  #connectionFor(context: string | undefined): Connection {
    return resolveConnection({ ...this.#options, context }, this.#kubeconfig);
  }

  get #kubeconfig(): Kubeconfig {
    this.#loadedKubeconfig ??= loadKubeconfig(this.#options.kubeconfig);
    return this.#loadedKubeconfig;
  }
}
