import { apiGroupOf } from '../model/object.ts';
import { type Resource, type ResourceArgument, resourceTypeName } from '../model/resource.ts';
import { quoteForShell } from '../text/wording.ts';
import { RunError } from '../util/errors.ts';

/**
 * Finds the resources that a TYPE argument means, as kubectl does. It tries a category first, then a full name, and
 * then a short name. If several resources have that name, the first is used: `resources` is in the server's order of
 * preference.
 */
export function resolveResourceType(type: string, resources: Resource[]): Resource[] {
  const members = resourcesInCategory(type, resources);
  return members.length > 0 ? members : findResourceByName(type, resources);
}

/** As in kubectl, a TYPE that comes with an object name means one resource, even if a category has the same name. */
export function resolveResourceArgument({ type, name }: ResourceArgument, resources: Resource[]): Resource[] {
  if (name === undefined) return resolveResourceType(type, resources);
  const found = findResourceByName(type, resources);
  const members = resourcesInCategory(type, resources);
  if (found.length > 0) return found;
  // A category with one member can stand for that member, but `all` never can. For manifests, `resources` has only the
  // kinds in the files, so `all` may have one member by chance.
  if (members.length <= (type.toLowerCase() === 'all' ? 0 : 1)) return members;
  throw new RunError(
    `"${type}" is a category of several types, so it cannot go with a name`,
    `List the types that you mean, as in: ${members.slice(0, 2).map(resourceTypeName).join(',')} ${quoteForShell(name)}`,
  );
}

function resourcesInCategory(category: string, resources: Resource[]): Resource[] {
  return preferredVersions(resources.filter(({ categories }) => categories.includes(category.toLowerCase())));
}

function findResourceByName(word: string, resources: Resource[]): Resource[] {
  const [name = '', ...qualifiers] = word.toLowerCase().split('.');
  const resourcesWithName = [
    ...resources.filter(({ plural, singular, kind }) => [plural, singular, kind.toLowerCase()].includes(name)),
    ...resources.filter(({ shortNames }) => shortNames.includes(name)),
  ];
  if (qualifiers.length === 0) return resourcesWithName.slice(0, 1);

  const group = qualifiers.join('.');
  const groupVersion = [qualifiers.slice(1).join('.'), qualifiers[0]].filter(Boolean).join('/');
  const found =
    resourcesWithName.find(({ apiVersion }) => apiVersion === groupVersion) ??
    resourcesWithName.find(({ apiVersion }) => apiGroupOf(apiVersion) === group) ??
    resourcesWithName.find(({ apiVersion }) => apiGroupOf(apiVersion).startsWith(group));
  return found ? [found] : [];
}

/** The resources that `--all-kinds` covers. */
export function editableResources(resources: Resource[]): Resource[] {
  const isEvent = ({ apiVersion, kind }: Resource) =>
    kind === 'Event' && ['', 'events.k8s.io'].includes(apiGroupOf(apiVersion));
  return preferredVersions(resources).filter(
    (resource) => resource.verbs.includes('list') && resource.verbs.includes('patch') && !isEvent(resource),
  );
}

/**
 * Finds the resource for an object's kind. If the server no longer serves its apiVersion, the preferred version is
 * used.
 */
export function findResourceForKind(
  object: { apiVersion: string; kind: string },
  resources: Resource[],
): Resource | undefined {
  const versions = resources.filter(
    ({ apiVersion, kind }) => kind === object.kind && apiGroupOf(apiVersion) === apiGroupOf(object.apiVersion),
  );
  return versions.find(({ apiVersion }) => apiVersion === object.apiVersion) ?? versions[0];
}

function preferredVersions(resources: Resource[]): Resource[] {
  const byName = new Map<string, Resource>();
  for (const resource of resources) {
    if (!byName.has(resourceTypeName(resource))) byName.set(resourceTypeName(resource), resource);
  }
  return [...byName.values()];
}
