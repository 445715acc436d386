import type { Cluster } from '../../cluster/cluster.ts';
import type { Discovery } from '../../cluster/discovery.ts';
import { identityOf, type ObjectRef, typeName } from '../../model/object.ts';
import { type Resource, resourceName } from '../../model/resource.ts';
import { Tally } from '../../model/tally.ts';
import { compareText } from '../../text/wording.ts';
import { groupBy } from '../../util/group-by.ts';
import { type Arrangement, hasDifferentValues } from '../source.ts';
import { oncePerAddress, twinWarnings } from './duplicates.ts';
import type { ListRequest } from './list-requests.ts';

interface Survey {
  cluster: Cluster;
  discovery: Discovery;
  scopes: ListRequest[];
}

interface Ranked<Match> {
  match: Match;
  ref: ObjectRef;
  resource: Resource;
  rank: number;
}

/** By cluster and by type as given, then by namespace and name, whichever list came back first. */
export function arrangeLive<Match>(
  matches: Match[],
  refOf: (match: Match) => ObjectRef,
  surveys: Survey[],
): Arrangement<Match> {
  const tally = new Tally();
  const byContext = groupBy(matches, (match) => refOf(match).context);
  const ordered = surveys.flatMap(({ cluster, discovery, scopes }) => {
    const types = [...new Map(scopes.map(({ resource }) => [typeName(resource), resource]))];
    const ranks = new Map(types.map(([name, resource], rank) => [name, { resource, rank }]));
    const ranked = (byContext.get(cluster.context) ?? []).map(
      (match) => ({ match, ref: refOf(match), ...ranks.get(typeName(refOf(match))) }) as Ranked<Match>,
    );
    return (types.length > 1 ? oncePerObject(ranked, discovery, tally) : ranked).sort(
      (a, b) =>
        a.rank - b.rank ||
        compareText(a.ref.namespace ?? '', b.ref.namespace ?? '') ||
        compareText(a.ref.name, b.ref.name),
    );
  });

  const clusters = surveys.map(({ cluster }) => cluster);
  const distinct = oncePerAddress(ordered, ({ ref }) => ref, clusters);
  const scopes = surveys.flatMap((survey) => survey.scopes);
  const namespaces = scopes.filter(({ resource }) => resource.namespaced).map(({ namespace }) => namespace);
  return {
    matches: distinct.matches.map(({ match }) => match),
    variesBy: {
      contexts: clusters.length > 1,
      namespaces: namespaces.includes(undefined) || hasDifferentValues(namespaces),
      kinds: hasDifferentValues(scopes.map(({ resource }) => resourceName(resource))),
    },
    warnings: [...tally.notices(), ...distinct.warnings, ...twinWarnings(distinct.matches.map(({ ref }) => ref))],
  };
}

/** One object may be served as two types, as OpenShift serves a Namespace as a Project. Discovery has the original first. */
function oncePerObject<Match>(ranked: Ranked<Match>[], { resources }: Discovery, tally: Tally): Ranked<Match>[] {
  const objects = groupBy(ranked, ({ ref }) => identityOf({ ...ref, uid: ref.uid ?? typeName(ref) }));
  return [...objects.values()].flatMap((forms) => {
    const [kept, ...others] = forms.sort((a, b) => resources.indexOf(a.resource) - resources.indexOf(b.resource));
    if (!kept) return [];
    for (const { ref, resource } of others) {
      const message = `also served as ${resourceName(resource)}, and handled once, as ${resourceName(kept.resource)}`;
      tally.add(ref, { message });
    }
    return kept;
  });
}
