import pLimit from 'p-limit';
import { ApiError } from '../../cluster/api-error.ts';
import type { Cluster } from '../../cluster/cluster.ts';
import type { DiscoveredResources } from '../../cluster/discovery.ts';
import { findMissingNamespaces } from '../../cluster/missing-namespaces.ts';
import { type FetchedObject, ResourceClient } from '../../cluster/resource-client.ts';
import { type Diagnostic, diagnostic, errorDiagnostic, reason, warning } from '../../model/diagnostics/diagnostic.ts';
import { isHistoryObject } from '../../model/history-objects.ts';
import type { ObjectRef } from '../../model/object.ts';
import { resourceTypeName } from '../../model/resource.ts';
import type { RuleScope } from '../../rules/compiled-rule.ts';
import type { NamespaceLabelsForRule } from '../../rules/evaluator.ts';
import { groupBy } from '../../util/group-by.ts';
import type { CommandScope, SourceItem } from '../source.ts';
import { type ClusterWriteTarget, type ReadRequestOptions, toClusterSourceItem } from './cluster-target.ts';
import { type ListRequest, requestedObjectsOf, requestsForManifests, requestsForScopes } from './list-requests.ts';
import { isNamespaceKind, NamespaceCache } from './namespace-cache.ts';
import { ScopeResolver } from './scope-resolver.ts';
import { selectNamespaces } from './select-namespaces.ts';
import { TypeFinder } from './type-finder.ts';

/** This limit is low because each running list keeps one page of objects in memory. */
const MAX_CONCURRENT_LISTS = 6;

/** If a selector matches no more namespaces than this, a list in each is cheaper than reading those that do not match. */
const MAX_SEPARATE_LISTS = 10;

/** Says which objects to search for. The same options are used for every cluster of a run. */
export interface ClusterSearchOptions extends ReadRequestOptions {
  commandScope: CommandScope;
  /** The objects that the manifests of `-f` name, and the diagnostics from reading those manifests. */
  manifestObjects?: { refs: ObjectRef[]; diagnostics: Diagnostic[] };
  ruleScopes: RuleScope[];
  /**
   * The type names as the user typed them on the command line or in rules. Only these types get deprecation warnings.
   * The types in a table's rows are left out, because a table is often exported and not typed.
   */
  typeNamesFromUser: string[];
  /** A label selector that all rules share, so that the server can apply it. */
  labelSelector?: string;
  fieldSelector?: string;
  /** True if the run edits objects or previews an edit. */
  isEdit: boolean;
  /** True if a rule uses `--inherit` or a namespace selector, and so needs the Namespace of each object. */
  readsNamespaces: boolean;
  namespaceLabelsForRule: NamespaceLabelsForRule;
  /** True with `--check`. It is then an error if there is nothing to search, as in a namespace that does not exist. */
  isCheck: boolean;
}

type PageHandler = (page: SourceItem<ClusterWriteTarget>[]) => Promise<void>;

/** Searches one cluster, and remembers which lists it requested from the server and which failed. */
export class ClusterScan {
  readonly cluster: Cluster;
  readonly discovery: DiscoveredResources;
  readonly typeFinder: TypeFinder;
  requests: ListRequest[];
  /** These diagnostics do not name the cluster's context yet. */
  diagnostics: Diagnostic[];
  objectCount = 0;
  usesNamespaceSelector = false;
  readonly #search: ClusterSearchOptions;
  readonly #onPage: PageHandler;
  readonly #scopeResolver: ScopeResolver;
  readonly #namespaceCache?: NamespaceCache;
  /** The namespaces that have an object, or that a selector has found. */
  readonly #existingNamespaces = new Set<string | undefined>();
  /** These are reported in the order of the requests, so that the output does not depend on timing. */
  readonly #diagnosticsByRequest = new Map<ListRequest, Diagnostic>();

