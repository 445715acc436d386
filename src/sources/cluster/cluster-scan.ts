import pLimit from 'p-limit';
import { ApiError } from '../../cluster/api-error.ts';
import type { Cluster } from '../../cluster/cluster.ts';
import type { Discovery } from '../../cluster/discovery.ts';
import { missingNamespaces } from '../../cluster/namespaces.ts';
import { type FetchedObject, ResourceClient } from '../../cluster/resource-client.ts';
import type { ObjectRef } from '../../model/object.ts';
import { resourceName } from '../../model/resource.ts';
import type { RuleScope } from '../../rules/compiled.ts';
import type { Notice } from '../../util/errors.ts';
import { groupBy } from '../../util/group-by.ts';
import type { CommandScope, SourceItem } from '../source.ts';
import { type ClusterTarget, clusterItem, type ReadRequestOptions } from './cluster-target.ts';
import { describeScope, type ListRequest, scopesOfManifests, scopesOfTypes } from './list-requests.ts';
import { isNamespace, NamespaceCache } from './namespace-cache.ts';
import { ScopeResolver } from './scope-resolver.ts';
import { TypeFinder } from './type-finder.ts';

/** Each list holds a page in memory. */
const CONCURRENT_LISTS = 6;

export interface ClusterSearch extends ReadRequestOptions {
  commandScope: CommandScope;
  /** The objects that manifests name, which the extent then narrows. */
  named?: { refs: ObjectRef[]; problems: Notice[]; warnings: Notice[] };
  ruleScopes: RuleScope[];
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

type Take = (batch: SourceItem<ClusterTarget>[]) => Promise<void>;

/** The search of one cluster. */
export class ClusterScan {
  readonly cluster: Cluster;
  readonly discovery: Discovery;
  readonly types: TypeFinder;
  readonly scopes: ListRequest[];
  readonly problems: Notice[] = [];
  readonly warnings: Notice[];
  seen = 0;
  readonly #search: ClusterSearch;
  readonly #take: Take;
  readonly #territories: ScopeResolver;
  readonly #lineages?: NamespaceCache;
  readonly #inhabited = new Set<string | undefined>();
  /** In the order of the scopes, whichever request failed first. */
  readonly #failures = new Map<ListRequest, Notice>();

  static async take(cluster: Cluster, search: ClusterSearch, take: Take): Promise<ClusterScan> {
    const survey = new ClusterScan(cluster, await cluster.discover(), search, take);
    const isFirst = ({ resource }: ListRequest) => search.inherits && isNamespace(resource);
    await survey.#searchAll(survey.scopes.filter(isFirst));
    await survey.#searchAll(survey.scopes.filter((scope) => !isFirst(scope)));
    await survey.#conclude();
    return survey;
  }

