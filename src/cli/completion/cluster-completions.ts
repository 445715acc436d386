import type { Cluster } from '../../cluster/cluster.ts';
import { ClusterFactory } from '../../cluster/cluster-factory.ts';
import { loadKubeconfig } from '../../cluster/connection/kubeconfig.ts';
import { ResourceClient } from '../../cluster/resource-client.ts';
import type { Flags } from '../../flags.ts';
import { readAnnotationsOrLabels } from '../../model/field.ts';
import { LAST_APPLIED } from '../../model/keys.ts';
import type { KubeObject } from '../../model/object.ts';
import { resourceTypeName } from '../../model/resource.ts';
import { holdsSecretData } from '../../model/secrets.ts';
import { resolveResourceType } from '../../select/resources.ts';
import { parseConnectionOptions } from '../connection-options.ts';

/** To answer quickly, completion lists only the first page of each resource type. */
const PAGE_SIZE = 500;
const MAX_VALUE_LENGTH = 200;

/** Reads the names, keys and values that completion suggests, from the kubeconfig and the cluster. */
export class ClusterCompletions {
  readonly #flags: Flags | undefined;
  readonly #positionals: string[];
  readonly #signal: AbortSignal;

  constructor(flags: Flags | undefined, positionals: string[], signal: AbortSignal) {
    this.#flags = flags;
    this.#positionals = positionals;
    this.#signal = signal;
  }

  kubeconfigNames(kind: 'context' | 'cluster' | 'user'): string[] {
    return [...loadKubeconfig(this.#flags?.kubeconfig)[`${kind}s`].keys()];
  }

  async resourceTypes(): Promise<string[]> {
    const { resources } = await this.#connect().discover();
    return resources
      .filter(({ verbs }) => verbs.includes('list'))
      .flatMap((resource) => [resourceTypeName(resource), ...resource.shortNames, ...resource.categories]);
  }

  async objectNames(types: string): Promise<string[]> {
    return (await this.#listFirstPages(types, false)).map(({ metadata }) => metadata.name);
  }

  /** The labels of the Namespaces, each as `KEY=V`. */
  async namespaceLabels(): Promise<string[]> {
    return (await this.#listFirstPages('namespaces', false)).flatMap((namespace) =>
      Object.entries(readAnnotationsOrLabels(namespace, 'labels')).map(([key, value]) => `${key}=${value}`),
    );
  }

  /** The annotation keys on objects of the given types, each with the values that it has. */
  async annotations(
    types = this.#positionals[0]?.split('/')[0] ?? 'all',
    podTemplate = this.#flags?.['pod-template'] ?? false,
  ): Promise<Map<string, Set<string>>> {
    const field = podTemplate ? 'template.annotations' : 'annotations';
    const valuesByKey = new Map<string, Set<string>>();
    for (const object of await this.#listFirstPages(types, podTemplate)) {
      for (const [key, value] of Object.entries(readAnnotationsOrLabels(object, field))) {
        if (key === LAST_APPLIED || holdsSecretData(object, key)) continue;
        const values = valuesByKey.get(key) ?? new Set();
        if (value.length <= MAX_VALUE_LENGTH) values.add(value);
        valuesByKey.set(key, values);
      }
    }
    return valuesByKey;
  }

  async #listFirstPages(types: string, needsWholeObjects: boolean, cluster = this.#connect()): Promise<KubeObject[]> {
    const { resources } = await cluster.discover((standIn) => this.#listFirstPages(types, needsWholeObjects, standIn));
    const namespace =
      this.#flags?.['all-namespaces'] || this.#flags?.['namespace-selector']
        ? undefined
        : (this.#flags?.namespace ?? cluster.connection.namespace);
    const pages = await Promise.allSettled(
      types
        .split(',')
        .flatMap((type) => resolveResourceType(type, resources))
        .map(async (resource) => {
          const client = new ResourceClient(cluster, resource, { needsWholeObjects, isOptional: true });
          for await (const { items } of client.list(namespace, { chunkSize: PAGE_SIZE })) return items;
          return [];
        }),
    );
    return pages.flatMap((page) => (page.status === 'fulfilled' ? page.value.map(({ object }) => object) : []));
  }

  #connect(): Cluster {
    if (!this.#flags) throw new Error('the command line could not be parsed, so it is not known which cluster to ask');
    const connection = { ...parseConnectionOptions(this.#flags), isNonInteractive: true };
    return new ClusterFactory(connection, { warn() {}, withTerminal: (use) => use() }, this.#signal).forSingleCluster();
  }
}
