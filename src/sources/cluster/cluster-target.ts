import type { FetchedObject, ResourceClient, ResourceClientOptions } from '../../cluster/resource-client.ts';
import { toObjectRef } from '../../model/object.ts';
import type { Candidate } from '../../rules/evaluator.ts';
import type { SourceItem } from '../source.ts';

/** The write target of an object in a cluster: the client that can patch it, and the resourceVersion that was evaluated. */
export interface ClusterWriteTarget {
  resourceClient: ResourceClient;
  resourceVersion?: string;
}

/** The options for the requests that read objects from a cluster. */
export interface ReadRequestOptions {
  /** How much of each object the output format needs. */
  responseFormat: Pick<ResourceClientOptions, 'needsWholeObjects' | 'needsTableColumns' | 'parse'>;
  /** The maximum number of GET requests in flight at the same time. */
  concurrency: number;
  chunkSize?: number;
}

export function toClusterSourceItem(
  resourceClient: ResourceClient,
  { object, row, matchesFieldSelector }: FetchedObject,
  isInRuleScope: Candidate['isInRuleScope'],
  ref = toObjectRef(object, resourceClient.cluster.context),
): SourceItem<ClusterWriteTarget> & Candidate {
  const writeTarget = { resourceClient, resourceVersion: object.metadata.resourceVersion };
  return { is: 'present', ref, object, row, matchesFieldSelector, isInRuleScope, writeTarget };
}
