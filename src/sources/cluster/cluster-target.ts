import type { FetchedObject, RequestOptions, ResourceClient } from '../../cluster/resource-client.ts';
import { refOf } from '../../model/object.ts';
import type { Candidate } from '../../rules/evaluator.ts';
import type { SourceItem } from '../source.ts';

/** Where a live object is, and at what version it was judged. */
export interface ClusterTarget {
  objects: ResourceClient;
  resourceVersion?: string;
}

/** How to ask a server for objects. */
export interface ReadRequestOptions {
  /** What the output needs of each object. */
  view: Pick<RequestOptions, 'whole' | 'table' | 'parse'>;
  /** Reads in flight at once. */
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
