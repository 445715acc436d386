import pLimit from 'p-limit';
import { ApiError } from '../cluster/api-error.ts';
import type { Cluster } from '../cluster/cluster.ts';
import type { Discovery } from '../cluster/discovery.ts';
import { missingNamespaces } from '../cluster/namespaces.ts';
import { type Found, Objects } from '../cluster/objects.ts';
import type { Notice } from '../errors.ts';
import { groupBy } from '../group-by.ts';
import type { ObjectRef } from '../model/object.ts';
import { resourceName } from '../model/resource.ts';
import type { Reach } from '../rules/compiled.ts';
import { isNamespace, Lineages } from './lineage.ts';
import { type LiveHome, liveSighting, type Reading } from './live.ts';
import { describeScope, type Scope, scopesOfManifests, scopesOfTypes } from './scopes.ts';
import type { Extent, Sighting } from './source.ts';
import { Territories } from './territory.ts';
import { TypeFinder } from './type-finder.ts';

/** Each list holds a page in memory. */
const CONCURRENT_LISTS = 6;

export interface ClusterSearch extends Reading {
  extent: Extent;
  /** The objects that manifests name, which the extent then narrows. */
  named?: { refs: ObjectRef[]; problems: Notice[]; warnings: Notice[] };
  reaches: Reach[];
  /** The types as the command line and the rules spell them. A table's rows, often exported, do not count. */
  typeWords: string[];
  /** What every rule asks, and so the server can. */
  labelSelector?: string;
  fieldSelector?: string;
  edits: boolean;
  inherits: boolean;
  /** Whether it fails the search that there is no place to look, as in a namespace that does not exist. */
  isCheck: boolean;
}

type Take = (batch: Sighting<LiveHome>[]) => Promise<void>;

/** The search of one cluster. */
export class Survey {
  readonly cluster: Cluster;
  readonly discovery: Discovery;
  readonly types: TypeFinder;
  readonly scopes: Scope[];
  readonly problems: Notice[] = [];
  readonly warnings: Notice[];
  seen = 0;
  readonly #search: ClusterSearch;
  readonly #take: Take;
  readonly #territories: Territories;
  readonly #lineages?: Lineages;
  readonly #inhabited = new Set<string | undefined>();
  /** In the order of the scopes, whichever request failed first. */
  readonly #failures = new Map<Scope, Notice>();

  static async take(cluster: Cluster, search: ClusterSearch, take: Take): Promise<Survey> {
    const survey = new Survey(cluster, await cluster.discover(), search, take);
    const isFirst = ({ resource }: Scope) => search.inherits && isNamespace(resource);
    await survey.#searchAll(survey.scopes.filter(isFirst));
    await survey.#searchAll(survey.scopes.filter((scope) => !isFirst(scope)));
    await survey.#conclude();
    return survey;
  }

