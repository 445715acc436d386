import { getFieldByPath, type KubeObject, liveObjectId, type ObjectRef } from '../model/object.ts';
import type { ServerRow } from '../model/object-result.ts';
import { type Resource, resourceTypeName } from '../model/resource.ts';
import { ApiError } from './api-error.ts';
import type { ApiRequest } from './client.ts';
import type { Cluster } from './cluster.ts';
import { apiPath } from './discovery.ts';
import { PageSizer } from './page-sizer.ts';

const MAX_LIST_RESTARTS = 3;

/** Says how much of each object to request, and which objects the server should select. */
export interface ResourceClientOptions {
  /** True to request whole objects. Otherwise only their metadata is requested. */
  needsWholeObjects?: boolean;
  /** True to also request the table columns that `kubectl get` prints. */
  needsTableColumns?: boolean;
  /** Replaces `JSON.parse` for responses, when large numbers must keep all their digits. */
  parse?: ApiRequest['parse'];
  /** True if the run can continue without the response. Such a request has a short timeout and is not retried. */
  isOptional?: boolean;
  /** True to show the server's warning that the resource type is deprecated. It is set for types that the user named. */
  showsDeprecationWarning?: boolean;
  /** The label selector applies only to lists. An object that is read by name is returned whatever labels it has. */
  labelSelector?: string;
  fieldSelector?: string;
}

export interface FetchedObject {
  object: KubeObject;
  row?: ServerRow;
  /** True if the object matches the field selector, or if there is no field selector. */
  matchesFieldSelector: boolean;
}

export interface ListPage {
  items: FetchedObject[];
  /** The number of objects in the later pages. It is 0 if the server does not give a number. */
  remainingItemCount: number;
}

export interface PatchRequestOptions extends Pick<ApiRequest, 'waitForRateLimit' | 'signal'> {
  fieldManager: string;
  dryRun: boolean;
  /** True to make the server reject a patch with an unknown field. Otherwise the server drops that field. */
  rejectsUnknownFields?: boolean;
}

export type NamespacedName = Pick<ObjectRef, 'namespace' | 'name'>;

interface ListBody {
  /** The length of the response text. We add this field; the server does not send it. */
  bytes: number;
  kind: string;
  metadata?: { continue?: string; remainingItemCount?: number };
  items?: KubeObject[] | null;
  columnDefinitions?: { name: string }[];
  rows?: { cells: unknown[]; object: KubeObject }[] | null;
}

/** Lists, reads and patches the objects of one resource type in one cluster. */
export class ResourceClient {
  readonly cluster: Cluster;
  readonly resource: Resource;
  readonly #options: ResourceClientOptions;

  constructor(cluster: Cluster, resource: Resource, options: ResourceClientOptions) {
    this.cluster = cluster;
    this.resource = resource;
    this.#options = options;
  }

