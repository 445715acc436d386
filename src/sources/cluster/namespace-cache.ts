import { ApiError } from '../../cluster/api-error.ts';
import type { Cluster } from '../../cluster/cluster.ts';
import { type FetchedObject, ResourceClient } from '../../cluster/resource-client.ts';
import { type KubeObject, refOf } from '../../model/object.ts';
import type { Resource } from '../../model/resource.ts';
import type { Candidate, NamespaceLookup } from '../../rules/evaluator.ts';

/** Beyond this many, one list is cheaper than a read of each. */
const MOST_READS = 20;

const NAMESPACES: Resource = {
  apiVersion: 'v1',
  kind: 'Namespace',
  plural: 'namespaces',
  singular: 'namespace',
  shortNames: [],
  categories: [],
  namespaced: false,
  verbs: [],
};

export function isNamespace({ apiVersion, kind }: { apiVersion: string; kind: string }): boolean {
  return apiVersion === NAMESPACES.apiVersion && kind === NAMESPACES.kind;
}

/** The Namespaces of a cluster that objects inherit from. Each is fetched once, when it is first needed. */
export class NamespaceCache {
  readonly #objects: ResourceClient;
  readonly #known = new Map<string, NamespaceLookup | Promise<NamespaceLookup>>();
  #reads = 0;
  #listing?: Promise<void>;

  constructor(cluster: Cluster) {
    this.#objects = new ResourceClient(cluster, NAMESPACES, {});
  }

  /** Gives each subject its lineage. A Namespace that the run searches, and so may edit, has to come first. */
  async trace(subjects: Candidate[]): Promise<void> {
    for (const candidate of subjects) if (isNamespace(candidate.ref)) this.#known.set(candidate.ref.name, [candidate]);
    const names = new Set(subjects.flatMap(({ ref }) => ref.namespace ?? []));
    const unknown = () => [...names].filter((name) => !this.#known.has(name));
    this.#reads += unknown().length;
    if (this.#reads > MOST_READS) {
      this.#listing ??= this.#list();
      await this.#listing;
    }
    for (const name of unknown()) this.#known.set(name, this.#read(name));
    await Promise.all([...names].map((name) => this.#known.get(name)));
    for (const candidate of subjects) candidate.namespaceLookup = await this.#known.get(candidate.ref.namespace ?? '');
  }

  async #list(): Promise<void> {
    try {
      for await (const { items } of this.#objects.list(undefined, { optional: true })) {
        for (const { object } of items) {
          if (!this.#known.has(object.metadata.name)) this.#known.set(object.metadata.name, [bystander(object)]);
        }
      }
    } catch (error) {
      // A user who may not list them may still get each.
      if (!(error instanceof ApiError)) throw error;
    }
  }

  async #read(name: string): Promise<NamespaceLookup> {
    try {
      const found = await this.#getOrList(name);
      return found ? [bystander(found.object)] : [];
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      return { problem: `cannot read its Namespace: ${error.message}` };
    }
  }

  /** A user who may not get a Namespace may still list it. */
  async #getOrList(name: string): Promise<FetchedObject | undefined> {
    try {
      return await this.#objects.read({ name });
    } catch (error) {
      if (!(error instanceof ApiError) || error.status !== 403) throw error;
    }
    const byName = new ResourceClient(this.#objects.cluster, NAMESPACES, { fieldSelector: `metadata.name=${name}` });
    for await (const { items } of byName.list(undefined)) {
      const found = items.find(({ object }) => object.metadata.name === name);
      if (found) return found;
    }
    return undefined;
  }
}

/** An object that no rule is put to. */
function bystander(object: KubeObject): Candidate {
  return { ref: refOf(object), object, matchesFieldSelector: false, isInRuleScope: () => false };
}