  private constructor(cluster: Cluster, discovery: Discovery, search: ClusterSearch, take: Take) {
    const { extent, reaches, named } = search;
    const { context, namespace: ofContext } = cluster.connection;
    const namespace = named || extent.allNamespaces ? undefined : (extent.namespace ?? ofContext);
    this.cluster = cluster;
    this.discovery = discovery;
    this.#search = search;
    this.#take = take;
    this.#lineages = search.inherits ? new Lineages(cluster) : undefined;
    this.types = new TypeFinder(discovery, cluster.context === undefined);
    this.#territories = new Territories(extent, reaches, this.types, { context, namespace });
    this.warnings = [...this.types.notes];
    this.problems.push(...this.types.doubts);

    if (named) {
      const found = scopesOfManifests(named.refs, this.#territories.all, discovery, extent, ofContext);
      this.scopes = found.scopes;
      this.problems.push(...found.problems);
      (extent.ignoreNotFound ? this.warnings : this.problems).push(...found.missing);
      return;
    }
    this.scopes = scopesOfTypes(this.#territories.all);
    const takesAllKinds = (reach: Reach) => reach.types.length === 0 && (extent.allKinds || reach.allKinds);
    for (const { apiVersion, reason } of extent.targets.length === 0 && reaches.some(takesAllKinds)
      ? discovery.broken
      : []) {
      this.problems.push({ message: `cannot list the kinds of ${apiVersion}: ${reason}` });
    }
  }

  /** Whether no rule had anything to ask of this cluster. */
  get isIdle(): boolean {
    const { notes, doubts } = this.types;
    return this.scopes.length === 0 && !this.#search.named && notes.length + doubts.length === 0;
  }

  async #searchAll(scopes: Scope[]): Promise<void> {
    const canSearch = ({ resource }: Scope) => !this.#search.edits || resource.verbs.includes('patch');
    for (const scope of scopes.filter((one) => !canSearch(one))) {
      this.#failures.set(scope, { message: `cannot edit ${describeScope(scope)}: the type does not take patches` });
    }
    const reads = scopes.filter((scope) => canSearch(scope) && scope.name !== undefined);
    const lists = scopes.filter((scope) => canSearch(scope) && scope.name === undefined);
    await Promise.all([
      pLimit(this.#search.concurrency).map(reads, (scope) => this.#read(scope)),
      pLimit(CONCURRENT_LISTS).map(groupBy(lists, ({ resource }) => resourceName(resource)).values(), (ofType) =>
        this.#list(ofType),
      ),
    ]);
  }

  async #read(scope: Scope): Promise<void> {
    const { resource, namespace, name = '' } = scope;
    const objects = this.#objectsOf(scope);
    try {
      const found = await objects.read({ namespace, name });
      if (found) return await this.#hand(objects, [found]);
      const { extent, reaches } = this.#search;
      const takers = reaches.filter(this.#territories.testFor(resource, namespace));
      const notice = { message: `${describeScope(scope)} not found` };
      if (extent.ignoreNotFound || takers.every(({ ignoreNotFound }) => ignoreNotFound)) this.warnings.push(notice);
      else this.#failures.set(scope, notice);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      this.#failures.set(scope, { message: `cannot get ${describeScope(scope)}: ${error.message}` });
    }
  }

  /** Several namespaces of a type take one list of all, if the user may make that. */
  async #list(scopes: Scope[]): Promise<void> {
    const first = scopes[0] as Scope;
    const objects = this.#objectsOf(first);
    const wanted = scopes.length > 1 ? new Set(scopes.map(({ namespace }) => namespace)) : undefined;
    const isWanted = ({ object }: Found) => wanted?.has(object.metadata.namespace);
    let hasBegun = false;
    const namespace = wanted ? undefined : first.namespace;
    try {
      for await (const { items } of objects.list(namespace, { chunkSize: this.#search.chunkSize })) {
        hasBegun = true;
        await this.#hand(objects, wanted ? items.filter(isWanted) : items);
      }
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (wanted && error.status === 403 && !hasBegun) {
        await pLimit(CONCURRENT_LISTS).map(scopes, (scope) => this.#list([scope]));
      } else {
        this.#failures.set(first, {
          message: `cannot list ${describeScope({ ...first, namespace })}: ${error.message}`,
        });
      }
    }
  }

  #objectsOf({ resource, whole }: Scope): Objects {
    const { view, labelSelector, fieldSelector, named, typeWords } = this.#search;
    const isNamed = named !== undefined || typeWords.some((word) => this.types.names(word, resource));
    return new Objects(this.cluster, resource, {
      ...view,
      whole: view.whole || whole,
      isNamed,
      labelSelector,
      fieldSelector,
    });
  }

  async #hand(objects: Objects, items: Found[]): Promise<void> {
    this.seen += items.length;
    // A list comes ordered by namespace.
    let run: { namespace?: string; isWithin: (reach: Reach) => boolean } | undefined;
    const sightings = items.map((item) => {
      const { namespace } = item.object.metadata;
      if (!run || run.namespace !== namespace) {
        run = { namespace, isWithin: this.#territories.testFor(objects.resource, namespace) };
        this.#inhabited.add(namespace);
      }
      return liveSighting(objects, item, run.isWithin);
    });
    await this.#lineages?.trace(sightings);
    await this.#take(sightings);
  }

  async #conclude(): Promise<void> {
    const { extent, edits, named, reaches, isCheck } = this.#search;
    this.problems.push(...this.scopes.flatMap((scope) => this.#failures.get(scope) ?? []));

    const incomplete = isCheck ? this.problems : this.warnings;
    const asked = [...this.scopes.map(({ namespace }) => namespace), ...this.#territories.namedByRules];
    const empty = asked.flatMap((namespace) => (namespace && !this.#inhabited.has(namespace) ? namespace : []));
    for (const name of await missingNamespaces(this.cluster.client, empty)) {
      incomplete.push({ message: `the namespace "${name}" does not exist` });
    }

    for (const { resource } of edits && !named ? this.scopes.filter((scope) => !scope.resource.namespaced) : []) {
      const takers = reaches.filter(this.#territories.testFor(resource, undefined));
      const culprit = extent.namespace ? '-n' : takers.some(({ namespaces }) => namespaces) && "a rule's namespace";
      const message = `${culprit} does not narrow ${resourceName(resource)}, which belong to no namespace`;
      if (culprit) this.warnings.push({ message });
    }
  }
}
