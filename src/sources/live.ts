import type { Found, Objects, View } from '../cluster/objects.ts';
import { refOf } from '../model/object.ts';
import type { Subject } from '../rules/judge.ts';
import type { Sighting } from './source.ts';

/** Where a live object is, and at what version it was judged. */
export interface LiveHome {
  objects: Objects;
  resourceVersion?: string;
}

/** How to ask a server for objects. */
export interface Reading {
  /** What the output needs of each object. */
  view: Pick<View, 'whole' | 'table' | 'parse'>;
  /** Reads in flight at once. */
  concurrency: number;
  chunkSize?: number;
}

export function liveSighting(
  objects: Objects,
  { object, row, inScope }: Found,
  isWithin: Subject['isWithin'],
  ref = refOf(object, objects.cluster.context),
): Sighting<LiveHome> & Subject {
  const home = { objects, resourceVersion: object.metadata.resourceVersion };
  return { is: 'present', ref, object, row, inScope, isWithin, home };
}
