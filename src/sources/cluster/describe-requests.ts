import type { RequestedObjects } from '../../model/diagnostics/codes/search.ts';
import { type Resource, resourceTypeName } from '../../model/resource.ts';
import { countWithNoun, listFirstFew } from '../../text/wording.ts';

interface TypeAndNamespace {
  resource: Resource;
  namespace?: string;
}

/** Describes the objects of one request, such as `services "api" in namespace shop`. */
export function describeRequestedObjects({ resource, namespace, name }: RequestedObjects): string {
  return `${resource}${name === undefined ? '' : ` "${name}"`}${namespace ? ` in namespace ${namespace}` : ''}`;
}

/** Summarizes what a search requested, as in `services in namespace shop, and nodes`. */
export function summarizeRequests(requests: TypeAndNamespace[]): string {
  const namespaced = requests.filter(({ resource }) => resource.namespaced);
  const clusterScoped = requests.filter(({ resource }) => !resource.namespaced);
  if (namespaced.length === 0) return describeTypes(clusterScoped, 'kind');

  const namespaces = [...new Set(namespaced.flatMap(({ namespace }) => namespace ?? []))];
  const namespacesText = namespaced.some(({ namespace }) => namespace === undefined)
    ? 'all namespaces'
    : `namespace${namespaces.length > 1 ? 's' : ''} ${listFirstFew(namespaces, 3)}`;
  const clusterScopedText =
    clusterScoped.length > 0 ? `, and ${describeTypes(clusterScoped, 'cluster-scoped kind')}` : '';
  return `${describeTypes(namespaced, 'kind')} in ${namespacesText}${clusterScopedText}`;
}

function describeTypes(requests: TypeAndNamespace[], noun: string): string {
  const types = [...new Set(requests.map(({ resource }) => resourceTypeName(resource)))];
  return types.length > 3 || types.length === 0 ? countWithNoun(types.length, noun) : types.join(', ');
}
