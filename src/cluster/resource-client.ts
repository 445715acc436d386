import type { ServerRow } from '../model/decision.ts';
import { getPath, identityOf, type KubeObject, type ObjectRef } from '../model/object.ts';
import { type Resource, resourceName } from '../model/resource.ts';
import { ApiError } from './api-error.ts';
import type { ApiRequest } from './client.ts';
import type { Cluster } from './cluster.ts';
import { apiPath } from './discovery.ts';
import { PageSizer } from './page-sizer.ts';

const MAX_LIST_RESTARTS = 3;

/** How much of each object a run needs, and which objects the server is to select. */
export interface RequestOptions {
  whole?: boolean;
  /** With the server's own columns. */
  table?: boolean;
  /** Reads replies, where `JSON.parse` is not exact enough. */
  parse?: ApiRequest['parse'];
  /** Whether the run can do without the answer. */
  optional?: boolean;
  /** Whether the user asked for this very type, and so is told if it is deprecated. */
  isNamed?: boolean;
  /** Narrows lists. An object that is read by name comes whatever its labels. */
  labelSelector?: string;
  fieldSelector?: string;
}

export interface FetchedObject {
  object: KubeObject;
  row?: ServerRow;
  /** Whether the field selector holds for it. */
  matchesFieldSelector: boolean;
}

export interface Page {
  items: FetchedObject[];
  /** How many objects follow, as far as the server says. */
  remaining: number;
}

export interface PatchRequestOptions extends Pick<ApiRequest, 'turn' | 'signal'> {
  fieldManager: string;
  dryRun: boolean;
  /** Whether the server is to refuse a field that it does not know, which it would otherwise drop. */
  strict?: boolean;
}

export type NamespacedName = Pick<ObjectRef, 'namespace' | 'name'>;

interface ListBody {
  /** The length of the reply. */
  bytes: number;
  kind: string;
  metadata?: { continue?: string; remainingItemCount?: number };
  items?: KubeObject[] | null;
  columnDefinitions?: { name: string }[];
  rows?: { cells: unknown[]; object: KubeObject }[] | null;
}

/** Lists, reads and patches the objects of one type. */
export class ResourceClient {
  readonly cluster: Cluster;
  readonly resource: Resource;
  readonly #view: RequestOptions;

  constructor(cluster: Cluster, resource: Resource, view: RequestOptions) {
    this.cluster = cluster;
    this.resource = resource;
    this.#view = view;
  }

  /** A `chunkSize` of 0 lists in one page. With none, pages grow with the list. Each object comes once. */
  async *list(
    namespace: string | undefined,
    { chunkSize, optional }: { chunkSize?: number; optional?: boolean } = {},
  ): AsyncGenerator<Page> {
    const { labelSelector, fieldSelector } = this.#view;
    let token: string | undefined;
    let restarts = 0;
    // Read only if the list has to start again, and so packed into one string for each page.
    const delivered: string[] = [];
    let repeats: Set<string> | undefined;
    const sizer = new PageSizer();
    for (;;) {
      let body: ListBody;
      try {
        const limit = (chunkSize ?? sizer.next) || undefined;
        body = await this.#listPage(namespace, { labelSelector, fieldSelector, limit, continue: token }, optional);
      } catch (error) {
        if (!(error instanceof ApiError) || error.status !== 410 || token === undefined) throw error;
        // The server usually offers a token that goes on from the same key, in a newer snapshot.
        token = error.continueToken === token ? undefined : error.continueToken;
        if (token === undefined && ++restarts > MAX_LIST_RESTARTS) throw error;
        if (token === undefined) repeats = new Set(delivered.flatMap((text) => JSON.parse(text)));
        continue;
      }
      const page = this.#itemsOf(body);
      sizer.note(page.length, body.bytes);
      const items = repeats ? page.filter(({ object }) => !repeats?.has(identityOf(object.metadata))) : page;
      delivered.push(JSON.stringify(items.map(({ object }) => identityOf(object.metadata))));
      yield { items, remaining: body.metadata?.remainingItemCount ?? 0 };
      token = body.metadata?.continue;
      if (!token) return;
    }
  }

