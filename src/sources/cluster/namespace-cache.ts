import { ApiError } from '../../cluster/api-error.ts';
import type { Cluster } from '../../cluster/cluster.ts';
import { type FetchedObject, type ListPage, ResourceClient } from '../../cluster/resource-client.ts';
import type { Reason } from '../../model/diagnostics/diagnostic.ts';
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

type LookupFailure = { problem: Extract<Reason, { code: 'namespace-unreadable' | 'namespace-labels-unreadable' }> };
type CachedLookup = Candidate[] | LookupFailure;

export function isNamespaceKind({ apiVersion, kind }: { apiVersion: string; kind: string }): boolean {
  return apiVersion === NAMESPACE_RESOURCE.apiVersion && kind === NAMESPACE_RESOURCE.kind;
}

/** Fetches the Namespace objects that `--inherit` and namespace selectors need from one cluster. Each is fetched once, when first needed. */
export class NamespaceCache {
  readonly #client: ResourceClient;
  readonly #lookupsByName = new Map<string, CachedLookup | Promise<CachedLookup>>();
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
    await this.#fetch(new Set(candidates.flatMap(({ ref }) => ref.namespace ?? [])));
    for (const candidate of candidates)
      candidate.namespaceLookup = await this.#lookupsByName.get(candidate.ref.namespace ?? '');
  }

  /** The Namespaces with these names, for a namespace selector to evaluate. */
  async readForSelector(names: string[]): Promise<Map<string, NamespaceLookup>> {
    const uniqueNames = new Set(names);
    await this.#fetch(uniqueNames);
    const lookups = new Map<string, NamespaceLookup>();
    for (const name of uniqueNames) {
      const lookup = (await this.#lookupsByName.get(name)) ?? [];
      lookups.set(name, 'problem' in lookup ? labelsUnreadable(lookup.problem.details.cause) : lookup);
    }
    return lookups;
  }

  /** Lists Namespaces. The names include those that were fetched earlier, because the run may relabel them. */
  async listNames(labelSelector: string | undefined): Promise<string[] | LookupFailure> {
    try {
      await this.#addPages(
        new ResourceClient(this.#client.cluster, NAMESPACE_RESOURCE, { labelSelector }).list(undefined),
      );
      return [...this.#lookupsByName.keys()].sort();
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      return labelsUnreadable(error.message);
    }
  }

  async #fetch(names: Set<string>): Promise<void> {
    const uncachedNames = () => [...names].filter((name) => !this.#lookupsByName.has(name));
    this.#requestedCount += uncachedNames().length;
    if (this.#requestedCount > MAX_SEPARATE_GETS) {
      this.#listRequest ??= this.#listAllNamespaces();
      await this.#listRequest;
    }
    for (const name of uncachedNames()) this.#lookupsByName.set(name, this.#lookUpNamespace(name));
    await Promise.all([...names].map((name) => this.#lookupsByName.get(name)));
  }

  async #addPages(pages: AsyncIterable<ListPage>): Promise<void> {
    for await (const { items } of pages) {
      for (const { object } of items) {
        if (!this.#lookupsByName.has(object.metadata.name))
          this.#lookupsByName.set(object.metadata.name, [outOfScopeCandidate(object)]);
      }
    }
  }

  async #listAllNamespaces(): Promise<void> {
    try {
      await this.#addPages(this.#client.list(undefined, { isOptional: true }));
    } catch (error) {
      // The error is ignored, because a user who may not list Namespaces may still be allowed to get each one.
      if (!(error instanceof ApiError)) throw error;
    }
  }

  async #lookUpNamespace(name: string): Promise<CachedLookup> {
    try {
      const found = await this.#getOrListNamespace(name);
      return found ? [outOfScopeCandidate(found.object)] : [];
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      return { problem: { code: 'namespace-unreadable', details: { cause: error.message } } };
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

function labelsUnreadable(cause: string): LookupFailure {
  return { problem: { code: 'namespace-labels-unreadable', details: { cause } } };
}

/** Wraps a Namespace that was fetched only for its annotations or labels. It is in no rule's scope, so it is never edited. */
function outOfScopeCandidate(object: KubeObject): Candidate {
  return { ref: toObjectRef(object), object, matchesFieldSelector: false, isInRuleScope: () => false };
}
