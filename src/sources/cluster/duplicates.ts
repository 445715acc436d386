import { aboutContexts, type Cluster } from '../../cluster/cluster.ts';
import { identityOf, type ObjectRef, typeName } from '../../model/object.ts';
import { Tally } from '../../model/tally.ts';
import type { Notice } from '../../util/errors.ts';
import { groupBy } from '../../util/group-by.ts';

/** Contexts with one address are one cluster, so an object that several of them found is left to the first. */
export function oncePerAddress<Match>(
  matches: Match[],
  refOf: (match: Match) => ObjectRef,
  clusters: Cluster[],
): { matches: Match[]; warnings: Notice[] } {
  const addresses = new Map(clusters.map(({ context, address }) => [context, address]));
  if (new Set(addresses.values()).size === clusters.length) return { matches, warnings: [] };

  const tally = new Tally();
  const finders = new Map<string, string | undefined>();
  const kept = matches.filter((match) => {
    const ref = refOf(match);
    const key = identityOf({ ...ref, uid: ref.uid ?? typeName(ref), context: addresses.get(ref.context) });
    if (!finders.has(key)) return finders.set(key, ref.context);
    const message = `also found through another context of the same server, and handled once, in context ${finders.get(key)}`;
    tally.add(ref, { message });
    return false;
  });
  return { matches: kept, warnings: tally.notices() };
}

/** At different addresses, no read can tell one object from a restored copy of it. The write does. */
export function twinWarnings(refs: ObjectRef[]): Notice[] {
  const marked = refs.filter(({ context, uid }) => context !== undefined && uid !== undefined);
  const twins = [...groupBy(marked, (ref) => identityOf({ ...ref, context: undefined })).values()].filter(
    ({ length }) => length > 1,
  );
  const cause = {
    message: 'in each of them with the same uid, so they reach one cluster, or copies of one',
    hints: ['Each real object is edited once, so the counts may be too high.'],
  };
  return [...groupBy(twins, (group) => JSON.stringify(group.map(({ context }) => context))).values()].flatMap(
    (alike) => {
      const tally = new Tally();
      for (const [first] of alike) if (first) tally.add(first, cause);
      const contexts = alike[0]?.flatMap(({ context }) => context ?? []) ?? [];
      return tally.notices().map((notice) => aboutContexts(contexts, notice));
    },
  );
}
