import type { Discovery } from '../../cluster/discovery.ts';
import { apiGroupOf, fullName, type ObjectRef } from '../../model/object.ts';
import { type Resource, resourceName } from '../../model/resource.ts';
import { resourceOf } from '../../select/resources.ts';
import { countWithNoun, listFirstFew } from '../../text/wording.ts';
import { type Notice, UsageError } from '../../util/errors.ts';
import type { CommandScope } from '../source.ts';
import { covers, type ResolvedScope, type Wanted } from './scope-resolver.ts';

/** One list to make, or one object to read. */
export interface ListRequest {
  resource: Resource;
  namespace?: string;
  name?: string;
  /** Whether a rule reads more of its objects than their metadata. */
  whole?: boolean;
}

/** What to ask a server for, so that every rule sees its territory and no object comes twice. */
export function scopesOfTypes(territories: ResolvedScope[]): ListRequest[] {
  const scopes = territories.flatMap(({ types = new Map<string, Wanted[]>(), namespaces, whole }) =>
    [...types.values()]
      .flat()
      .flatMap((wanted) => (namespaces ?? [undefined]).map((namespace) => ({ ...wanted, namespace, whole }))),
  );
  const ambiguous = scopes.find(({ resource, namespace, name }) => resource.namespaced && name && !namespace);
  if (ambiguous) {
    throw new UsageError(
      `${describeScope(ambiguous)} cannot be found by name across namespaces`,
      `Use -n, or --field-selector metadata.name=${ambiguous.name}.`,
    );
  }
  return merged(scopes);
}

/** Any types and names narrow the manifests. `missing` are the objects of kinds that the server does not have. */
export function scopesOfManifests(
  refs: ObjectRef[],
  territories: ResolvedScope[],
  { resources, broken }: Discovery,
  { namespace: named }: CommandScope,
  defaultNamespace: string,
): { scopes: ListRequest[]; missing: Notice[]; problems: Notice[] } {
  const found = { scopes: [] as ListRequest[], missing: [] as Notice[], problems: [] as Notice[] };
  const takesAnyKind = territories.some(({ types }) => !types);
  for (const ref of refs) {
    const resource = resourceOf(ref, resources);
    if (!resource) {
      const isUnknown = broken.some(({ apiVersion }) => apiGroupOf(apiVersion) === apiGroupOf(ref.apiVersion));
      const message = `${fullName(ref)}: the server has no kind ${ref.kind} in ${ref.apiVersion}`;
      if (takesAnyKind) found[isUnknown ? 'problems' : 'missing'].push({ message });
      continue;
    }
    const type = resourceName(resource);
    const namespace = resource.namespaced ? (ref.namespace ?? named ?? defaultNamespace) : undefined;
    const takers = territories.filter(
      (territory) =>
        covers(territory, type, namespace) &&
        (territory.types?.get(type)?.some(({ name = ref.name }) => name === ref.name) ?? true),
    );
    if (takers.length === 0) continue;
    if (named && (namespace ?? named) !== named) {
      throw new UsageError(`${fullName(ref)} is not in the namespace ${named}`, 'Leave out -n.');
    }
    found.scopes.push({ resource, name: ref.name, namespace, whole: takers.some(({ whole }) => whole) });
  }
  return { ...found, scopes: merged(found.scopes) };
}

/** `services "api" in namespace shop` */
export function describeScope({ resource, namespace, name }: ListRequest): string {
  return `${resourceName(resource)}${name === undefined ? '' : ` "${name}"`}${namespace ? ` in namespace ${namespace}` : ''}`;
}

/** `services in namespace shop`, or `services in namespace shop, and nodes` */
export function describeScopes(scopes: ListRequest[]): string {
  const namespaced = scopes.filter(({ resource }) => resource.namespaced);
  const clusterScoped = scopes.filter(({ resource }) => !resource.namespaced);
  if (namespaced.length === 0) return describeTypes(clusterScoped, 'kind');

  const namespaces = [...new Set(namespaced.flatMap(({ namespace }) => namespace ?? []))];
  const where = namespaced.some(({ namespace }) => namespace === undefined)
    ? 'all namespaces'
    : `namespace${namespaces.length > 1 ? 's' : ''} ${listFirstFew(namespaces, 3)}`;
  const others = clusterScoped.length > 0 ? `, and ${describeTypes(clusterScoped, 'cluster-scoped kind')}` : '';
  return `${describeTypes(namespaced, 'kind')} in ${where}${others}`;
}

function describeTypes(scopes: ListRequest[], noun: string): string {
  const types = [...new Set(scopes.map(({ resource }) => resourceName(resource)))];
  return types.length > 3 || types.length === 0 ? countWithNoun(types.length, noun) : types.join(', ');
}

/** Each once, and a list of all namespaces in place of those of single ones. */
function merged(scopes: ListRequest[]): ListRequest[] {
  const typeOf = ({ resource }: ListRequest) => resourceName(resource);
  const whole = new Set(scopes.filter((scope) => scope.whole).map(typeOf));
  const everywhere = new Set(scopes.filter(({ namespace, name }) => !namespace && !name).map(typeOf));
  const exact = scopes.map((scope) => {
    const isNarrow = scope.resource.namespaced && !everywhere.has(typeOf(scope));
    return { ...scope, namespace: isNarrow ? scope.namespace : undefined, whole: whole.has(typeOf(scope)) };
  });
  return [...new Map(exact.map((scope) => [describeScope(scope), scope])).values()];
}