  /** The object as it is now, if there is one. */
  async read({ namespace, name }: NamespacedName): Promise<FetchedObject | undefined> {
    const { fieldSelector, table } = this.#view;
    try {
      // Only a list can say whether a field selector holds.
      if (fieldSelector !== undefined) {
        const byName = `metadata.name=${name.replace(/[\\,=]/g, '\\$&')}`;
        const body = await this.#listPage(namespace, { fieldSelector: `${byName},${fieldSelector}` });
        const selected = this.#itemsOf(body).find(({ object }) => object.metadata.name === name);
        if (selected) return selected;
      }
      const body = await this.#request<KubeObject & ListBody>(
        { namespace, name },
        table ? 'Table' : 'PartialObjectMetadata',
        {},
      );
      const found = table && body.kind === 'Table' ? this.#itemsOf(body)[0] : { object: this.#typed(body) };
      return found && { ...found, matchesFieldSelector: fieldSelector === undefined };
    } catch (error) {
      if (error instanceof ApiError && error.reason === 'NotFound') return undefined;
      throw error;
    }
  }

  /** Applies a merge patch only if the object is still that very object, at that very version. */
  async patch(
    ref: ObjectRef,
    resourceVersion: string | undefined,
    content: { metadata?: object },
    options: PatchRequestOptions,
  ): Promise<KubeObject> {
    const { fieldManager, dryRun, strict, turn, signal } = options;
    const patch = { ...content, metadata: { ...content.metadata, uid: ref.uid, resourceVersion } };
    const query = { fieldManager, dryRun: dryRun ? 'All' : undefined, fieldValidation: strict ? 'Strict' : undefined };
    return this.#typed(await this.#request(ref, 'PartialObjectMetadata', { query, patch, turn, signal }));
  }

  #listPage(namespace: string | undefined, query: ApiRequest['query'], optional?: boolean): Promise<ListBody> {
    return this.#request({ namespace }, this.#view.table ? 'Table' : 'PartialObjectMetadataList', { query, optional });
  }

  #request<Body>(
    { namespace, name }: Partial<NamespacedName>,
    form: string,
    { query, patch, turn, signal, optional }: Pick<ApiRequest, 'query' | 'patch' | 'turn' | 'signal' | 'optional'>,
  ): Promise<Body> {
    const { resource } = this;
    const { whole, isNamed, parse = JSON.parse } = this.#view;
    const scope = resource.namespaced && namespace ? ['namespaces', namespace] : [];
    const isTable = form === 'Table';
    return this.cluster.client.request({
      patch,
      turn,
      signal,
      path: [...apiPath(resource.apiVersion), ...scope, resource.plural, ...(name === undefined ? [] : [name])],
      query: isTable ? { ...query, includeObject: whole ? 'Object' : 'Metadata' } : query,
      // An aggregated API may know only plain JSON.
      accept: whole && !isTable ? undefined : `application/json;as=${form};g=meta.k8s.io;v=v1,application/json`,
      about: { type: resourceName(resource), namespace },
      parse: (text) =>
        name === undefined
          ? { ...expectShape(parse(text), ['items', 'rows']), bytes: text.length }
          : expectShape(parse(text), ['rows', 'metadata']),
      mutesDeprecation: !isNamed,
      optional: optional ?? this.#view.optional,
    });
  }

  #itemsOf({ items, rows, columnDefinitions = [] }: ListBody): FetchedObject[] {
    const columns = columnDefinitions.map(({ name }) => name);
    if (rows)
      return rows.map(({ cells, object }) => ({
        object: this.#typed(object),
        row: { columns, cells },
        matchesFieldSelector: true,
      }));
    return (items ?? []).map((object) => ({ object: this.#typed(object), matchesFieldSelector: true }));
  }

  /** Metadata comes typed as `PartialObjectMetadata`, and the items of a built-in list with no type at all. */
  #typed(object: KubeObject): KubeObject {
    object.apiVersion = this.resource.apiVersion;
    object.kind = this.resource.kind;
    return object;
  }
}

/** A gateway may answer 200 with something else, which must not pass for an empty list or a stored patch. */
function expectShape(body: unknown, anyOf: string[]): object {
  if (getPath(body, ['kind']) !== 'Status' && anyOf.some((key) => getPath(body, [key]) !== undefined))
    return body as object;
  throw new Error('not a Kubernetes object');
}
