import pLimit from 'p-limit';
import type { Candidate } from '../apply/write.ts';
import { printsObjects } from '../cli/options.ts';
import { ApiError } from '../cluster/api-error.ts';
import { discover } from '../cluster/discovery.ts';
import { type Found, Objects } from '../cluster/objects.ts';
import { refOf } from '../model/object.ts';
import { resourceName } from '../model/resource.ts';
import { compareText, counted } from '../wording.ts';
import type { ClusterContext, ClusterSurvey } from './cluster-job.ts';
import { Matcher } from './matcher.ts';
import { describeScope, extentOf, resolveScopes, type Scope } from './scopes.ts';

/** Each list holds a page in memory. */
const CONCURRENT_LISTS = 6;

/** Finds the matches of a command line's types, names or manifests. Only what a match needs outlives its page. */
export async function searchCluster(context: ClusterContext): Promise<ClusterSurvey> {
  const { options, terminal, connect, advisor } = context;
  const { selection, manifests } = options;
  const named = manifests && (await (await import('./read-manifests.ts')).namedObjects(manifests, terminal));

  let seen = 0;
  const byIdentity = new Map<string, Candidate>();
  terminal.startProgress(() => `Listed ${counted(seen, 'object')}, ${byIdentity.size} matching`);
  const client = connect();
  const { scopes, problems } = resolveScopes(options, await discover(client), client.connection.namespace, named);

  const unscoped =
    options.mode !== 'query' && options.namespace && !manifests && scopes.find(({ resource }) => !resource.namespaced);
  if (unscoped) {
    terminal.warn({ message: `-n does not narrow ${resourceName(unscoped.resource)}, which belong to no namespace` });
  }

  const matcher = new Matcher(options, true);
  const { labelSelector, fieldSelector } = selection.spec;
  const view = {
    ...context.view,
    whole: context.view.whole || selection.needsWholeObjects,
    labelSelector,
    fieldSelector,
  };

  function consider({ object, row }: Found, objects: Objects): void {
    const { uid, namespace, name, resourceVersion } = object.metadata;
    const identity = uid ?? `${resourceName(objects.resource)}/${namespace}/${name}`;
    const verdict = byIdentity.has(identity) ? undefined : matcher.consider(object);
    if (!verdict) return;
    if (verdict.result === 'planned') advisor.inspect(object, verdict.changes);
    const kept = printsObjects(options) ? object : undefined;
    byIdentity.set(identity, {
      ...verdict,
      ref: refOf(object),
      object: kept,
      row,
      objects,
      rule: matcher.rule,
      resourceVersion,
    });
  }

  /** Returns what kept it from searching, if anything did. */
  async function search(scope: Scope): Promise<string | undefined> {
    const { resource, namespace, name } = scope;
    const objects = new Objects(client, resource, view);
    const what = describeScope(scope);
    if (options.mode !== 'query' && !resource.verbs.includes('patch')) {
      return `cannot edit ${what}: the type does not take patches`;
    }
    try {
      if (name !== undefined) {
        const found = await objects.read({ namespace, name });
        if (!found) return `${what} not found`;
        seen++;
        if (found.inScope) consider(found, objects);
        return undefined;
      }
      let listed = 0;
      for await (const { items, restarted } of objects.list(namespace, options.chunkSize)) {
        seen += items.length - (restarted ? listed : 0);
        listed = items.length + (restarted ? 0 : listed);
        for (const item of items) consider(item, objects);
      }
      return undefined;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      return `cannot ${name === undefined ? 'list' : 'get'} ${what}: ${error.message}`;
    }
  }

  const limit = pLimit(scopes[0]?.name === undefined ? CONCURRENT_LISTS : options.concurrency);
  const failures = await limit.map(scopes, search);
  problems.push(...failures.flatMap((message) => (message ? { message } : [])));

  const { types, spansNamespaces, description } = extentOf(scopes);
  const matches = inOrder([...byIdentity.values()], types);
  for (const warning of matcher.warnings(matches, terminal.verbose)) terminal.warn(warning);

  const selectors = [labelSelector, fieldSelector].filter(Boolean).join(',');
  return {
    matches,
    problems,
    searched: `${counted(seen, 'object')} (${description}${selectors && `, with ${selectors}`})`,
    layout: { namespaces: spansNamespaces, kinds: types.length > 1, asked: selection.asked },
    origin: { selection: selection.spec, undo: false },
  };
}

/** By type as given, then by namespace and name, whichever list came back first. */
function inOrder(matches: Candidate[], types: string[]): Candidate[] {
  return matches
    .map((match) => ({ match, rank: types.indexOf(resourceName(match.objects.resource)) }))
    .sort(
      (a, b) =>
        a.rank - b.rank ||
        compareText(a.match.ref.namespace ?? '', b.match.ref.namespace ?? '') ||
        compareText(a.match.ref.name, b.match.ref.name),
    )
    .map(({ match }) => match);
}
