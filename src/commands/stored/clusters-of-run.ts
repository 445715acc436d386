import { type Cluster, describeClusters } from '../../cluster/cluster.ts';
import type { ClusterFactory } from '../../cluster/cluster-factory.ts';
import { matchContexts } from '../../cluster/connection/match-contexts.ts';
import { clusterAddressesOf, type RecordedCluster, recordedClustersOf } from '../../history/format.ts';
import type { OpenedRun } from '../../history/open.ts';
import {
  type Diagnostic,
  errorDiagnostic,
  FatalDiagnostics,
  hasErrors,
  warning,
} from '../../model/diagnostics/diagnostic.ts';
import { listFirstFew, quoteForShell } from '../../text/wording.ts';
import { RunError, UsageError } from '../../util/errors.ts';
import { groupBy } from '../../util/group-by.ts';
import { type ClusterFlags, clustersOfCommand } from '../choose-clusters.ts';
import { matchByObjects, sharedContextError } from './match-clusters.ts';

interface ClustersOfRun {
  /** By the `context` of their entries. A cluster of the file that `--contexts` leaves out is absent. */
  clusters: Map<string | undefined, Cluster>;
  diagnostics: Diagnostic[];
}

/**
 * Returns the clusters for a saved plan or journal. A file from a run that named its contexts uses those contexts.
 * Any other file uses the cluster of the command line, even if that cluster has another server address.
 * With `--contexts`, each of the file's clusters gets the given context that reaches it.
 */
export async function clustersOfStoredRun(
  run: OpenedRun,
  flags: ClusterFlags,
  factory: ClusterFactory,
): Promise<ClustersOfRun> {
  const { header } = run.content;
  if (header.contexts) return clustersOfNamedContexts(run, flags, factory);
  const recorded = recordedClustersOf(header)[0] as RecordedCluster;
  const context =
    flags.contexts && (await contextOfOnlyCluster(run, recorded, clustersOfCommand(flags, factory).clusters));
  return { clusters: new Map([[recorded.entryContext, factory.forSingleCluster(context)]]), diagnostics: [] };
}

async function contextOfOnlyCluster(
  run: OpenedRun,
  recorded: RecordedCluster,
  given: Cluster[],
): Promise<string | undefined> {
  const onSameServer = given.filter(({ connection }) => connection.server === recorded.server);
  const unchanged = onSameServer.find(({ context }) => context === recorded.context);
  if (unchanged) return unchanged.context;
  // Of several contexts with the recorded address, the first is used.
  const candidates = given.filter((cluster) => !onSameServer.includes(cluster, 1));
  const { pairs, errors } = await matchByObjects(run, [recorded], candidates);
  const cluster = pairs[0]?.cluster ?? onSameServer[0];
  if (cluster) return cluster.context;
  if (errors.size > 0) throw new FatalDiagnostics(notMatchedDiagnostics(run, [recorded], [...errors.keys()], errors));
  throw excludedByContextsError(run);
}

