import type { Cluster } from '../../cluster/cluster.ts';
import { type Diagnostic, warning } from '../../model/diagnostics/diagnostic.ts';
import { liveObjectId, type ObjectRef, typeName } from '../../model/object.ts';
import { groupBy } from '../../util/group-by.ts';

/** Contexts with the same server address are one cluster. If several of them found an object, only the first match is kept. */
export function dropDuplicatesFromSameServer<Match>(
  matches: Match[],
  refOf: (match: Match) => ObjectRef,
  clusters: Cluster[],
): { matches: Match[]; diagnostics: Diagnostic[] } {
  const addressByContext = new Map(clusters.map(({ context, address }) => [context, address]));
  if (new Set(addressByContext.values()).size === clusters.length) return { matches, diagnostics: [] };

  const diagnostics: Diagnostic[] = [];
  const firstContextByObject = new Map<string, string | undefined>();
  const uniqueMatches = matches.filter((match) => {
    const ref = refOf(match);
    const id = liveObjectId({ ...ref, uid: ref.uid ?? typeName(ref), context: addressByContext.get(ref.context) });
    if (firstContextByObject.has(id)) {
      diagnostics.push(warning('duplicate-object', { keptContext: firstContextByObject.get(id) }, { objects: [ref] }));
      return false;
    }
    firstContextByObject.set(id, ref.context);
    return true;
  });
  return { matches: uniqueMatches, diagnostics };
}

/**
 * Warns of objects that have the same uid in several contexts. They may be one object behind two server addresses, or
 * copies in a cluster that was restored from a backup. Only a write can show which, so all of them stay in the plan.
 */
export function sameUidWarnings(refs: ObjectRef[]): Diagnostic[] {
  const comparableRefs = refs.filter(({ context, uid }) => context !== undefined && uid !== undefined);
  const refsByUid = groupBy(comparableRefs, (ref) => liveObjectId({ ...ref, context: undefined }));
  return [...refsByUid.values()]
    .filter((sameUid) => sameUid.length > 1)
    .map((sameUid) => {
      const contexts = sameUid.flatMap(({ context }) => context ?? []);
      return warning('same-uid-in-contexts', { contexts }, { objects: sameUid.slice(0, 1) });
    });
}
