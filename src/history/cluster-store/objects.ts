import type { V1Lease, V1ObjectMeta, V1Secret } from '@kubernetes/client-node';
import { ApiError } from '../../cluster/api-error.ts';
import type { ApiRequest } from '../../cluster/client.ts';
import type { Cluster } from '../../cluster/cluster.ts';
import { apiPath } from '../../cluster/discovery.ts';
import { ResourceClient } from '../../cluster/resource-client.ts';
import { type Resource, resourceTypeName } from '../../model/resource.ts';

/** Every cluster has both types, so they need no discovery. */
const BUILT_IN = { singular: '', shortNames: [], categories: [], namespaced: true, verbs: [] };
const SECRETS: Resource = { ...BUILT_IN, apiVersion: 'v1', kind: 'Secret', plural: 'secrets' };
const LEASES: Resource = { ...BUILT_IN, apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', plural: 'leases' };

/** The answer to a write would repeat up to 1 MiB of data. */
const ONLY_METADATA = 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json';

type RequestOptions = Pick<ApiRequest, 'isOptional' | 'signal'>;

export type Secrets = HistoryObjects<V1Secret>;
export type Leases = HistoryObjects<V1Lease>;

export function secretsIn(cluster: Cluster, namespace: string): Secrets {
  return new HistoryObjects(cluster, namespace, SECRETS);
}

export function leasesIn(cluster: Cluster, namespace: string): Leases {
  return new HistoryObjects(cluster, namespace, LEASES);
}

export function hasReason(error: unknown, ...reasons: string[]): boolean {
  return error instanceof ApiError && reasons.includes(error.reason ?? '');
}

/** The objects of one built-in type in the history namespace. */
class HistoryObjects<Item extends { metadata?: V1ObjectMeta }> {
  readonly namespace: string;
  readonly #cluster: Cluster;
  readonly #resource: Resource;

  constructor(cluster: Cluster, namespace: string, resource: Resource) {
    this.namespace = namespace;
    this.#cluster = cluster;
    this.#resource = resource;
  }

  async listMetadata(labelSelector: string): Promise<V1ObjectMeta[]> {
    const found: V1ObjectMeta[] = [];
    const client = new ResourceClient(this.#cluster, this.#resource, { labelSelector });
    for await (const { items } of client.list(this.namespace)) {
      for (const { object } of items) found.push(object.metadata as V1ObjectMeta);
    }
    return found;
  }

  /** Returns `undefined` if the object does not exist. */
  async read(name: string, options?: RequestOptions): Promise<Item | undefined> {
    try {
      return await this.#request([name], { ...options });
    } catch (error) {
      if (hasReason(error, 'NotFound')) return undefined;
      throw error;
    }
  }

  /** Returns the new resourceVersion, or `undefined` if the object exists already. */
  async create(item: Item): Promise<string | undefined> {
    const { apiVersion, kind } = this.#resource;
    try {
      return await this.#write([], { send: { method: 'POST', body: { apiVersion, kind, ...item } } });
    } catch (error) {
      if (hasReason(error, 'AlreadyExists')) return undefined;
      throw error;
    }
  }

  /** Returns the new resourceVersion, or `undefined` if the object no longer has the given one. */
  async patch(
    name: string,
    resourceVersion: string,
    item: Item,
    options?: RequestOptions,
  ): Promise<string | undefined> {
    try {
      return await this.#write([name], {
        ...options,
        patch: { ...item, metadata: { ...item.metadata, resourceVersion } },
      });
    } catch (error) {
      if (hasReason(error, 'Conflict')) return undefined;
      throw error;
    }
  }

  async delete(name: string, resourceVersion: string, options?: RequestOptions): Promise<void> {
    await this.#request([name], {
      ...options,
      send: { method: 'DELETE', body: { preconditions: { resourceVersion } } },
    });
  }

  async #write(name: string[], request: Partial<ApiRequest>): Promise<string> {
    const { metadata } = await this.#request(name, { ...request, accept: ONLY_METADATA });
    // A gateway may answer 200 with unrelated JSON.
    if (!metadata?.resourceVersion) throw new ApiError(`the answer is not a ${this.#resource.kind}`);
    return metadata.resourceVersion;
  }

  #request(name: string[], request: Partial<ApiRequest>): Promise<Item> {
    const { apiVersion, plural } = this.#resource;
    return this.#cluster.client.request({
      ...request,
      path: [...apiPath(apiVersion), 'namespaces', this.namespace, plural, ...name],
      // The circuit breaker counts these requests apart from those for the edited objects.
      target: { type: `${resourceTypeName(this.#resource)} of the history`, namespace: this.namespace },
    });
  }
}