async function clustersOfNamedContexts(
  run: OpenedRun,
  flags: ClusterFlags,
  factory: ClusterFactory,
): Promise<ClustersOfRun> {
  const recorded = recordedClustersOfSteps(run, factory);
  const recordedNames = recorded.map(({ context = '' }) => context);
  rejectSingleContextFlags(run.file, recordedNames, flags);
  const givenNames = flags.contexts
    ? matchContexts(
        flags.contexts,
        [...new Set([...recordedNames, ...factory.contextNames])],
        'the file or the kubeconfig',
      )
    : [...new Set(recordedNames)];
  const given = givenNames
    .filter((name) => factory.contextNames.includes(name))
    .map((name) => connectTo(name, recorded.find(({ context }) => context === name)?.server ?? '', factory));

  // A context with the recorded name and address needs no request.
  const matches = new Map<RecordedCluster, Cluster>();
  for (const cluster of given) {
    const [first, ...others] = recorded.filter((one) => isUnchanged(one, cluster));
    if (first && others.length > 0)
      throw sharedContextError(
        run.file,
        cluster,
        [first, ...others].map(({ entryContext = '' }) => entryContext),
      );
    if (first) matches.set(first, cluster);
  }
  const entryContexts = new Set(run.content.entries.map(({ context }) => context));
  const unmatched = () => recorded.filter((one) => !matches.has(one));
  const leftOut = () => unmatched().filter(({ entryContext }) => entryContexts.has(entryContext));
  const unused = () => given.filter((cluster) => ![...matches.values()].includes(cluster));
  const { pairs, errors } = await matchByObjects(run, flags.contexts ? leftOut() : [], unused());
  for (const pair of pairs) matches.set(pair.recorded, pair.cluster);

  const usedNames = [...matches.values()].map(({ context }) => context);
  const mismatched = (flags.contexts ? leftOut() : unmatched()).filter(
    ({ context = '' }) => givenNames.includes(context) && !usedNames.includes(context),
  );
  // A cluster that is down is named below, and the others go on.
  const isDown = ({ context }: RecordedCluster) => [...errors.keys()].some((cluster) => cluster.context === context);
  const refused = mismatched.filter((one) => !isDown(one));
  if (refused.length > 0) throw mismatchError(run.file, refused, given, usedNames);

  const diagnostics = leftOut().length > 0 ? notMatchedDiagnostics(run, leftOut(), unused(), errors) : [];
  if (matches.size === 0)
    throw hasErrors(diagnostics) ? new FatalDiagnostics(diagnostics) : excludedByContextsError(run);
  const inGivenOrder = [...matches].sort(([, a], [, b]) => given.indexOf(a) - given.indexOf(b));
  return { clusters: new Map(inGivenOrder.map(([{ entryContext }, cluster]) => [entryContext, cluster])), diagnostics };
}

/** Steps from different machines have different names for a cluster. This takes the name that matches the kubeconfig. */
function recordedClustersOfSteps({ steps }: OpenedRun, factory: ClusterFactory): RecordedCluster[] {
  const matchesKubeconfig = (recorded: RecordedCluster) => {
    const { context = '', server } = recorded;
    return factory.contextNames.includes(context) && isUnchanged(recorded, connectTo(context, server, factory));
  };
  const all = steps.flatMap(({ header }) => recordedClustersOf(header));
  return [...groupBy(all, ({ entryContext }) => entryContext).values()].map(
    (records) => records.findLast(matchesKubeconfig) ?? (records[0] as RecordedCluster),
  );
}

function connectTo(context: string, recordedServer: string, factory: ClusterFactory): Cluster {
  const clusterOrError = factory.forContext(context);
  return clusterOrError instanceof RunError
    ? factory.forInvalidContext(context, recordedServer, clusterOrError)
    : clusterOrError;
}

function isUnchanged({ context, server }: RecordedCluster, cluster: Cluster): boolean {
  return cluster.context === context && cluster.connection.server === server;
}

function notMatchedDiagnostics(
  { file }: OpenedRun,
  recorded: RecordedCluster[],
  unused: Cluster[],
  errors: Map<Cluster, RunError>,
): Diagnostic[] {
  const leftOut = recorded.map(({ context, server }) => context ?? server);
  return unused.map((cluster) => {
    const cause = errors.get(cluster)?.message;
    return (cause ? errorDiagnostic : warning)(
      'context-not-matched',
      { file, leftOut, cause },
      { contexts: [cluster.context ?? ''] },
    );
  });
}

function mismatchError(
  file: string,
  mismatched: RecordedCluster[],
  given: Cluster[],
  usableNames: (string | undefined)[],
): UsageError {
  const [first, ...others] = mismatched.map(({ context, server }) => {
    const serverNow = given.find((cluster) => cluster.context === context)?.connection.server;
    const problem = serverNow ? `now names ${serverNow} as its server` : 'the kubeconfig does not have';
    return `the context "${context}" at ${server}, which ${problem}`;
  });
  return new UsageError(
    `${file} is for ${first}`,
    ...others.map((mismatch) => `The file is also for ${mismatch}.`),
    usableNames.length > 0
      ? `To continue with the other contexts, give --contexts ${quoteForShell(usableNames.join(','))}`
      : 'Check the kubeconfig.',
    'If a cluster has another name or address here, add the context that reaches it to --contexts.',
  );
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
