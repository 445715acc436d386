import { ApiError } from '../../cluster/api-error.ts';
import type { Cluster } from '../../cluster/cluster.ts';
import { type FetchedObject, ResourceClient } from '../../cluster/resource-client.ts';
import { reason } from '../../model/diagnostics/diagnostic.ts';
import { type KubeObject, toObjectRef } from '../../model/object.ts';
import type { Resource } from '../../model/resource.ts';
import type { Candidate, NamespaceLookup } from '../../rules/evaluator.ts';

/** For more Namespaces than this, one list request is cheaper than a GET request for each. */
const MAX_SEPARATE_GETS = 20;

const NAMESPACE_RESOURCE: Resource = {
  apiVersion: 'v1',
  kind: 'Namespace',
  plural: 'namespaces',
  singular: 'namespace',
  shortNames: [],
  categories: [],
  namespaced: false,
  verbs: [],
};

export function isNamespaceKind({ apiVersion, kind }: { apiVersion: string; kind: string }): boolean {
  return apiVersion === NAMESPACE_RESOURCE.apiVersion && kind === NAMESPACE_RESOURCE.kind;
}

/** Fetches the Namespace objects that `--inherit` needs from one cluster. Each is fetched once, when first needed. */
export class NamespaceCache {
  readonly #client: ResourceClient;
  readonly #lookupsByName = new Map<string, NamespaceLookup | Promise<NamespaceLookup>>();
  #requestedCount = 0;
  #listRequest?: Promise<void>;

  constructor(cluster: Cluster) {
    this.#client = new ResourceClient(cluster, NAMESPACE_RESOURCE, {});
  }

  /**
   * Sets `namespaceLookup` on each candidate. If the run may also edit a Namespace, pass that Namespace here before the
   * objects in it, so that they inherit its edited values.
   */
  async attachNamespaces(candidates: Candidate[]): Promise<void> {
    for (const candidate of candidates)
      if (isNamespaceKind(candidate.ref)) this.#lookupsByName.set(candidate.ref.name, [candidate]);
    const names = new Set(candidates.flatMap(({ ref }) => ref.namespace ?? []));
    const uncachedNames = () => [...names].filter((name) => !this.#lookupsByName.has(name));
    this.#requestedCount += uncachedNames().length;
    if (this.#requestedCount > MAX_SEPARATE_GETS) {
      this.#listRequest ??= this.#listAllNamespaces();
      await this.#listRequest;
    }
    for (const name of uncachedNames()) this.#lookupsByName.set(name, this.#lookUpNamespace(name));
    await Promise.all([...names].map((name) => this.#lookupsByName.get(name)));
    for (const candidate of candidates)
      candidate.namespaceLookup = await this.#lookupsByName.get(candidate.ref.namespace ?? '');
  }

  async #listAllNamespaces(): Promise<void> {
    try {
      for await (const { items } of this.#client.list(undefined, { isOptional: true })) {
        for (const { object } of items) {
          if (!this.#lookupsByName.has(object.metadata.name))
            this.#lookupsByName.set(object.metadata.name, [outOfScopeCandidate(object)]);
        }
      }
    } catch (error) {
      // The error is ignored, because a user who may not list Namespaces may still be allowed to get each one.
      if (!(error instanceof ApiError)) throw error;
    }
  }

  async #lookUpNamespace(name: string): Promise<NamespaceLookup> {
    try {
      const found = await this.#getOrListNamespace(name);
      return found ? [outOfScopeCandidate(found.object)] : [];
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      return { problem: reason('namespace-unreadable', { cause: error.message }) };
    }
  }

  /** Reads one Namespace. If the user may not get it, tries to list it by name, which is another permission. */
  async #getOrListNamespace(name: string): Promise<FetchedObject | undefined> {
    try {
      return await this.#client.read({ name });
    } catch (error) {
      if (!(error instanceof ApiError) || error.status !== 403) throw error;
    }
    const clientWithNameSelector = new ResourceClient(this.#client.cluster, NAMESPACE_RESOURCE, {
      fieldSelector: `metadata.name=${name}`,
    });
    for await (const { items } of clientWithNameSelector.list(undefined)) {
      const found = items.find(({ object }) => object.metadata.name === name);
      if (found) return found;
    }
    return undefined;
  }
}

/** Wraps a Namespace that was fetched only for its annotations. It is in no rule's scope, so it is never edited. */
function outOfScopeCandidate(object: KubeObject): Candidate {
  return { ref: toObjectRef(object), object, matchesFieldSelector: false, isInRuleScope: () => false };
}
