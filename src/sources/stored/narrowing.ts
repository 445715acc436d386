import type { Cluster } from '../../cluster/cluster.ts';
import { guessResource } from '../../manifests/read/guess-resource.ts';
import { type Diagnostic, diagnostic, errorDiagnostic, warning } from '../../model/diagnostics/diagnostic.ts';
import { type ObjectRef, typeName } from '../../model/object.ts';
import type { ResourceArgument } from '../../model/resource.ts';
import type { StoredEdit } from '../../rules/stored/stored-edit.ts';
import { resolveResourceArgument } from '../../select/resources.ts';
import type { Selection } from '../../select/selection.ts';
import { RunError } from '../../util/errors.ts';
import { groupBy } from '../../util/group-by.ts';
import { checkCommandLineNamespaceSelector } from './stored-namespaces.ts';

/** Which objects of a plan or a journal the command line asks for. */
export interface StoredEditFilter {
  targets: ResourceArgument[];
  namespace?: string;
  /** It is checked on each object as that is now, and not as the file recorded it. */
  selection?: Selection;
}

/** Keeps the edits that are in these clusters and have the wanted types, names and namespace. It reads only Namespaces. */
export async function narrowStoredEdits(
  edits: StoredEdit[],
  clusters: Cluster[],
  { targets, namespace, selection }: StoredEditFilter,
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
  const selected = await narrowByNamespaceSelector(keptEdits, clusters, selection?.spec.namespaceSelector);
  return {
    edits: selected.edits,
    diagnostics: [
      ...missingTargets.map(({ type, name }) => errorDiagnostic('not-in-plan-or-journal', { type, name, namespace })),
      ...selected.diagnostics,
    ],
  };
}

async function narrowByNamespaceSelector(
  edits: StoredEdit[],
  clusters: Cluster[],
  selector: string | undefined,
): Promise<{ edits: StoredEdit[]; diagnostics: Diagnostic[] }> {
  if (selector === undefined || edits.length === 0) return { edits, diagnostics: [] };
  const answersOfEachCluster = await Promise.all(
    [...groupBy(edits, ({ ref }) => ref.context)].map(async ([context, clusterEdits]) => {
      const cluster = clusters.find((one) => one.context === context) as Cluster;
      // The edits of a cluster that cannot be reached are kept, so that they are reported as failed.
      if (await cluster.tryConnect()) return clusterEdits.map((edit) => [edit, true] as const);
      return [...(await checkCommandLineNamespaceSelector(cluster, clusterEdits, selector))];
    }),
  );
  const answers = answersOfEachCluster.flat();
  const kept = answers.flatMap(([edit, answer]) => (answer === true ? edit : []));
  const errors = answers.flatMap(([{ ref }, answer]) =>
    typeof answer === 'boolean' ? [] : diagnostic('error', answer, { objects: [ref] }),
  );
  const matchesNothing = kept.length === 0 && errors.length === 0;
  return { edits: kept, diagnostics: matchesNothing ? [warning('no-namespace-selected', { selector })] : errors };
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
