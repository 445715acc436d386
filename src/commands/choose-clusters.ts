import { Cluster } from '../cluster/cluster.ts';
import type { ClusterFactory } from '../cluster/cluster-factory.ts';
import type { ConnectionOptions } from '../cluster/connection/connection.ts';
import { matchContexts } from '../cluster/connection/match-contexts.ts';
import { type Diagnostic, errorDiagnostic } from '../model/diagnostics/diagnostic.ts';
import { listFirstFew } from '../text/wording.ts';
import { RunError, UsageError } from '../util/errors.ts';

/** The parts of a command line that decide which clusters to connect to. */
export interface ClusterFlags {
  connection: ConnectionOptions;
  /** The context names and patterns of `--contexts`. */
  contexts?: string[];
  /** The names of the given flags that choose a single cluster or user, such as `context` and `server`. */
  singleContextFlags: string[];
  /** The contexts in the `context` column of a sheet that the run reads. */
  contextsOfSheet?: string[];
  /** True if the run prints `-o sheet`, which records each object's context. */
  exportsSheet?: boolean;
}

/** Returns the clusters that the command line selects, and an error for each context whose kubeconfig entry is invalid. */
export function clustersOfCommand(
  flags: ClusterFlags,
  factory: ClusterFactory,
): { clusters: Cluster[]; diagnostics: Diagnostic[] } {
  const contexts = flags.contexts
    ? matchContexts(flags.contexts, factory.contextNames, 'the kubeconfig')
    : contextsImpliedBySheet(flags, factory);
  if (!contexts) {
    const cluster = factory.forSingleCluster();
    checkSheetHasRowsFor([cluster.connection.context], flags);
    return { clusters: [cluster], diagnostics: [] };
  }
  checkSheetHasRowsFor(contexts, flags);
  const clusters: Cluster[] = [];
  const invalidContexts: { context: string; error: RunError }[] = [];
  for (const context of contexts) {
    const clusterOrError = factory.forContext(context);
    if (clusterOrError instanceof Cluster) clusters.push(clusterOrError);
    else invalidContexts.push({ context, error: clusterOrError });
  }
  if (clusters.length === 0) {
    const causes = invalidContexts.map(({ context, error }) => `context ${context}: ${error.message}`);
    throw new RunError('none of the contexts can be used', ...causes);
  }
  const diagnostics = invalidContexts.map(({ context, error }) =>
    errorDiagnostic('context-invalid', { cause: error.message, hints: error.hints }, { contexts: [context] }),
  );
  return { clusters, diagnostics };
}

/** A run that reads or prints a sheet names its contexts even without `--contexts`. For other runs this returns `undefined`. */
function contextsImpliedBySheet(
  { contextsOfSheet, exportsSheet, singleContextFlags: flagsOfOneContext }: ClusterFlags,
  factory: ClusterFactory,
): string[] | undefined {
  if (contextsOfSheet && flagsOfOneContext.length === 0) {
    const unknown = contextsOfSheet.filter((context) => !factory.contextNames.includes(context));
    if (unknown.length > 0) {
      throw new UsageError(
        `the sheet has rows for contexts that the kubeconfig does not have: ${listFirstFew(unknown, 5)}`,
        'Check the kubeconfig, correct the context column, or name the contexts to use with --contexts.',
      );
    }
    return contextsOfSheet;
  }
  // --server and --cluster override the context's cluster. The sheet must not record a context that points elsewhere.
  const overridesCluster = flagsOfOneContext.some((flag) => flag === 'server' || flag === 'cluster');
  if (!exportsSheet || overridesCluster) return undefined;
  const { context } = factory.forSingleCluster().connection;
  return context && factory.contextNames.includes(context) ? [context] : undefined;
}

function checkSheetHasRowsFor(contexts: (string | undefined)[], { contextsOfSheet }: ClusterFlags): void {
  if (!contextsOfSheet || contextsOfSheet.some((context) => contexts.includes(context))) return;
  throw new UsageError(
    `the sheet has no row for the context of this command, only for: ${listFirstFew(contextsOfSheet, 5)}`,
    'Name one of those contexts with --context, or leave out the connection flags to use them all.',
  );
}
