import pLimit from 'p-limit';
import { ApiError } from '../cluster/api-error.ts';
import type { Cluster } from '../cluster/cluster.ts';
import { missingNamespaces } from '../cluster/namespaces.ts';
import { type Found, Objects } from '../cluster/objects.ts';
import type { Notice } from '../errors.ts';
import { identityOf, type ObjectRef } from '../model/object.ts';
import { resourceName } from '../model/resource.ts';
import type { Reach } from '../rules/compile.ts';
import { counted } from '../wording.ts';
import { arrangeLive } from './arrange-live.ts';
import { type LiveHome, liveSighting, type Reading } from './live.ts';
import { describeScope, describeScopes, type Extent, resolveScopes, type Scope } from './scopes.ts';
import type { Sighting, Source } from './source.ts';

/** Each list holds a page in memory. */
const CONCURRENT_LISTS = 6;

export interface ClusterSearch extends Reading {
  extent: Extent;
  /** The objects that manifests name, which the extent then narrows. */
  named?: { refs: ObjectRef[]; problems: Notice[]; warnings: Notice[] };
  reaches: Reach[];
  /** What every rule asks, and so the server can. */
  labelSelector?: string;
  fieldSelector?: string;
  edits: boolean;
}

type Take = (batch: Sighting<LiveHome>[]) => Promise<void>;

/** The objects of a command's types, names or manifests, in each of its clusters. */
export function clusterSource(clusters: Cluster[], search: ClusterSearch): Source<LiveHome> {
  const { named, labelSelector, fieldSelector } = search;
  return {
    async search(take) {
      const surveys = await Promise.all(clusters.map((cluster) => survey(cluster, search, take)));
      const notices = (kind: 'problems' | 'warnings') => [
        ...(named?.[kind] ?? []),
        ...surveys.flatMap(({ cluster, [kind]: own }) => own.map((notice) => cluster.about(notice))),
      ];
      const seen = surveys.reduce((sum, one) => sum + one.seen, 0);
      const selectors = [labelSelector, fieldSelector].filter(Boolean).join(',');
      const where = describeScopes(surveys.flatMap(({ scopes }) => scopes));
      return {
        searched: `${counted(seen, 'object')} (${where}${selectors && `, with ${selectors}`})`,
        problems: notices('problems'),
        warnings: notices('warnings'),
        arrange: (matches, refOf) => arrangeLive(matches, refOf, surveys),
      };
    },
  };
}

async function survey(cluster: Cluster, search: ClusterSearch, take: Take) {
  const { extent, named, view, labelSelector, fieldSelector, edits } = search;
  const discovery = await cluster.discover();
  const { scopes, problems } = resolveScopes(extent, discovery, cluster.connection.namespace, named?.refs);
  const whole = view.whole || search.reaches.some((reach) => reach.whole);
  const inhabited = new Set<string | undefined>();
  let seen = 0;

  /** Returns what kept it from searching, if anything did. */
  async function searchScope(scope: Scope): Promise<string | undefined> {
    const { resource, namespace, name } = scope;
    const what = describeScope(scope);
    if (edits && !resource.verbs.includes('patch')) return `cannot edit ${what}: the type does not take patches`;

    const objects = new Objects(cluster, resource, { ...view, whole, labelSelector, fieldSelector });
    const takeFound = (items: Found[]) => {
      seen += items.length;
      if (items.length > 0) inhabited.add(namespace);
      return take(items.map((item) => liveSighting(objects, item, () => true)));
    };
    try {
      if (name === undefined) {
        for await (const items of distinct(objects, namespace, search.chunkSize)) await takeFound(items);
        return undefined;
      }
      const found = await objects.read({ namespace, name });
      if (!found) return `${what} not found`;
      await takeFound([found]);
      return undefined;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      return `cannot ${name === undefined ? 'list' : 'get'} ${what}: ${error.message}`;
    }
  }

  const limits = { lists: pLimit(CONCURRENT_LISTS), reads: pLimit(search.concurrency) };
  const failures = await Promise.all(
    scopes.map((scope) => limits[scope.name === undefined ? 'lists' : 'reads'](searchScope, scope)),
  );

  const empty = scopes.flatMap(({ namespace }) => (namespace && !inhabited.has(namespace) ? namespace : []));
  const unscoped = edits && extent.namespace && !named && scopes.find(({ resource }) => !resource.namespaced);
  const warnings = [
    ...(unscoped ? [`-n does not narrow ${resourceName(unscoped.resource)}, which belong to no namespace`] : []),
    ...(await missingNamespaces(cluster.client, empty)).map((name) => `the namespace "${name}" does not exist`),
  ];
  return {
    cluster,
    discovery,
    scopes,
    seen,
    problems: [...problems, ...failures.flatMap((message) => (message ? { message } : []))],
    warnings: warnings.map((message): Notice => ({ message })),
  };
}

/** A list that has expired may start again, and bring its first objects a second time. */
async function* distinct(objects: Objects, namespace: string | undefined, chunkSize?: number): AsyncGenerator<Found[]> {
  const listed = new Set<string>();
  for await (const { items } of objects.list(namespace, { chunkSize })) {
    yield items.filter(({ object }) => listed.size < listed.add(identityOf(object.metadata)).size);
  }
}
