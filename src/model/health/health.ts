import type { Change } from '../change.ts';
import type { HealthCause } from '../diagnostics/codes/health.ts';
import type { ObjectRef } from '../object.ts';

export type Health =
  | { is: 'healthy' }
  /**
   * - `unready`: the object may become healthy with time.
   * - `broken`: the object has failed, so waiting does not help.
   * - `exempt`: the object's controller will not act on a change, so there is nothing to wait for.
   * - `unknown`: the object's status says nothing about its health.
   */
  | { is: 'unready' | 'broken' | 'exempt' | 'unknown'; why: HealthCause };

/** An object, and the changes that a run will make to it or has made. */
export interface EditedObject {
  ref: ObjectRef;
  changes: Change[];
}

/** The result of checking the health of one object. */
export interface ObjectHealth {
  ref: ObjectRef;
  health: Health;
  /** Why the object may look healthy even if the change has broken it. */
  whyUnverifiable?: HealthCause;
  /** The label selector of a workload's pods. */
  podSelector?: string;
}

export const healthy: Health = { is: 'healthy' };
export const deletedHealth = exempt({ is: 'deleted' });
export const changeNotObserved = unready({ is: 'change-not-observed' });
export const healthNotReported = { is: 'unknown', why: { is: 'health-not-reported' } } satisfies Health;

export function unready(why: HealthCause): Health {
  return { is: 'unready', why };
}

export function broken(why: HealthCause): Health {
  return { is: 'broken', why };
}

export function exempt(why: HealthCause): Health {
  return { is: 'exempt', why };
}

export function isUnhealthy({ health }: Pick<ObjectHealth, 'health'>): boolean {
  return health.is === 'unready' || health.is === 'broken';
}
