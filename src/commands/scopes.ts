import type { Options } from '../cli/options.ts';
import type { Discovery } from '../cluster/discovery.ts';
import { type Notice, RunError, UsageError } from '../errors.ts';
import { fullName, type ObjectRef } from '../model/object.ts';
import { type Resource, resourceName } from '../model/resource.ts';
import { editableKinds, resolveType, resourceOf } from '../select/types.ts';
import { didYouMean } from '../wording.ts';

/** One list to make, or one object to read. */
export interface Scope {
  resource: Resource;
  namespace?: string;
  name?: string;
}

/** Turns the types, names and manifests of a command line into what to ask the server for. */
export function resolveScopes(
  options: Options,
  discovery: Discovery,
  defaultNamespace: string,
  manifests: ObjectRef[] | undefined,
): { scopes: Scope[]; problems: Notice[] } {
  const namespace = options.namespace ?? defaultNamespace;
  const problems: Notice[] = [];
  let scopes = options.targets.flatMap(({ type, name }) => {
    return resourcesNamed(type, discovery).map((resource): Scope => {
      if (name !== undefined && options.allNamespaces && resource.namespaced && !manifests) {
        throw new UsageError(
          `${type} cannot be found by name across namespaces`,
          `Use -n, or --field-selector metadata.name=${name}.`,
        );
      }
      return { resource, name, namespace: options.allNamespaces ? undefined : namespace };
    });
  });

  if (options.allKinds) {
    const kinds = editableKinds(discovery.resources).filter(({ namespaced }) => namespaced || options.allNamespaces);
    scopes = kinds.map((resource) => ({ resource, namespace: options.allNamespaces ? undefined : namespace }));
    problems.push(
      ...discovery.broken.map(({ apiVersion, reason }) => ({
        message: `cannot list the kinds of ${apiVersion}: ${reason}`,
      })),
    );
  }

  if (manifests) {
    const targets = scopes;
    scopes = manifests.flatMap((ref) => {
      const resource = resourceOf(ref, discovery.resources);
      const isTarget = (target: Scope) =>
        resource && resourceName(target.resource) === resourceName(resource) && (target.name ?? ref.name) === ref.name;
      if (targets.length > 0 && !targets.some(isTarget)) return [];
      if (!resource) {
        problems.push({ message: `${fullName(ref)}: the server has no kind ${ref.kind} in ${ref.apiVersion}` });
        return [];
      }
      if (resource.namespaced && options.namespace && ref.namespace && ref.namespace !== options.namespace) {
        throw new UsageError(`${fullName(ref)} is not in the namespace ${options.namespace}`, 'Leave out -n.');
      }
      return { resource, name: ref.name, namespace: ref.namespace ?? namespace };
    });
  }

  const exact = scopes.map((scope) => (scope.resource.namespaced ? scope : { ...scope, namespace: undefined }));
  const unique = new Map(
    exact.map((scope) => [`${resourceName(scope.resource)}/${scope.namespace}/${scope.name}`, scope]),
  );
  return { scopes: [...unique.values()], problems };
}

function resourcesNamed(type: string, { resources, broken }: Discovery): Resource[] {
  const found = resolveType(type, resources);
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