  private constructor(cluster: Cluster, discovery: Discovery, search: ClusterSearch, take: Take) {
    const { commandScope, ruleScopes, named } = search;
    const { context, namespace: ofContext } = cluster.connection;
    const namespace = named || commandScope.allNamespaces ? undefined : (commandScope.namespace ?? ofContext);
    this.cluster = cluster;
    this.discovery = discovery;
    this.#search = search;
    this.#take = take;
    this.#lineages = search.inherits ? new NamespaceCache(cluster) : undefined;
    this.types = new TypeFinder(discovery, cluster.context === undefined);
    this.#territories = new ScopeResolver(commandScope, ruleScopes, this.types, { context, namespace });
    this.warnings = [...this.types.notes];
    this.problems.push(...this.types.doubts);

    if (named) {
      const found = scopesOfManifests(named.refs, this.#territories.all, discovery, commandScope, ofContext);
      this.scopes = found.scopes;
      this.problems.push(...found.problems);
      (commandScope.ignoreNotFound ? this.warnings : this.problems).push(...found.missing);
      return;
    }
    this.scopes = scopesOfTypes(this.#territories.all);
    const takesAllKinds = (ruleScope: RuleScope) =>
      ruleScope.types.length === 0 && (commandScope.allKinds || ruleScope.allKinds);
    for (const { apiVersion, reason } of commandScope.targets.length === 0 && ruleScopes.some(takesAllKinds)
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

  async #searchAll(scopes: ListRequest[]): Promise<void> {
    const canSearch = ({ resource }: ListRequest) => !this.#search.edits || resource.verbs.includes('patch');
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

  async #read(scope: ListRequest): Promise<void> {
    const { resource, namespace, name = '' } = scope;
    const objects = this.#objectsOf(scope);
    try {
      const found = await objects.read({ namespace, name });
      if (found) return await this.#hand(objects, [found]);
      const { commandScope, ruleScopes } = this.#search;
      const takers = ruleScopes.filter(this.#territories.testFor(resource, namespace));
      const notice = { message: `${describeScope(scope)} not found` };
      if (commandScope.ignoreNotFound || takers.every(({ ignoreNotFound }) => ignoreNotFound))
        this.warnings.push(notice);
      else this.#failures.set(scope, notice);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      this.#failures.set(scope, { message: `cannot get ${describeScope(scope)}: ${error.message}` });
    }
  }

  /** Several namespaces of a type take one list of all, if the user may make that. */
  async #list(scopes: ListRequest[]): Promise<void> {
    const first = scopes[0] as ListRequest;
    const objects = this.#objectsOf(first);
    const wanted = scopes.length > 1 ? new Set(scopes.map(({ namespace }) => namespace)) : undefined;
    const isWanted = ({ object }: FetchedObject) => wanted?.has(object.metadata.namespace);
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

  #objectsOf({ resource, whole }: ListRequest): ResourceClient {
    const { view, labelSelector, fieldSelector, named, typeWords } = this.#search;
    const isNamed = named !== undefined || typeWords.some((word) => this.types.names(word, resource));
    return new ResourceClient(this.cluster, resource, {
      ...view,
      whole: view.whole || whole,
      isNamed,
      labelSelector,
      fieldSelector,
    });
  }

  async #hand(objects: ResourceClient, items: FetchedObject[]): Promise<void> {
    this.seen += items.length;
    // A list comes ordered by namespace.
    let run: { namespace?: string; isInRuleScope: (ruleScope: RuleScope) => boolean } | undefined;
    const sightings = items.map((item) => {
      const { namespace } = item.object.metadata;
      if (!run || run.namespace !== namespace) {
        run = { namespace, isInRuleScope: this.#territories.testFor(objects.resource, namespace) };
        this.#inhabited.add(namespace);
      }
      return clusterItem(objects, item, run.isInRuleScope);
    });
    await this.#lineages?.trace(sightings);
    await this.#take(sightings);
  }

  async #conclude(): Promise<void> {
    const { commandScope, edits, named, ruleScopes, isCheck } = this.#search;
    this.problems.push(...this.scopes.flatMap((scope) => this.#failures.get(scope) ?? []));

    const incomplete = isCheck ? this.problems : this.warnings;
    const asked = [...this.scopes.map(({ namespace }) => namespace), ...this.#territories.namedByRules];
    const empty = asked.flatMap((namespace) => (namespace && !this.#inhabited.has(namespace) ? namespace : []));
    for (const name of await missingNamespaces(this.cluster.client, empty)) {
      incomplete.push({ message: `the namespace "${name}" does not exist` });
    }

    for (const { resource } of edits && !named ? this.scopes.filter((scope) => !scope.resource.namespaced) : []) {
      const takers = ruleScopes.filter(this.#territories.testFor(resource, undefined));
      const culprit = commandScope.namespace
        ? '-n'
        : takers.some(({ namespaces }) => namespaces) && "a rule's namespace";
      const message = `${culprit} does not narrow ${resourceName(resource)}, which belong to no namespace`;
      if (culprit) this.warnings.push({ message });
    }
  }
}
