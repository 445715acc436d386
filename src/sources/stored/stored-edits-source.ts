import type { Cluster } from '../../cluster/cluster.ts';
import { type Diagnostic, FatalDiagnostics, warning } from '../../model/diagnostics/diagnostic.ts';
import { typeName } from '../../model/object.ts';
import type { StoredEdit } from '../../rules/stored/stored-edit.ts';
import { groupBy } from '../../util/group-by.ts';
import type { ClusterWriteTarget } from '../cluster/cluster-target.ts';
import { liveObjectOrder } from '../cluster/compare-objects.ts';
import { sameUidWarnings } from '../cluster/duplicates.ts';
import { hasDifferentValues, type Source } from '../source.ts';
import { readStoredObjects, type StoredReadOptions } from './read-stored-objects.ts';

interface StoredSourceOptions extends StoredReadOptions {
  edits: StoredEdit[];
  /** Where the objects came from, in words for the summary, as in `3 objects in the plan`. */
  searched: string;
  /** The plan or the journal that has the edits. */
  file: string;
  /** The clusters that the file was made for. */
  madeIn: { context?: string; server: string }[];
}

/** The objects of a plan or a journal, as they are now. Each item has the very `ref` of its stored edit. */
export function storedEditsSource(clusters: Cluster[], options: StoredSourceOptions): Source<ClusterWriteTarget> {
  const { edits, searched } = options;
  const refs = edits.map(({ ref }) => ref);
  const editsByContext = groupBy(edits, ({ ref }) => ref.context);
  // A context without stored edits is not contacted, so the user does not have to log in to it.
  const usedClusters = clusters.filter(({ context }) => context === undefined || editsByContext.has(context));

  return {
    async search(onPage) {
      const warningsOfEachCluster = await Promise.all(
        usedClusters.map(async (cluster) => {
          const clusterEdits = editsByContext.get(cluster.context) ?? [];
          const { areAllDeleted } = await readStoredObjects(cluster, clusterEdits, options, onPage);
          return areAllDeleted ? [allObjectsMissing(cluster, options)] : [];
        }),
      );
      const diagnostics = warningsOfEachCluster.flat();
      // If no cluster has any of the objects, the user has probably chosen the wrong cluster.
      if (diagnostics.length > 0 && diagnostics.length === usedClusters.length) throw new FatalDiagnostics(diagnostics);

      return {
        searched,
        diagnostics,
        compareObjects: liveObjectOrder(clusters),
        sortMatches(matches, refOf) {
          const matchesByRef = new Map(matches.map((match) => [refOf(match), match]));
          return {
            matches: refs.flatMap((ref) => matchesByRef.get(ref) ?? []),
            diagnostics: sameUidWarnings(refs.filter((ref) => matchesByRef.has(ref))),
            variesBy: {
              contexts: usedClusters.length > 1,
              namespaces: hasDifferentValues(refs.map(({ namespace }) => namespace)),
              kinds: hasDifferentValues(refs.map(typeName)),
            },
          };
        },
      };
    },
  };
}

function allObjectsMissing({ context, connection }: Cluster, { file, madeIn }: StoredSourceOptions): Diagnostic {
  const contexts = context === undefined ? [] : [context];
  return warning('all-objects-missing', { file, server: connection.server, madeIn }, { contexts });
}
