import type { FetchedObject, RequestOptions, ResourceClient } from '../../cluster/resource-client.ts';
import { refOf } from '../../model/object.ts';
import type { Candidate } from '../../rules/evaluator.ts';
import type { SourceItem } from '../source.ts';

/** The write target of an object in a cluster: the client that can patch it, and the resourceVersion that was evaluated. */
export interface ClusterTarget {
  objects: ResourceClient;
  resourceVersion?: string;
}

/** The options for the requests that read objects from a cluster. */
export interface ReadRequestOptions {
  /** How much of each object the output format needs. */
  view: Pick<RequestOptions, 'whole' | 'table' | 'parse'>;
  /** The maximum number of GET requests in flight at the same time. */
  concurrency: number;
  chunkSize?: number;
}

export function clusterItem(
  objects: ResourceClient,
  { object, row, matchesFieldSelector }: FetchedObject,
  isInRuleScope: Candidate['isInRuleScope'],
  ref = refOf(object, objects.cluster.context),
): SourceItem<ClusterTarget> & Candidate {
  const writeTarget = { objects, resourceVersion: object.metadata.resourceVersion };
  return { is: 'present', ref, object, row, matchesFieldSelector, isInRuleScope, writeTarget };
}
