import type { BatchId, HealthCause } from '../diagnostics/codes/health.ts';
import type { ObjectRef } from '../object.ts';
import type { ObjectHealth } from './health.ts';

/** The progress of the health check that follows a batch of writes. */
export type BatchEvent = { batch: BatchId; batchCount: number } & (
  | { is: 'checking'; objects: ObjectRef[] }
  /** The first check was enough, because no object was still becoming ready, or because one was broken. */
  | { is: 'checked-without-waiting'; results: ObjectHealth[] }
  | { is: 'started-waiting'; objects: ObjectRef[] }
  /** `object` is the first one that is not ready, and `otherCount` says how many more there are. */
  | { is: 'still-waiting'; object: ObjectRef; why: HealthCause; otherCount: number }
);
