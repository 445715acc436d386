import type { Cluster } from '../cluster/cluster.ts';
import { describePlace } from '../cluster/cluster.ts';
import type { ConnectionOptions } from '../cluster/connection.ts';
import { matchContexts } from '../cluster/contexts.ts';
import { loadKubeconfig } from '../cluster/kubeconfig.ts';
import { UsageError } from '../errors.ts';
import { placesOf } from '../records/format.ts';
import type { Opened } from '../records/open.ts';
import { shellWord } from '../wording.ts';

/** Where a command line says to connect. */
export interface Whereabouts {
  connection: ConnectionOptions;
  /** The words of `--contexts`. */
  contexts?: string[];
  /** A flag that picks one cluster or identity. */
  flagOfOneContext?: string;
}

type Connect = (context?: string, options?: ConnectionOptions) => Cluster;

export function contextsOf({ connection, contexts }: Whereabouts): string[] | undefined {
  return (
    contexts && matchContexts(contexts, [...loadKubeconfig(connection.kubeconfig).contexts.keys()], 'the kubeconfig')
  );
}

/** A file that names its contexts is for those. Any other is for the command line's cluster, whatever its address. */
export function clustersOf({ file, record: { header } }: Opened, where: Whereabouts, connect: Connect): Cluster[] {
  if (!header.contexts) {
    const candidates = contextsOf(where)?.map((context) => connect(undefined, { ...where.connection, context }));
    const fitting = candidates?.filter(({ connection }) => connection.server === header.server) ?? [connect()];
    const cluster = fitting.find(({ connection }) => connection.context === header.context) ?? fitting[0];
    if (cluster) return [cluster];
    throw new UsageError(`${file} is for ${placesOf(header).map(describePlace)}, which --contexts leaves out`);
  }

  const recorded = new Map(header.contexts.map(({ context, server }) => [context, server]));
  const names = [...recorded.keys()];
  if (where.flagOfOneContext) {
    throw new UsageError(
      `--${where.flagOfOneContext} cannot go with ${file}, which names its own contexts: ${names.join(', ')}`,
      'Leave it out, or narrow the file with --contexts.',
    );
  }
  const wanted = where.contexts
    ? matchContexts(where.contexts, [...new Set([...names, ...configured(where)])], 'the file or the kubeconfig')
    : names;
  const chosen = wanted.filter((name) => recorded.has(name));
  if (chosen.length === 0) throw new UsageError(`${file} is for ${names.join(', ')}, which --contexts leaves out`);

  const known = configured(where);
  const clusters = chosen.flatMap((name) => (known.includes(name) ? connect(name) : []));
  const sound = clusters.filter(({ context = '', connection }) => connection.server === recorded.get(context));
  const lost = chosen.find((name) => !sound.some(({ context }) => context === name));
  if (lost === undefined) return clusters;
  const now = clusters.find(({ context }) => context === lost)?.connection.server;
  throw new UsageError(
    `${file} is for the context "${lost}" at ${recorded.get(lost)}, which ${now ? `now names ${now}` : 'the kubeconfig does not have'}`,
    sound.length > 0
      ? `To go on without it, add --contexts ${shellWord(sound.map(({ context }) => context).join(','))}`
      : 'Check the kubeconfig.',
  );
}

function configured({ connection }: Whereabouts): string[] {
  return [...loadKubeconfig(connection.kubeconfig).contexts.keys()];
}
