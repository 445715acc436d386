import type { Discovery } from '../cluster/discovery.ts';
import { type Notice, RunError, UsageError } from '../errors.ts';
import { fullName, type ObjectRef } from '../model/object.ts';
import { type Resource, resourceName, type Target } from '../model/resource.ts';
import { editableKinds, resolveTarget, resourceOf } from '../select/resources.ts';
import { counted, didYouMean, sampled } from '../wording.ts';

/** Where a command looks. */
export interface Extent {
  targets: Target[];
  allKinds: boolean;
  namespace?: string;
  allNamespaces: boolean;
}

/** One list to make, or one object to read. */
export interface Scope {
  resource: Resource;
  namespace?: string;
  name?: string;
}

interface Resolution {
  scopes: Scope[];
  problems: Notice[];
}

/** Turns types, names and manifests into what to ask a server for. */
export function resolveScopes(
  extent: Extent,
  discovery: Discovery,
  defaultNamespace: string,
  manifests: ObjectRef[] | undefined,
): Resolution {
  const namespace = extent.namespace ?? defaultNamespace;
  const targets = extent.targets.flatMap((target) =>
    resourcesNamed(target, discovery).map((resource) => ({ resource, name: target.name })),
  );
  const { scopes, problems } = manifests
    ? ofManifests(manifests, targets, extent, discovery, namespace)
    : ofTypes(targets, extent, discovery, namespace);

  const exact = scopes.map((scope) => (scope.resource.namespaced ? scope : { ...scope, namespace: undefined }));
  const unique = new Map(exact.map((scope) => [describeScope(scope), scope]));
  return { scopes: [...unique.values()], problems };
}

/** `services "api" in namespace shop` */
export function describeScope({ resource, namespace, name }: Scope): string {
  return `${resourceName(resource)}${name === undefined ? '' : ` "${name}"`}${namespace ? ` in namespace ${namespace}` : ''}`;
}

/** `services in namespace shop` */
export function describeScopes(scopes: Scope[]): string {
  const types = [...new Set(scopes.map(({ resource }) => resourceName(resource)))];
  const namespaced = scopes.filter(({ resource }) => resource.namespaced);
  const namespaces = [...new Set(namespaced.flatMap(({ namespace }) => namespace ?? []))];
  const isEverywhere = namespaced.some(({ namespace }) => namespace === undefined);

  const what = types.length > 3 || types.length === 0 ? counted(types.length, 'kind') : types.join(', ');
  const where = isEverywhere
    ? 'all namespaces'
    : `namespace${namespaces.length > 1 ? 's' : ''} ${sampled(namespaces, 3)}`;
  return namespaced.length > 0 ? `${what} in ${where}` : what;
}

function ofTypes(
  targets: Scope[],
  { allKinds, allNamespaces }: Extent,
  discovery: Discovery,
  namespace: string,
): Resolution {
  const ambiguous = allNamespaces && targets.find(({ resource, name }) => resource.namespaced && name !== undefined);
  if (ambiguous) {
    throw new UsageError(
      `${describeScope(ambiguous)} cannot be found by name across namespaces`,
      `Use -n, or --field-selector metadata.name=${ambiguous.name}.`,
    );
  }
  const kinds = allKinds
    ? editableKinds(discovery.resources).filter(({ namespaced }) => namespaced || allNamespaces)
    : [];
  const broken = allKinds ? discovery.broken : [];
  return {
    scopes: [...targets, ...kinds.map((resource) => ({ resource }))].map((scope) => ({
      ...scope,
      namespace: allNamespaces ? undefined : namespace,
    })),
    problems: broken.map(({ apiVersion, reason }) => ({
      message: `cannot list the kinds of ${apiVersion}: ${reason}`,
    })),
  };
}

/** Any types and names narrow the manifests. */
function ofManifests(
  refs: ObjectRef[],
  targets: Scope[],
  extent: Extent,
  discovery: Discovery,
  namespace: string,
): Resolution {
  const resolution: Resolution = { scopes: [], problems: [] };
  for (const ref of refs) {
    const resource = resourceOf(ref, discovery.resources);
    const isTarget = (target: Scope) =>
      resource && resourceName(target.resource) === resourceName(resource) && (target.name ?? ref.name) === ref.name;
    if (targets.length > 0 && !targets.some(isTarget)) continue;

    if (resource?.namespaced && extent.namespace && (ref.namespace ?? namespace) !== namespace) {
      throw new UsageError(`${fullName(ref)} is not in the namespace ${namespace}`, 'Leave out -n.');
    }
    if (resource) resolution.scopes.push({ resource, name: ref.name, namespace: ref.namespace ?? namespace });
    else
      resolution.problems.push({
        message: `${fullName(ref)}: the server has no kind ${ref.kind} in ${ref.apiVersion}`,
      });
  }
  return resolution;
}

function resourcesNamed(target: Target, { resources, broken }: Discovery): Resource[] {
  const { type } = target;
  const found = resolveTarget(target, resources);
  if (found.length > 0) return found;
  const names = resources.flatMap((resource) => [
    resource.plural,
    resource.singular,
    resourceName(resource),
    ...resource.shortNames,
  ]);
  throw new RunError(
    `the server has no type "${type}"`,
    didYouMean(type, names) ?? 'List the types with: kubectl api-resources',
    ...broken.map(({ apiVersion, reason }) => `It may belong to ${apiVersion}, whose types are unknown: ${reason}`),
  );
}
