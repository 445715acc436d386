import type { Cluster } from '../../cluster/cluster.ts';
import { ClusterFactory } from '../../cluster/cluster-factory.ts';
import { loadKubeconfig } from '../../cluster/connection/kubeconfig.ts';
import { ResourceClient } from '../../cluster/resource-client.ts';
import type { Flags } from '../../flags.ts';
import { readField } from '../../model/field.ts';
import { LAST_APPLIED } from '../../model/keys.ts';
import type { KubeObject } from '../../model/object.ts';
import { resourceName } from '../../model/resource.ts';
import { holdsSecretData } from '../../model/secrets.ts';
import { resolveType } from '../../select/resources.ts';
import { parseConnection } from '../connection-options.ts';

/** Completion looks at one page of each type. */
const PAGE_SIZE = 500;
const LONGEST_VALUE = 200;

/** The words that the kubeconfig and the cluster can offer for a command line typed so far. */
export class ClusterWords {
  readonly #flags: Flags | undefined;
  readonly #positionals: string[];
  readonly #signal: AbortSignal;

  constructor(flags: Flags | undefined, positionals: string[], signal: AbortSignal) {
    this.#flags = flags;
    this.#positionals = positionals;
    this.#signal = signal;
  }

  configured(kind: 'context' | 'cluster' | 'user'): string[] {
    return [...loadKubeconfig(this.#flags?.kubeconfig)[`${kind}s`].keys()];
  }

  async types(): Promise<string[]> {
    const { resources } = await this.#connect().discover();
    return resources
      .filter(({ verbs }) => verbs.includes('list'))
      .flatMap((resource) => [resourceName(resource), ...resource.shortNames, ...resource.categories]);
  }

  async names(types: string): Promise<string[]> {
    return (await this.#sample(types, false)).map(({ metadata }) => metadata.name);
  }

  /** The keys on the objects of some types, each with its values. */
  async annotations(
    types = this.#positionals[0]?.split('/')[0] ?? 'all',
    podTemplate = this.#flags?.['pod-template'] ?? false,
  ): Promise<Map<string, Set<string>>> {
    const found = new Map<string, Set<string>>();
    for (const object of await this.#sample(types, podTemplate)) {
      for (const [key, value] of Object.entries(
        readField(object, podTemplate ? 'template.annotations' : 'annotations'),
      )) {
        if (key === LAST_APPLIED || holdsSecretData(object, key)) continue;
        const values = found.get(key) ?? new Set();
        found.set(key, value.length > LONGEST_VALUE ? values : values.add(value));
      }
    }
    return found;
  }

  async #sample(types: string, whole: boolean): Promise<KubeObject[]> {
    const cluster = this.#connect();
    const { resources } = await cluster.discover();
    const namespace = this.#flags?.['all-namespaces']
      ? undefined
      : (this.#flags?.namespace ?? cluster.connection.namespace);
    const pages = await Promise.allSettled(
      types
        .split(',')
        .flatMap((type) => resolveType(type, resources))
        .map(async (resource) => {
          for await (const { items } of new ResourceClient(cluster, resource, { whole, optional: true }).list(
            namespace,
            {
              chunkSize: PAGE_SIZE,
            },
          ))
            return items;
          return [];
        }),
    );
    return pages.flatMap((page) => (page.status === 'fulfilled' ? page.value.map(({ object }) => object) : []));
  }

  #connect(): Cluster {
    if (!this.#flags) throw new Error('the command line does not parse');
    const connection = { ...parseConnection(this.#flags), unattended: true };
    return new ClusterFactory(connection, { warn() {}, withTerminal: (use) => use() }, this.#signal).only();
  }
}
