import type { DiscoveredResources } from '../../cluster/discovery.ts';
import type { RequestedObjects } from '../../model/diagnostics/codes/search.ts';
import { type Diagnostic, diagnostic, reason } from '../../model/diagnostics/diagnostic.ts';
import { apiGroupOf, type ObjectRef, typeAndNameWithLocation } from '../../model/object.ts';
import { type Resource, resourceTypeName } from '../../model/resource.ts';
import { findResourceForKind } from '../../select/resources.ts';
import { type FileLocation, UsageError } from '../../util/errors.ts';
import type { CommandScope } from '../source.ts';
import { describeRequestedObjects } from './describe-requests.ts';
import { type ResolvedScope, type ResourceAndName, scopeIncludes } from './scope-resolver.ts';

/** A request to list one resource type or, if it has a `name`, to get one object. */
export interface ListRequest {
  resource: Resource;
  /** The namespace to look in. Absent for all namespaces, and for a cluster-scoped type. */
  namespace?: string;
  name?: string;
  /** True if a rule reads more than the metadata of these objects. */
  needsWholeObjects?: boolean;
  /** With `-f`, the manifest that names the object. It is absent for standard input. */
  location?: FileLocation;
}

export function requestedObjectsOf({ resource, namespace, name }: ListRequest): RequestedObjects {
  return { resource: resourceTypeName(resource), namespace, name };
}

/** Returns the requests that fetch every object in the scopes of the rules, and fetch no object twice. */
export function requestsForScopes(scopes: ResolvedScope[]): ListRequest[] {
  const requests = scopes.flatMap(({ types = new Map<string, ResourceAndName[]>(), namespaces, needsWholeObjects }) =>
    [...types.values()]
      .flat()
      .flatMap((type) => (namespaces ?? [undefined]).map((namespace) => ({ ...type, namespace, needsWholeObjects }))),
  );
  const nameWithoutNamespace = requests.find(
    ({ resource, namespace, name }) => resource.namespaced && name && !namespace,
  );
  if (nameWithoutNamespace) {
    throw new UsageError(
      `${describeRequestedObjects(requestedObjectsOf(nameWithoutNamespace))} cannot be found by name across namespaces`,
      `Use -n, or --field-selector metadata.name=${nameWithoutNamespace.name}.`,
    );
  }
  return mergeRequests(requests);
}

/** Returns a request for each object that the manifests of `-f` name and that is in the scope of a rule. */
export function requestsForManifests(
  refs: ObjectRef[],
  scopes: ResolvedScope[],
  discovery: DiscoveredResources,
  { namespace: namespaceFlag, ignoreNotFound }: CommandScope,
  defaultNamespace: string,
): { requests: ListRequest[]; diagnostics: Diagnostic[] } {
  const requests: ListRequest[] = [];
  const diagnostics: Diagnostic[] = [];
  const includesEveryKind = scopes.some(({ types }) => !types);
  for (const ref of refs) {
    const resource = findResourceForKind(ref, discovery.resources);
    if (!resource) {
      if (includesEveryKind) diagnostics.push(kindNotServed(ref, discovery, ignoreNotFound));
      continue;
    }
    const type = resourceTypeName(resource);
    const namespace = resource.namespaced ? (ref.namespace ?? namespaceFlag ?? defaultNamespace) : undefined;
    const scopesWithObject = scopes.filter(
      (scope) =>
        scopeIncludes(scope, type, namespace) &&
        (scope.types?.get(type)?.some(({ name }) => name === undefined || name === ref.name) ?? true),
    );
    if (scopesWithObject.length === 0) continue;
    if (namespaceFlag && namespace !== undefined && namespace !== namespaceFlag) {
      throw new UsageError(`${typeAndNameWithLocation(ref)} is not in the namespace ${namespaceFlag}`, 'Leave out -n.');
    }
    requests.push({
      resource,
      name: ref.name,
      namespace,
      needsWholeObjects: scopesWithObject.some((scope) => scope.needsWholeObjects),
      location: ref.file === undefined || ref.file === '-' ? undefined : { file: ref.file, line: ref.line },
    });
  }
  return { requests: mergeRequests(requests), diagnostics };
}

function kindNotServed(ref: ObjectRef, discovery: DiscoveredResources, ignoreNotFound: boolean): Diagnostic {
  // If discovery failed for the API group, the object may exist, so --ignore-not-found does not apply.
  const isGroupUnavailable = discovery.unavailableApis.some(
    (api) => apiGroupOf(api.apiVersion) === apiGroupOf(ref.apiVersion),
  );
  const severity = ignoreNotFound && !isGroupUnavailable ? 'warning' : 'error';
  const { kind, apiVersion } = ref;
  return diagnostic(severity, reason('kind-not-served', { kind, apiVersion }), { objects: [ref] });
}

/** Removes duplicate requests. If a type is listed in all namespaces, its lists of single namespaces are dropped too. */
function mergeRequests(requests: ListRequest[]): ListRequest[] {
  const typeOf = ({ resource }: ListRequest) => resourceTypeName(resource);
  const typesNeededWhole = new Set(requests.filter((request) => request.needsWholeObjects).map(typeOf));
  const typesInAllNamespaces = new Set(requests.filter(({ namespace, name }) => !namespace && !name).map(typeOf));
  const requestsByKey = new Map<string, ListRequest>();
  for (const request of requests) {
    const type = typeOf(request);
    const namespace = request.resource.namespaced && !typesInAllNamespaces.has(type) ? request.namespace : undefined;
    const key = JSON.stringify([type, namespace || undefined, request.name]);
    requestsByKey.set(key, { ...request, namespace, needsWholeObjects: typesNeededWhole.has(type) });
  }
  return [...requestsByKey.values()];
}
