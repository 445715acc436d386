import { Cluster, describeClusters } from '../cluster/cluster.ts';
import type { ClusterFactory } from '../cluster/cluster-factory.ts';
import type { ConnectionOptions } from '../cluster/connection/connection.ts';
import { matchContexts } from '../cluster/connection/match-contexts.ts';
import { clusterAddressesOf } from '../history/format.ts';
import type { OpenedRun } from '../history/open.ts';
import { type Diagnostic, errorDiagnostic } from '../model/diagnostics/diagnostic.ts';
import { listFirstFew, quoteForShell } from '../text/wording.ts';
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

/**
 * Returns the clusters for a saved plan or journal. A file from a run that named its contexts uses those contexts.
 * Any other file uses the cluster of the command line, even if that cluster has another server address.
 */
export function clustersOfStoredRun(run: OpenedRun, flags: ClusterFlags, factory: ClusterFactory): Cluster[] {
  const { header } = run.content;
  if (header.contexts) return clustersOfRecordedContexts(run, header.contexts, flags, factory);
  if (!flags.contexts) return [factory.forSingleCluster()];

  const { clusters } = clustersOfCommand(flags, factory);
  const onSameServer = clusters.filter(({ connection }) => connection.server === header.server);
  const cluster = onSameServer.find(({ context }) => context === header.context) ?? onSameServer[0];
  if (!cluster) throw excludedByContextsError(run);
  return [factory.forSingleCluster(cluster.context)];
}

/** Each recorded context must still point to the server that it pointed to when the file was written. */
function clustersOfRecordedContexts(
  run: OpenedRun,
  recorded: { context: string; server: string }[],
  flags: ClusterFlags,
  factory: ClusterFactory,
): Cluster[] {
  const serverByContext = new Map(recorded.map(({ context, server }) => [context, server]));
  const recordedNames = [...serverByContext.keys()];
  rejectSingleContextFlags(run.file, recordedNames, flags);
  const selectedNames = flags.contexts
    ? matchContexts(
        flags.contexts,
        [...new Set([...recordedNames, ...factory.contextNames])],
        'the file or the kubeconfig',
      )
    : recordedNames;

  const clusters: Cluster[] = [];
  const mismatches: string[] = [];
  for (const context of selectedNames) {
    const server = serverByContext.get(context);
    if (server === undefined) continue;
    const recordedContext = `the context "${context}" at ${server}`;
    if (!factory.contextNames.includes(context)) {
      mismatches.push(`${recordedContext}, which the kubeconfig does not have`);
      continue;
    }
    const clusterOrError = factory.forContext(context);
    const cluster =
      clusterOrError instanceof RunError ? factory.forInvalidContext(context, server, clusterOrError) : clusterOrError;
    if (cluster.connection.server === server) clusters.push(cluster);
    else mismatches.push(`${recordedContext}, which now names ${cluster.connection.server} as its server`);
  }

  if (mismatches.length > 0) {
    const usableContexts = clusters.map(({ context }) => context).join(',');
    throw new UsageError(
      `${run.file} is for ${mismatches[0]}`,
      ...mismatches.slice(1).map((mismatch) => `The file is also for ${mismatch}.`),
      usableContexts
        ? `To continue with the other contexts, give --contexts ${quoteForShell(usableContexts)}`
        : 'Check the kubeconfig.',
    );
  }
  if (clusters.length === 0) throw excludedByContextsError(run);
  return clusters;
}

function excludedByContextsError({ file, content: record }: OpenedRun): UsageError {
  return new UsageError(
    `${file} is for ${describeClusters(clusterAddressesOf(record.header))}, which --contexts leaves out`,
    'Change --contexts to include a context of the file, or remove the flag.',
  );
}

/** `--context` is allowed if it names the file's only context, because `--undo last` needs that flag to find the file. */
function rejectSingleContextFlags(
  file: string,
  recordedContexts: string[],
  { singleContextFlags: flagsOfOneContext, connection }: ClusterFlags,
): void {
  const namesOnlyContext = recordedContexts.every((context) => context === connection.context);
  const flag = flagsOfOneContext.find((name) => name !== 'context' || !namesOnlyContext);
  if (!flag) return;
  throw new UsageError(
    `--${flag} cannot be used with ${file}, because that file names its own contexts: ${listFirstFew(recordedContexts, 5)}`,
    `Remove --${flag}. To use only some of the file's contexts, give --contexts.`,
  );
}
