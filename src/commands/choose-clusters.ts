import { aboutContexts, Cluster, describeClusters } from '../cluster/cluster.ts';
import type { ClusterFactory } from '../cluster/cluster-factory.ts';
import type { ConnectionOptions } from '../cluster/connection/connection.ts';
import { matchContexts } from '../cluster/connection/contexts.ts';
import { clusterAddressesOf } from '../history/format.ts';
import type { OpenedRun } from '../history/open.ts';
import { listFirstFew, quoteForShell } from '../text/wording.ts';
import { type Notice, RunError, UsageError } from '../util/errors.ts';

/** Where a command line says to connect. */
export interface ClusterFlags {
  connection: ConnectionOptions;
  /** The words of `--contexts`. */
  contexts?: string[];
  /** The flags that pick one cluster or identity. */
  flagsOfOneContext: string[];
  /** The contexts that the rows of a sheet came from. */
  contextsOfSheet?: string[];
  /** Whether the run prints `-o sheet`, which records each object's context. */
  exportsSheet?: boolean;
}

/** The command line's clusters, and a problem for each of its contexts whose entry is broken. */
export function clustersOfCommand(
  where: ClusterFlags,
  fleet: ClusterFactory,
): { clusters: Cluster[]; broken: Notice[] } {
  const contexts = where.contexts
    ? matchContexts(where.contexts, fleet.contexts, 'the kubeconfig')
    : impliedContexts(where, fleet);
  if (!contexts) {
    const cluster = fleet.only();
    refuseOtherContexts([cluster.connection.context], where);
    return { clusters: [cluster], broken: [] };
  }
  refuseOtherContexts(contexts, where);
  const clusters: Cluster[] = [];
  const broken: Notice[] = [];
  for (const context of contexts) {
    const member = fleet.member(context);
    if (member instanceof Cluster) clusters.push(member);
    else broken.push(aboutContexts([context], member));
  }
  if (clusters.length > 0) return { clusters, broken };
  throw new RunError('none of the contexts can be used', ...broken.map(({ message }) => message));
}

/** The contexts of a run without `--contexts` that reads or writes a sheet. With none, it is a run on one cluster. */
function impliedContexts(
  { contextsOfSheet, exportsSheet, flagsOfOneContext }: ClusterFlags,
  fleet: ClusterFactory,
): string[] | undefined {
  if (contextsOfSheet && flagsOfOneContext.length === 0) {
    const unknown = contextsOfSheet.filter((context) => !fleet.contexts.includes(context));
    if (unknown.length > 0) {
      throw new UsageError(
        `the sheet has rows for contexts that the kubeconfig does not have: ${listFirstFew(unknown, 5)}`,
        'Check the kubeconfig, correct the context column, or name the contexts to use with --contexts.',
      );
    }
    return contextsOfSheet;
  }
  // With these flags, the context's name would lead back to another cluster.
  if (!exportsSheet || flagsOfOneContext.some((flag) => flag === 'server' || flag === 'cluster')) return undefined;
  const { context } = fleet.only().connection;
  return context && fleet.contexts.includes(context) ? [context] : undefined;
}

function refuseOtherContexts(chosen: (string | undefined)[], { contextsOfSheet }: ClusterFlags): void {
  if (!contextsOfSheet || contextsOfSheet.some((context) => chosen.includes(context))) return;
  throw new UsageError(
    `the sheet has no row for the context of this command, only for: ${listFirstFew(contextsOfSheet, 5)}`,
    'Name one of those with --context, or leave out the connection flags to use them all.',
  );
}

/** A file that names its contexts is for those. Any other is for the command line's cluster, whatever its address. */
export function clustersOfFile(
  { file, record: { header } }: OpenedRun,
  where: ClusterFlags,
  fleet: ClusterFactory,
): Cluster[] {
  const leftOut = new UsageError(
    `${file} is for ${describeClusters(clusterAddressesOf(header))}, which --contexts leaves out`,
  );
  if (!header.contexts) {
    if (!where.contexts) return [fleet.only()];
    const fitting = clustersOfCommand(where, fleet).clusters.filter((one) => one.connection.server === header.server);
    const cluster = fitting.find(({ context }) => context === header.context) ?? fitting[0];
    if (!cluster) throw leftOut;
    return [fleet.only(cluster.context)];
  }

  const recorded = new Map(header.contexts.map(({ context, server }) => [context, server]));
  const names = [...recorded.keys()];
  refuseFlagsOfOneContext(file, names, where);
  const wanted = where.contexts
    ? matchContexts(where.contexts, [...new Set([...names, ...fleet.contexts])], 'the file or the kubeconfig')
    : names;
  const clusters: Cluster[] = [];
  const lost: string[] = [];
  for (const context of wanted) {
    const server = recorded.get(context);
    if (server === undefined) continue;
    const member = fleet.contexts.includes(context) ? fleet.member(context) : undefined;
    const cluster = member instanceof RunError ? fleet.standIn(context, server, member) : member;
    const fate = cluster ? `now names ${cluster.connection.server}` : 'the kubeconfig does not have';
    if (cluster?.connection.server === server) clusters.push(cluster);
    else lost.push(`the context "${context}" at ${server}, which ${fate}`);
  }
  if (lost.length === 0 && clusters.length === 0) throw leftOut;
  if (lost.length === 0) return clusters;
  const rest = clusters.map(({ context }) => context).join(',');
  throw new UsageError(
    `${file} is for ${lost[0]}`,
    ...lost.slice(1).map((other) => `It is also for ${other}.`),
    rest ? `To go on with the rest, give --contexts ${quoteForShell(rest)}` : 'Check the kubeconfig.',
  );
}

/** `--context` may repeat a file's only context, as it has to for `--undo last` to find the file. */
function refuseFlagsOfOneContext(file: string, names: string[], { flagsOfOneContext, connection }: ClusterFlags): void {
  const isRepeated = names.every((name) => name === connection.context);
  const flag = flagsOfOneContext.find((name) => name !== 'context' || !isRepeated);
  if (!flag) return;
  throw new UsageError(
    `--${flag} cannot go with ${file}, which names its own contexts: ${listFirstFew(names, 5)}`,
    'Leave it out, or narrow the file with --contexts.',
  );
}
