import type { DiscoveredResources } from '../../cluster/discovery.ts';
import { type Diagnostic, warning } from '../../model/diagnostics/diagnostic.ts';
import { liveObjectId, type ObjectRef, typeName } from '../../model/object.ts';
import { type Resource, resourceTypeName } from '../../model/resource.ts';
import { compareText } from '../../text/wording.ts';
import { groupBy } from '../../util/group-by.ts';
import { hasDifferentValues, type SortedMatches, type VaryingNameParts } from '../source.ts';
import type { ClusterScan } from './cluster-scan.ts';
import { dropDuplicatesFromSameServer, sameUidWarnings } from './duplicates.ts';

interface SortableMatch<Match> {
  match: Match;
  ref: ObjectRef;
  resource: Resource;
  /** The position of the resource type among the types that the user gave. */
  typeIndex: number;
}

/**
 * Sorts matches by cluster and resource type, in the order that the user gave them, and then by namespace and name.
 * The output is then the same whichever response arrived first. An object that was found twice is kept once.
 */
export function sortClusterMatches<Match>(
  matches: Match[],
  refOf: (match: Match) => ObjectRef,
  scans: ClusterScan[],
): SortedMatches<Match> {
  const duplicateWarnings: Diagnostic[] = [];
  const matchesByContext = groupBy(matches, (match) => refOf(match).context);
  const sorted = scans.flatMap(({ cluster, discovery, requests }) => {
    const types = [...new Map(requests.map(({ resource }) => [typeName(resource), resource]))];
    const typesByName = new Map(types.map(([name, resource], typeIndex) => [name, { resource, typeIndex }]));
    const sortable = (matchesByContext.get(cluster.context) ?? []).map(
      (match) => ({ match, ref: refOf(match), ...typesByName.get(typeName(refOf(match))) }) as SortableMatch<Match>,
    );
    const unique = types.length > 1 ? dropDuplicatesAcrossTypes(sortable, discovery, duplicateWarnings) : sortable;
    return unique.sort(
      (a, b) =>
        a.typeIndex - b.typeIndex ||
        compareText(a.ref.namespace ?? '', b.ref.namespace ?? '') ||
        compareText(a.ref.name, b.ref.name),
    );
  });

  const clusters = scans.map(({ cluster }) => cluster);
  const unique = dropDuplicatesFromSameServer(sorted, ({ ref }) => ref, clusters);
  return {
    matches: unique.matches.map(({ match }) => match),
    variesBy: findWhatVaries(scans),
    diagnostics: [
      ...duplicateWarnings,
      ...unique.diagnostics,
      ...sameUidWarnings(unique.matches.map(({ ref }) => ref)),
    ],
  };
}

function findWhatVaries(scans: ClusterScan[]): VaryingNameParts {
  const requests = scans.flatMap((scan) => scan.requests);
  const namespaces = requests.filter(({ resource }) => resource.namespaced).map(({ namespace }) => namespace);
  return {
    contexts: scans.length > 1,
    namespaces:
      scans.some((scan) => scan.usesNamespaceSelector) ||
      namespaces.includes(undefined) ||
      hasDifferentValues(namespaces),
    kinds: hasDifferentValues(requests.map(({ resource }) => resourceTypeName(resource))),
  };
}

/**
 * A server may serve one object as two resource types. For example, OpenShift also serves each Namespace as a Project.
 * This function keeps the type that discovery lists first, which is the original, and adds a warning to `warnings`.
 */
function dropDuplicatesAcrossTypes<Match>(
  matches: SortableMatch<Match>[],
  { resources }: DiscoveredResources,
  warnings: Diagnostic[],
): SortableMatch<Match>[] {
  const matchesByObject = groupBy(matches, ({ ref }) => liveObjectId({ ...ref, uid: ref.uid ?? typeName(ref) }));
  return [...matchesByObject.values()].flatMap((sameObject) => {
    const [kept, ...dropped] = sameObject.sort((a, b) => resources.indexOf(a.resource) - resources.indexOf(b.resource));
    if (!kept) return [];
    for (const { ref, resource } of dropped) {
      const details = { resource: resourceTypeName(resource), keptResource: resourceTypeName(kept.resource) };
      warnings.push(warning('duplicate-object', details, { objects: [ref] }));
    }
    return kept;
  });
}
