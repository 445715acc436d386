import pLimit from 'p-limit';
import { Tally } from '../advice/tally.ts';
import type { Candidate } from '../apply/write.ts';
import { printsObjects } from '../cli/options.ts';
import { ApiError } from '../cluster/api-error.ts';
import { discover } from '../cluster/discovery.ts';
import { missingNamespaces } from '../cluster/namespaces.ts';
import { type Found, Objects } from '../cluster/objects.ts';
import { claimsOn } from '../model/managers.ts';
import { identityOf, refOf } from '../model/object.ts';
import { resourceName } from '../model/resource.ts';
import { forEachInTime } from '../select/regex-guard.ts';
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
  const discovery = await discover(client);
  const tally = new Tally();
  const inhabited = new Set<string | undefined>();
  const { scopes, problems } = resolveScopes(options, discovery, client.connection.namespace, named?.refs);
  problems.push(...(named?.problems ?? []));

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
    const ref = refOf(object);
    inhabited.add(ref.namespace);
    const identity = identityOf({ ...ref, uid: ref.uid ?? resourceName(objects.resource) });
    const twin = byIdentity.get(identity);
    if (twin?.objects.resource === objects.resource) return;
    const verdict = matcher.consider(object);
    if (!verdict) return;
    const candidate = {
      ...verdict,
      ref,
      takes: claimsOn(object, verdict.changes),
      object: printsObjects(options) ? object : undefined,
      row,
      objects,
      rule: matcher.rule,
      resourceVersion: object.metadata.resourceVersion,
    };
    if (!twin && verdict.result === 'planned') advisor.inspect(object, verdict.changes);
    byIdentity.set(identity, twin ? preferred(twin, candidate) : candidate);
  }

  /** One object may be served as two types, as OpenShift serves a Namespace as a Project. Discovery has the original first. */
  function preferred(...twins: [Candidate, Candidate]): Candidate {
    const rank = ({ objects }: Candidate) => discovery.resources.indexOf(objects.resource);
    const [kept, other] = twins.sort((a, b) => rank(a) - rank(b));
    const [keptType, otherType] = twins.map(({ objects }) => resourceName(objects.resource));
    if (keptType !== otherType) {
      tally.add(other.ref, { message: `also served as ${otherType}, and handled once, as ${keptType}` });
    }
    return kept;
  }

  const rehearse = ({ object }: Found) => selection.matches(object) && matcher.rule(object, true);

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
        await forEachInTime(items, rehearse, (item) => consider(item, objects));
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
  for (const warning of [...matcher.warnings(matches, terminal.verbose), ...tally.notices()]) terminal.warn(warning);
  const empty = scopes.flatMap(({ namespace }) => (namespace && !inhabited.has(namespace) ? namespace : []));
  for (const name of await missingNamespaces(client, empty)) {
    terminal.warn({ message: `the namespace "${name}" does not exist` });
  }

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
