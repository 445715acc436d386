import type { Cluster } from '../../cluster/cluster.ts';
import { guessResource } from '../../manifests/read/kinds.ts';
import { type ObjectRef, typeName } from '../../model/object.ts';
import type { ResourceArgument } from '../../model/resource.ts';
import type { StoredEdit } from '../../rules/stored-edits.ts';
import { resolveTarget } from '../../select/resources.ts';
import type { Selection } from '../../select/selection.ts';
import { type Notice, RunError } from '../../util/errors.ts';
import { groupBy } from '../../util/group-by.ts';

/** Which of a file's objects a command line asks for. */
export interface Narrowing {
  targets: ResourceArgument[];
  namespace?: string;
  /** Asked of each object as it is now. */
  selection?: Selection;
}

/** The entries that are in these clusters, and that the types, names and namespace take in. */
export async function narrowed(
  entries: StoredEdit[],
  clusters: Cluster[],
  { targets, namespace, selection }: Narrowing,
): Promise<{ entries: StoredEdit[]; problems: Notice[] }> {
  const byContext = groupBy(entries, ({ ref }) => ref.context);
  const unfound = new Set(targets);
  const kept = clusters.map(async (cluster) => {
    const own = (byContext.get(cluster.context) ?? []).filter(({ ref }) => !namespace || ref.namespace === namespace);
    if (targets.length === 0 || own.length === 0) return own;
    const types = await typesOf(
      cluster,
      targets,
      own.map(({ ref }) => ref),
    );
    return own.filter(({ ref }) => {
      const fitting = targets.filter(
        (one, index) => types[index]?.has(typeName(ref)) && (one.name ?? ref.name) === ref.name,
      );
      for (const target of fitting) unfound.delete(target);
      return fitting.length > 0;
    });
  });
  const whole = (entry: StoredEdit) => (selection?.needsWholeObjects ? { ...entry, needsWhole: true } : entry);
  return {
    entries: (await Promise.all(kept)).flat().map(whole),
    // A type may be one of several that were listed to be safe.
    problems: [...unfound]
      .filter(({ name }) => name !== undefined || unfound.size === targets.length)
      .map(({ type, name }) => ({
        message: `the file has no ${type}${name ? ` "${name}"` : ''}${namespace ? ` in namespace ${namespace}` : ''}`,
      })),
  };
}

/** A cluster that cannot be asked still has to fail its objects, so there the names of types are guessed. */
async function typesOf(cluster: Cluster, targets: ResourceArgument[], refs: ObjectRef[]): Promise<Set<string>[]> {
  const { resources } = await cluster.discover().catch((error) => {
    if (!(error instanceof RunError)) throw error;
    return { resources: [...new Map(refs.map((ref) => [typeName(ref), ref])).values()].map(guessResource) };
  });
  return targets.map((target) => new Set(resolveTarget(target, resources).map(typeName)));
}
