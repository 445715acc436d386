import pLimit from 'p-limit';
import type { Resource } from '../model/resource.ts';
import { RunError } from '../util/errors.ts';
import { ApiError } from './api-error.ts';
import type { Client } from './client.ts';

const ACCEPT = ['v2', 'v2beta1']
  .map((version) => `application/json;g=apidiscovery.k8s.io;v=${version};as=APIGroupDiscoveryList`)
  .concat('application/json')
  .join(',');

export interface Discovery {
  /** In the server's order of preference, of groups and then of versions. */
  resources: Resource[];
  /** The APIs whose types are unknown. */
  broken: { apiVersion: string; reason: string }[];
}

/** Go writes an empty list as null. */
type List<Item> = Item[] | null;

interface Described {
  shortNames?: List<string>;
  categories?: List<string>;
  verbs?: List<string>;
}

interface AggregatedGroup {
  metadata?: { name?: string };
  versions?: List<{
    version: string;
    freshness?: string;
    resources?: List<
      Described & {
        resource: string;
        singularResource?: string;
        scope: string;
        responseKind?: { kind: string };
      }
    >;
  }>;
}

interface Root {
  kind?: string;
  items?: List<AggregatedGroup>;
  versions?: List<string>;
  groups?: List<{ versions?: List<{ groupVersion: string }>; preferredVersion?: { groupVersion: string } }>;
}

interface ResourceList {
  resources?: List<Described & { name: string; singularName?: string; kind: string; namespaced: boolean }>;
}

/** The types that a server has. */
export async function discover(client: Client): Promise<Discovery> {
  const limit = pLimit(16);
  const roots = await Promise.all(
    ['api', 'apis'].map(async (prefix) => {
      let root: Root | null;
      try {
        root = await client.request<Root | null>({ path: [prefix], accept: ACCEPT });
      } catch (error) {
        // An aggregated API's own server has no core group.
        if (prefix !== 'api' || !(error instanceof ApiError) || error.status !== 404) throw error;
        return [{ resources: [], broken: [{ apiVersion: 'v1', reason: error.message }] }];
      }
      if (!root || !(root.kind?.startsWith('API') || Array.isArray(root.versions ?? root.groups))) {
        throw new RunError(`${client.connection.server} is not a Kubernetes API server`);
      }
      if (root.kind === 'APIGroupDiscoveryList') return (root.items ?? []).flatMap(fromAggregated);
      return limit.map(legacyVersions(root), (apiVersion) => discoverVersion(client, apiVersion));
    }),
  );
  const parts = roots.flat();
  return { resources: parts.flatMap((part) => part.resources), broken: parts.flatMap((part) => part.broken) };
}

export function apiPath(apiVersion: string): string[] {
  return [apiVersion.includes('/') ? 'apis' : 'api', ...apiVersion.split('/')];
}

function fromAggregated({ metadata, versions }: AggregatedGroup): Discovery[] {
  return (versions ?? []).map(({ version, freshness, resources }) => {
    const apiVersion = metadata?.name ? `${metadata.name}/${version}` : version;
    if (freshness === 'Stale') {
      return { resources: [], broken: [{ apiVersion, reason: 'its aggregated API is unavailable' }] };
    }
    return {
      broken: [],
      resources: (resources ?? []).flatMap(({ responseKind, resource, singularResource, scope, ...described }) =>
        responseKind?.kind
          ? resourceFrom(described, {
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

/** Before Kubernetes 1.27 a root lists only the versions, and each has to be asked. */
function legacyVersions({ versions, groups }: Root): string[] {
  const ofGroups = (groups ?? []).flatMap((group) => [group.preferredVersion ?? [], group.versions ?? []].flat());
  return [...new Set([...(versions ?? []), ...ofGroups.map(({ groupVersion }) => groupVersion)])].filter(Boolean);
}

async function discoverVersion(client: Client, apiVersion: string): Promise<Discovery> {
  const path = apiPath(apiVersion);
  try {
    // An aggregated API that is down answers 503 or not at all, and is not worth a wait. Other faults are retried.
    const list = await client.request<ResourceList | null>({ path, optional: true }).catch((error) => {
      if (apiVersion.includes('.') && error instanceof ApiError && error.unavailable) throw error;
      return client.request<ResourceList | null>({ path });
    });
    return {
      broken: [],
      resources: (list?.resources ?? [])
        .filter(({ name }) => !name.includes('/'))
        .map(({ name, singularName, kind, namespaced, ...described }) =>
          resourceFrom(described, { apiVersion, kind, plural: name, singular: singularName ?? '', namespaced }),
        ),
    };
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return { resources: [], broken: [{ apiVersion, reason: error.message }] };
  }
}

function resourceFrom({ shortNames, categories, verbs }: Described, names: Omit<Resource, keyof Described>): Resource {
  const singular = names.singular || names.kind.toLowerCase();
  return { ...names, singular, shortNames: shortNames ?? [], categories: categories ?? [], verbs: verbs ?? [] };
}