  static async run(cluster: Cluster, search: ClusterSearchOptions, onPage: PageHandler): Promise<ClusterScan> {
    const scan = new ClusterScan(cluster, await cluster.discover(), search, onPage);
    // Namespaces are fetched first, because later rules see the annotations and labels that the run gives them.
    const mustGoFirst = ({ resource }: ListRequest) => search.readsNamespaces && isNamespaceKind(resource);
    await scan.#sendRequests(scan.requests.filter(mustGoFirst));
    await scan.#applyNamespaceSelectors();
    await scan.#sendRequests(scan.requests.filter((request) => !mustGoFirst(request)));
    scan.diagnostics = [
      ...scan.diagnostics,
      ...scan.requests.flatMap((request) => scan.#diagnosticsByRequest.get(request) ?? []),
      ...(await scan.#checkNamespacesExist()),
      ...scan.#checkClusterScopedTypes(),
    ];
    return scan;
  }

  private constructor(
    cluster: Cluster,
    discovery: DiscoveredResources,
    search: ClusterSearchOptions,
    onPage: PageHandler,
  ) {
    const { commandScope, ruleScopes, manifestObjects: named } = search;
    const { context, namespace: contextNamespace } = cluster.connection;
    const defaultNamespace =
      named || commandScope.allNamespaces ? undefined : (commandScope.namespace ?? contextNamespace);
    this.cluster = cluster;
    this.discovery = discovery;
    this.#search = search;
    this.#onPage = onPage;
    this.#namespaceCache = search.readsNamespaces ? new NamespaceCache(cluster) : undefined;
    this.typeFinder = new TypeFinder(discovery, cluster.context === undefined);
    this.#scopeResolver = new ScopeResolver(commandScope, ruleScopes, this.typeFinder, { context, defaultNamespace });

    const { requests, diagnostics } = this.#requestsForRules();
    const leftOut = [...this.#scopeResolver.leftOutTypes].map((type) => warning('cluster-scoped-left-out', { type }));
    this.requests = requests;
    this.diagnostics = [...this.typeFinder.diagnostics, ...diagnostics, ...leftOut];
  }

  /** True if no rule applies to this cluster, so that nothing was requested from it. */
  get hasNoApplicableRule(): boolean {
    if (this.usesNamespaceSelector) return false;
    return this.requests.length === 0 && !this.#search.manifestObjects && this.typeFinder.diagnostics.length === 0;
  }

  #requestsForRules(): { requests: ListRequest[]; diagnostics: Diagnostic[] } {
    const { commandScope, manifestObjects: named } = this.#search;
    const scopes = this.#scopeResolver.resolvedScopes;
    return named
      ? requestsForManifests(named.refs, scopes, this.discovery, commandScope, this.cluster.connection.namespace)
      : { requests: requestsForScopes(scopes), diagnostics: this.#checkAllKindsAreKnown() };
  }

  /** Limits each rule that has a namespace selector to the namespaces that match, and makes the requests again. */
  async #applyNamespaceSelectors(): Promise<void> {
    const { manifestObjects, namespaceLabelsForRule } = this.#search;
    const namespacesOfManifests = manifestObjects && [
      ...new Set(this.requests.flatMap(({ namespace }) => namespace ?? [])),
    ];
    const limits = this.#scopeResolver.limitsOfSelectors(namespacesOfManifests);
    if (limits.size === 0 || !this.#namespaceCache) return;
    this.usesNamespaceSelector = true;

    const { namesByScope, diagnostics } = await selectNamespaces(limits, this.#namespaceCache, namespaceLabelsForRule);
    this.diagnostics.push(...diagnostics);
    for (const [ruleScope, names] of namesByScope ?? []) {
      this.#scopeResolver.setNamespaces(ruleScope, names);
      for (const name of names) this.#existingNamespaces.add(name);
    }
    // Without the labels, the other rules must not edit objects in namespaces either. They would skip an earlier rule.
    const inNamespaces = namesByScope ? this.#requestsForRules().requests : [];
    this.requests = [
      ...inNamespaces.filter(({ resource }) => resource.namespaced),
      ...this.requests.filter(({ resource }) => !resource.namespaced),
    ];
  }

  async #sendRequests(requests: ListRequest[]): Promise<void> {
    const gets: ListRequest[] = [];
    const lists: ListRequest[] = [];
    for (const request of requests) {
      if (this.#search.isEdit && !request.resource.verbs.includes('patch')) {
        const error = errorDiagnostic(
          'type-not-patchable',
          requestedObjectsOf(request),
          fileLocationsOfRequest(request),
        );
        this.#diagnosticsByRequest.set(request, error);
      } else {
        (request.name === undefined ? lists : gets).push(request);
      }
    }
    const listsByType = groupBy(lists, ({ resource }) => resourceTypeName(resource));
    await Promise.all([
      pLimit(this.#search.concurrency).map(gets, (request) => this.#getObject(request)),
      pLimit(MAX_CONCURRENT_LISTS).map(listsByType.values(), (listsOfType) => this.#listType(listsOfType)),
    ]);
  }

  async #getObject(request: ListRequest): Promise<void> {
    const { namespace, name = '' } = request;
    const client = this.#clientFor(request);
    try {
      const found = await client.read({ namespace, name });
      if (found) await this.#emitPage(client, [found]);
      else this.#diagnosticsByRequest.set(request, this.#objectNotFound(request));
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      const details = { ...requestedObjectsOf(request), cause: error.message };
      this.#diagnosticsByRequest.set(request, errorDiagnostic('get-failed', details, fileLocationsOfRequest(request)));
    }
  }

  #objectNotFound(request: ListRequest): Diagnostic {
    const mayBeMissing =
      this.#search.commandScope.ignoreNotFound ||
      this.#ruleScopesIncluding(request).every(({ ignoreNotFound }) => ignoreNotFound);
    const notFound = reason('object-not-found', requestedObjectsOf(request));
    return diagnostic(mayBeMissing ? 'warning' : 'error', notFound, fileLocationsOfRequest(request));
  }

  /**
   * Lists one resource type. For several namespaces, it lists all namespaces at once and filters the result.
   * If the user is not allowed to do that, or if a selector matches only a few namespaces, it lists each namespace separately.
   */
  async #listType(requests: ListRequest[]): Promise<void> {
    const areFew = requests.length > 1 && requests.length <= MAX_SEPARATE_LISTS;
    if (areFew && this.usesNamespaceSelector) return this.#listSeparately(requests);
    const firstRequest = requests[0] as ListRequest;
    const client = this.#clientFor(firstRequest);
    const namespaceFilter = requests.length > 1 ? new Set(requests.map(({ namespace }) => namespace)) : undefined;
    const passesFilter = ({ object }: FetchedObject) => namespaceFilter?.has(object.metadata.namespace);
    const namespace = namespaceFilter ? undefined : firstRequest.namespace;
    let hasReceivedPage = false;
    try {
      for await (const { items } of client.list(namespace, { chunkSize: this.#search.chunkSize })) {
        hasReceivedPage = true;
        await this.#emitPage(client, namespaceFilter ? items.filter(passesFilter) : items);
      }
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (namespaceFilter && error.status === 403 && !hasReceivedPage) {
        await this.#listSeparately(requests);
      } else {
        const details = { ...requestedObjectsOf(firstRequest), namespace, cause: error.message };
        this.#diagnosticsByRequest.set(firstRequest, errorDiagnostic('list-failed', details));
      }
    }
  }

  async #listSeparately(requests: ListRequest[]): Promise<void> {
    await pLimit(MAX_CONCURRENT_LISTS).map(requests, (request) => this.#listType([request]));
  }

  #clientFor({ resource, needsWholeObjects }: ListRequest): ResourceClient {
    const {
      responseFormat: view,
      labelSelector,
      fieldSelector,
      manifestObjects: named,
      typeNamesFromUser: typeWords,
    } = this.#search;
    const isNamedByUser = named !== undefined || typeWords.some((type) => this.typeFinder.isNameOf(type, resource));
    return new ResourceClient(this.cluster, resource, {
      ...view,
      needsWholeObjects: view.needsWholeObjects || needsWholeObjects,
      showsDeprecationWarning: isNamedByUser,
      labelSelector,
      fieldSelector,
    });
  }

  async #emitPage(client: ResourceClient, fetched: FetchedObject[]): Promise<void> {
    // An edit of all kinds would change the record of its own run. A check must agree with the edit that repairs it.
    const leavesOutHistory = (this.#search.isEdit || this.#search.isCheck) && this.#searchesAllKinds;
    const items = leavesOutHistory ? fetched.filter(({ object }) => !isHistoryObject(object)) : fetched;
    this.objectCount += items.length;
    // A list is sorted by namespace, so consecutive objects can usually share one scope filter.
    let current: { namespace?: string; isInRuleScope: (ruleScope: RuleScope) => boolean } | undefined;
    const candidates = items.map((item) => {
      const { namespace } = item.object.metadata;
      if (!current || current.namespace !== namespace) {
        current = { namespace, isInRuleScope: this.#scopeResolver.scopeFilterFor(client.resource, namespace) };
        this.#existingNamespaces.add(namespace);
      }
      return toClusterSourceItem(client, item, current.isInRuleScope);
    });
    await this.#namespaceCache?.attachNamespaces(candidates);
    await this.#onPage(candidates);
  }

  #ruleScopesIncluding({ resource, namespace }: ListRequest): RuleScope[] {
    return this.#search.ruleScopes.filter(this.#scopeResolver.scopeFilterFor(resource, namespace));
  }

  get #searchesAllKinds(): boolean {
    const { commandScope, ruleScopes } = this.#search;
    return (
      commandScope.targets.length === 0 &&
      ruleScopes.some(({ types, allKinds }) => types.length === 0 && (commandScope.allKinds || allKinds))
    );
  }

  /** A search of all kinds is incomplete if discovery failed for an API. */
  #checkAllKindsAreKnown(): Diagnostic[] {
    if (!this.#searchesAllKinds) return [];
    return this.discovery.unavailableApis.map((api) =>
      errorDiagnostic('api-unavailable', { apiVersion: api.apiVersion, cause: api.cause }),
    );
  }

  /** Reports namespaces that do not exist. It checks only those in which no object was found. */
  async #checkNamespacesExist(): Promise<Diagnostic[]> {
    const searched = [
      ...this.requests.map(({ namespace }) => namespace),
      ...this.#scopeResolver.namespacesNamedByRules,
    ];
    const empty = searched.flatMap((name) => (name && !this.#existingNamespaces.has(name) ? name : []));
    const missing = await findMissingNamespaces(this.cluster.client, empty);
    const severity = this.#search.isCheck ? 'error' : 'warning';
    return missing.map((namespace) => diagnostic(severity, reason('namespace-not-found', { namespace })));
  }

  /** A user who gives a namespace may not expect the edit to change cluster-scoped objects too. */
  #checkClusterScopedTypes(): Diagnostic[] {
    const { commandScope, isEdit: edits, manifestObjects: named } = this.#search;
    if (!edits || named) return [];
    const clusterScoped = this.requests.filter(({ resource }) => !resource.namespaced);
    return clusterScoped.flatMap((request) => {
      const resource = resourceTypeName(request.resource);
      if (commandScope.namespace) return warning('namespace-ignored', { resource, givenBy: 'flag' });
      const hasRuleWithNamespace = this.#ruleScopesIncluding(request).some(({ namespaces }) => namespaces);
      return hasRuleWithNamespace ? warning('namespace-ignored', { resource, givenBy: 'rule' }) : [];
    });
  }
}

function fileLocationsOfRequest({ location }: ListRequest): Pick<Diagnostic, 'locations'> {
  return { locations: location ? [location] : [] };
}
