import { apiGroupOf } from '../model/object.ts';
import { type Resource, type ResourceArgument, resourceName } from '../model/resource.ts';
import { quoteForShell } from '../text/wording.ts';
import { RunError } from '../util/errors.ts';

/**
 * Finds what a typed word means, as kubectl does: a category, else a full name before a short name, each in
 * the order of `resources`, which is the server's order of preference.
 */
export function resolveType(type: string, resources: Resource[]): Resource[] {
  const members = membersOf(type, resources);
  return members.length > 0 ? members : typeCalled(type, resources);
}

/** As in kubectl, a word that goes with a name means one type, even where a category is called the same. */
export function resolveTarget({ type, name }: ResourceArgument, resources: Resource[]): Resource[] {
  if (name === undefined) return resolveType(type, resources);
  const found = typeCalled(type, resources);
  const members = membersOf(type, resources);
  if (found.length > 0) return found;
  // Among manifests, `resources` may hold just one of the members of `all`.
  if (members.length <= (type.toLowerCase() === 'all' ? 0 : 1)) return members;
  throw new RunError(
    `"${type}" is a category of several types, so it cannot go with a name`,
    `List the types that you mean, as in: ${members.slice(0, 2).map(resourceName).join(',')} ${quoteForShell(name)}`,
  );
}

function membersOf(category: string, resources: Resource[]): Resource[] {
  return preferredVersions(resources.filter(({ categories }) => categories.includes(category.toLowerCase())));
}

function typeCalled(word: string, resources: Resource[]): Resource[] {
  const [name = '', ...qualifiers] = word.toLowerCase().split('.');
  const named = [
    ...resources.filter(({ plural, singular, kind }) => [plural, singular, kind.toLowerCase()].includes(name)),
    ...resources.filter(({ shortNames }) => shortNames.includes(name)),
  ];
  if (qualifiers.length === 0) return named.slice(0, 1);

  const group = qualifiers.join('.');
  const groupVersion = [qualifiers.slice(1).join('.'), qualifiers[0]].filter(Boolean).join('/');
  const found =
    named.find(({ apiVersion }) => apiVersion === groupVersion) ??
    named.find(({ apiVersion }) => apiGroupOf(apiVersion) === group) ??
    named.find(({ apiVersion }) => apiGroupOf(apiVersion).startsWith(group));
  return found ? [found] : [];
}

export function editableKinds(resources: Resource[]): Resource[] {
  const isEvent = ({ apiVersion, kind }: Resource) =>
    kind === 'Event' && ['', 'events.k8s.io'].includes(apiGroupOf(apiVersion));
  return preferredVersions(resources).filter(
    (resource) => resource.verbs.includes('list') && resource.verbs.includes('patch') && !isEvent(resource),
  );
}

/** The resource for a manifest or a record: its own version if that is still served, else the preferred one. */
export function resourceOf(object: { apiVersion: string; kind: string }, resources: Resource[]): Resource | undefined {
  const versions = resources.filter(
    ({ apiVersion, kind }) => kind === object.kind && apiGroupOf(apiVersion) === apiGroupOf(object.apiVersion),
  );
  return versions.find(({ apiVersion }) => apiVersion === object.apiVersion) ?? versions[0];
}

function preferredVersions(resources: Resource[]): Resource[] {
  const byName = new Map<string, Resource>();
  for (const resource of resources) {
    if (!byName.has(resourceName(resource))) byName.set(resourceName(resource), resource);
  }
  return [...byName.values()];
}
