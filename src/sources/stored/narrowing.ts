import type { Cluster } from '../../cluster/cluster.ts';
import { guessResource } from '../../manifests/read/guess-resource.ts';
import { type Diagnostic, errorDiagnostic } from '../../model/diagnostics/diagnostic.ts';
import { type ObjectRef, typeName } from '../../model/object.ts';
import type { ResourceArgument } from '../../model/resource.ts';
import type { StoredEdit } from '../../rules/stored/stored-edit.ts';
import { resolveResourceArgument } from '../../select/resources.ts';
import type { Selection } from '../../select/selection.ts';
import { RunError } from '../../util/errors.ts';
import { groupBy } from '../../util/group-by.ts';

/** Which objects of a plan or a journal the command line asks for. */
export interface StoredEditFilter {
  targets: ResourceArgument[];
  namespace?: string;
  /** It is checked on each object as that is now, and not as the file recorded it. */
  selection?: Selection;
}

/** Keeps the edits that are in these clusters and have the wanted types, names and namespace. It reads no objects. */
export async function narrowStoredEdits(
  edits: StoredEdit[],
  clusters: Cluster[],
  { targets, namespace }: StoredEditFilter,
): Promise<{ edits: StoredEdit[]; diagnostics: Diagnostic[] }> {
  const inNamespace = edits.filter(({ ref }) => !namespace || ref.namespace === namespace);
  const editsByContext = groupBy(inNamespace, ({ ref }) => ref.context);
  const unmatchedTargets = new Set(targets);

  async function narrowInCluster(cluster: Cluster): Promise<StoredEdit[]> {
    const clusterEdits = editsByContext.get(cluster.context) ?? [];
    if (targets.length === 0 || clusterEdits.length === 0) return clusterEdits;
    const refs = clusterEdits.map(({ ref }) => ref);
    const typeNames = await typeNamesOfEachTarget(cluster, targets, refs);
    return clusterEdits.filter(({ ref }) => {
      const matchingTargets = targets.filter(
        ({ name = ref.name }, index) => typeNames[index]?.has(typeName(ref)) && name === ref.name,
      );
      for (const target of matchingTargets) unmatchedTargets.delete(target);
      return matchingTargets.length > 0;
    });
  }

  const keptEdits = (await Promise.all(clusters.map(narrowInCluster))).flat();
  // A user may list several types to be safe. So a type without a name is an error only if nothing else matched.
  const missingTargets = [...unmatchedTargets].filter(
    ({ name }) => name !== undefined || unmatchedTargets.size === targets.length,
  );
  return {
    edits: keptEdits,
    diagnostics: missingTargets.map(({ type, name }) =>
      errorDiagnostic('not-in-plan-or-journal', { type, name, namespace }),
    ),
  };
}

/** Resolves each TYPE argument. If discovery fails, it guesses from the stored kinds, so the objects are reported as failed. */
async function typeNamesOfEachTarget(
  cluster: Cluster,
  targets: ResourceArgument[],
  refs: ObjectRef[],
): Promise<Set<string>[]> {
  const { resources } = await cluster.discover().catch((error) => {
    if (!(error instanceof RunError)) throw error;
    const refByType = new Map(refs.map((ref) => [typeName(ref), ref]));
    return { resources: [...refByType.values()].map(guessResource) };
  });
  return targets.map((target) => new Set(resolveResourceArgument(target, resources).map(typeName)));
}
