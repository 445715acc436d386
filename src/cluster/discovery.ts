import pLimit from 'p-limit';
import type { Resource } from '../model/resource.ts';
import { RunError } from '../util/errors.ts';
import { ApiError } from './api-error.ts';
import type { ApiClient } from './client.ts';

const MAX_CONCURRENT_REQUESTS = 16;

/** Asks for aggregated discovery. An older server answers with the legacy format. */
const DISCOVERY_ACCEPT_HEADER = ['v2', 'v2beta1']
  .map((version) => `application/json;g=apidiscovery.k8s.io;v=${version};as=APIGroupDiscoveryList`)
  .concat('application/json')
  .join(',');

/** The resource types that a server has. */
export interface DiscoveredResources {
  /** The resource types in the server's order of preference, first by group and then by version. */
  resources: Resource[];
  /** The API versions whose resource types could not be listed. */
  unavailableApis: UnavailableApi[];
}

/** The resource types under either `/api` or `/apis`. */
export interface DiscoveryAnswer extends DiscoveredResources {
  /** The server's hash of this answer. Without it, the next run has to download the answer again. */
  etag?: string;
}

export interface UnavailableApi {
  apiVersion: string;
  /** The error message from discovery. */
  cause: string;
}

/** The server is written in Go, which may encode an empty list as `null`. */
type NullableList<Item> = Item[] | null;

interface ResourceAliasesAndVerbs {
  shortNames?: NullableList<string>;
  categories?: NullableList<string>;
  verbs?: NullableList<string>;
}

interface AggregatedGroup {
  metadata?: { name?: string };
  versions?: NullableList<{
    version: string;
    freshness?: string;
    resources?: NullableList<
      ResourceAliasesAndVerbs & {
        resource: string;
        singularResource?: string;
        scope: string;
        responseKind?: { kind: string };
      }
    >;
  }>;
}

/** The response of `/api` or `/apis`, in either the aggregated or the legacy discovery format. */
interface DiscoveryRoot {
  kind?: string;
  items?: NullableList<AggregatedGroup>;
  versions?: NullableList<string>;
  groups?: NullableList<{
    versions?: NullableList<{ groupVersion: string }>;
    preferredVersion?: { groupVersion: string };
  }>;
}

interface ResourceList {
  resources?: NullableList<
    ResourceAliasesAndVerbs & { name: string; singularName?: string; kind: string; namespaced: boolean }
  >;
}

/** Asks the server which resource types it has. A cached answer is returned only if the server says that it is current. */
export function discoverResources(client: ApiClient, cached: DiscoveryAnswer[] = []): Promise<DiscoveryAnswer[]> {
  return Promise.all(['api', 'apis'].map((prefix, index) => discoverPrefix(client, prefix, cached[index])));
}

export function joinDiscovered(parts: DiscoveredResources[]): DiscoveredResources {
  return {
    resources: parts.flatMap((part) => part.resources),
    unavailableApis: parts.flatMap((part) => part.unavailableApis),
  };
}

async function discoverPrefix(client: ApiClient, prefix: string, cached?: DiscoveryAnswer): Promise<DiscoveryAnswer> {
  let root: DiscoveryRoot | null;
  let etag: string | undefined;
  try {
    root = await client.request<DiscoveryRoot | null>({
      path: [prefix],
      accept: DISCOVERY_ACCEPT_HEADER,
      ifNoneMatch: cached?.etag,
      onEtag(value) {
        etag = value;
      },
    });
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    if (error.status === 304 && cached?.etag) return cached;
    // The user may connect directly to an extension API server, which does not serve the core group at `/api`.
    if (prefix !== 'api' || error.status !== 404) throw error;
    return { resources: [], unavailableApis: [{ apiVersion: 'v1', cause: error.message }] };
  }
  if (!root || !(root.kind?.startsWith('API') || Array.isArray(root.versions ?? root.groups))) {
    throw new RunError(
      `${client.connection.server} is not a Kubernetes API server`,
      'Check --server, or the server in the kubeconfig.',
    );
  }
  if (root.kind === 'APIGroupDiscoveryList') {
    return { ...joinDiscovered((root.items ?? []).flatMap(parseAggregatedGroup)), etag };
  }
  // The ETag is left out here, because it does not change when an API version gets a new resource type.
  const limit = pLimit(MAX_CONCURRENT_REQUESTS);
  return joinDiscovered(await limit.map(legacyApiVersions(root), (version) => discoverApiVersion(client, version)));
}

/** The segments of the URL path of an API version, such as `apis`, `apps` and `v1`. */
export function apiPath(apiVersion: string): string[] {
  return [apiVersion.includes('/') ? 'apis' : 'api', ...apiVersion.split('/')];
}

function parseAggregatedGroup({ metadata, versions }: AggregatedGroup): DiscoveredResources[] {
  return (versions ?? []).map(({ version, freshness, resources }) => {
    const apiVersion = metadata?.name ? `${metadata.name}/${version}` : version;
    if (freshness === 'Stale') {
      return { resources: [], unavailableApis: [{ apiVersion, cause: 'its aggregated API is unavailable' }] };
    }
    return {
      unavailableApis: [],
      resources: (resources ?? []).flatMap(({ responseKind, resource, singularResource, scope, ...traits }) =>
        responseKind?.kind
          ? buildResource(traits, {
              apiVersion,
              kind: responseKind.kind,
              plural: resource,
              singular: singularResource ?? '',
              namespaced: scope === 'Namespaced',
            })
          : [],
      ),
    };
  });
}

/** Before Kubernetes 1.27, `/api` and `/apis` list only API versions. Each version needs a request for its resource types. */
function legacyApiVersions({ versions, groups }: DiscoveryRoot): string[] {
  const groupVersions = (groups ?? []).flatMap((group) => [group.preferredVersion ?? [], group.versions ?? []].flat());
  return [...new Set([...(versions ?? []), ...groupVersions.map(({ groupVersion }) => groupVersion)])].filter(Boolean);
}

async function discoverApiVersion(client: ApiClient, apiVersion: string): Promise<DiscoveredResources> {
  const path = apiPath(apiVersion);
  try {
    // An aggregated API that is down answers 503 or times out, and we do not wait for it. Other failures are retried.
    const list = await client.request<ResourceList | null>({ path, isOptional: true }).catch((error) => {
      if (apiVersion.includes('.') && error instanceof ApiError && error.isServiceUnavailable) throw error;
      return client.request<ResourceList | null>({ path });
    });
    return {
      unavailableApis: [],
      resources: (list?.resources ?? [])
        .filter(({ name }) => !name.includes('/'))
        .map(({ name, singularName, kind, namespaced, ...traits }) =>
          buildResource(traits, { apiVersion, kind, plural: name, singular: singularName ?? '', namespaced }),
        ),
    };
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return { resources: [], unavailableApis: [{ apiVersion, cause: error.message }] };
  }
}

function buildResource(
  { shortNames, categories, verbs }: ResourceAliasesAndVerbs,
  names: Omit<Resource, keyof ResourceAliasesAndVerbs>,
): Resource {
  const singular = names.singular || names.kind.toLowerCase();
  return { ...names, singular, shortNames: shortNames ?? [], categories: categories ?? [], verbs: verbs ?? [] };
}