  /**
   * Yields the objects page by page, and each object only once, even if the list has to restart.
   * A `chunkSize` of 0 requests a single page. Without a `chunkSize`, the pages get larger as the list continues.
   */
  async *list(
    namespace: string | undefined,
    { chunkSize, isOptional }: { chunkSize?: number; isOptional?: boolean } = {},
  ): AsyncGenerator<ListPage> {
    const { labelSelector, fieldSelector } = this.#options;
    let continueToken: string | undefined;
    let restarts = 0;
    // These ids are needed only if the list restarts. To save memory, the ids of each page are kept as one JSON string.
    const yieldedIdsByPage: string[] = [];
    let idsToSkip: Set<string> | undefined;
    const sizer = new PageSizer();
    for (;;) {
      let body: ListBody;
      try {
        const limit = (chunkSize ?? sizer.nextPageSize) || undefined;
        body = await this.#listPage(
          namespace,
          { labelSelector, fieldSelector, limit, continue: continueToken },
          isOptional,
        );
      } catch (error) {
        if (!(error instanceof ApiError) || error.status !== 410 || continueToken === undefined) throw error;
        // The continue token has expired. The server usually offers a new one that continues after the same object.
        // If it does not, the list restarts from the beginning.
        continueToken = error.continueToken === continueToken ? undefined : error.continueToken;
        if (continueToken === undefined && ++restarts > MAX_LIST_RESTARTS) throw error;
        if (continueToken === undefined) idsToSkip = new Set(yieldedIdsByPage.flatMap((text) => JSON.parse(text)));
        continue;
      }
      const page = this.#itemsOf(body);
      sizer.recordPage(page.length, body.bytes);
      const items = idsToSkip ? page.filter(({ object }) => !idsToSkip?.has(liveObjectId(object.metadata))) : page;
      yieldedIdsByPage.push(JSON.stringify(items.map(({ object }) => liveObjectId(object.metadata))));
      yield { items, remainingItemCount: body.metadata?.remainingItemCount ?? 0 };
      continueToken = body.metadata?.continue;
      if (!continueToken) return;
    }
  }

  /** Reads the current version of an object. Returns `undefined` if the object does not exist. */
  async read({ namespace, name }: NamespacedName): Promise<FetchedObject | undefined> {
    const { fieldSelector, needsTableColumns: table } = this.#options;
    try {
      // The server evaluates a field selector only in a list request, so we list the object by its name.
      if (fieldSelector !== undefined) {
        const nameSelector = `metadata.name=${name.replace(/[\\,=]/g, '\\$&')}`;
        const body = await this.#listPage(namespace, { fieldSelector: `${nameSelector},${fieldSelector}` });
        const selected = this.#itemsOf(body).find(({ object }) => object.metadata.name === name);
        if (selected) return selected;
      }
      const body = await this.#request<KubeObject & ListBody>(
        { namespace, name },
        table ? 'Table' : 'PartialObjectMetadata',
        {},
      );
      const found = table && body.kind === 'Table' ? this.#itemsOf(body)[0] : { object: this.#withTypeFields(body) };
      return found && { ...found, matchesFieldSelector: fieldSelector === undefined };
    } catch (error) {
      if (error instanceof ApiError && error.reason === 'NotFound') return undefined;
      throw error;
    }
  }

  /** Sends a merge patch that the server applies only if the object still has the same uid and resourceVersion. */
  async patch(
    ref: ObjectRef,
    resourceVersion: string | undefined,
    content: { metadata?: object },
    options: PatchRequestOptions,
  ): Promise<KubeObject> {
    const { fieldManager, dryRun, rejectsUnknownFields: strict, waitForRateLimit, signal } = options;
    const patch = { ...content, metadata: { ...content.metadata, uid: ref.uid, resourceVersion } };
    const query = { fieldManager, dryRun: dryRun ? 'All' : undefined, fieldValidation: strict ? 'Strict' : undefined };
    return this.#withTypeFields(
      await this.#request(ref, 'PartialObjectMetadata', { query, patch, waitForRateLimit, signal }),
    );
  }

  #listPage(namespace: string | undefined, query: ApiRequest['query'], isOptional?: boolean): Promise<ListBody> {
    return this.#request({ namespace }, this.#options.needsTableColumns ? 'Table' : 'PartialObjectMetadataList', {
      query,
      isOptional,
    });
  }

  #request<Body>(
    { namespace, name }: Partial<NamespacedName>,
    responseKind: string,
    {
      query,
      patch,
      waitForRateLimit,
      signal,
      isOptional,
    }: Pick<ApiRequest, 'query' | 'patch' | 'waitForRateLimit' | 'signal' | 'isOptional'>,
  ): Promise<Body> {
    const { resource } = this;
    const { needsWholeObjects: whole, showsDeprecationWarning, parse = JSON.parse } = this.#options;
    const namespacePath = resource.namespaced && namespace ? ['namespaces', namespace] : [];
    const isTable = responseKind === 'Table';
    return this.cluster.client.request({
      patch,
      waitForRateLimit,
      signal,
      path: [...apiPath(resource.apiVersion), ...namespacePath, resource.plural, ...(name === undefined ? [] : [name])],
      query: isTable ? { ...query, includeObject: whole ? 'Object' : 'Metadata' } : query,
      // Plain JSON is accepted too, because an aggregated API may not support tables or metadata-only responses.
      accept: whole && !isTable ? undefined : `application/json;as=${responseKind};g=meta.k8s.io;v=v1,application/json`,
      target: { type: resourceTypeName(resource), namespace },
      parse: (text) =>
        name === undefined
          ? { ...requireAnyField(parse(text), ['items', 'rows']), bytes: text.length }
          : requireAnyField(parse(text), ['rows', 'metadata']),
      hidesDeprecationWarning: !showsDeprecationWarning,
      isOptional: isOptional ?? this.#options.isOptional,
    });
  }

  #itemsOf({ items, rows, columnDefinitions = [] }: ListBody): FetchedObject[] {
    const columns = columnDefinitions.map(({ name }) => name);
    if (rows) {
      return rows.map(({ cells, object }) => ({
        object: this.#withTypeFields(object),
        row: { columns, cells },
        matchesFieldSelector: true,
      }));
    }
    return (items ?? []).map((object) => ({ object: this.#withTypeFields(object), matchesFieldSelector: true }));
  }

  /**
   * Sets the real apiVersion and kind. A metadata-only response has the kind `PartialObjectMetadata`, and the items in
   * a list of a built-in type have no kind at all.
   */
  #withTypeFields(object: KubeObject): KubeObject {
    object.apiVersion = this.resource.apiVersion;
    object.kind = this.resource.kind;
    return object;
  }
}

/** A gateway may answer 200 with unrelated JSON. We must not mistake that for an empty list or a stored patch. */
function requireAnyField(body: unknown, fields: string[]): object {
  const hasExpectedField = fields.some((field) => getFieldByPath(body, [field]) !== undefined);
  if (hasExpectedField && getFieldByPath(body, ['kind']) !== 'Status') return body as object;
  throw new Error('not a Kubernetes object');
}
