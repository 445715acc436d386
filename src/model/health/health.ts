import type { Change } from '../change.ts';
import type { ObjectRef } from '../object.ts';

export type Health =
  | { is: 'healthy' }
  /**
   * - `unready`: it may become healthy with time.
   * - `broken`: it has failed, so waiting does not help.
   * - `exempt`: its controller will not act on a change, so there is nothing to wait for.
   * - `unknown`: its status says nothing about its health.
   */
  | { is: 'unready' | 'broken' | 'exempt' | 'unknown'; cause: string };

/** An object, and the changes that a run makes to it or has made. */
export interface EditedObject {
  ref: ObjectRef;
  changes: Change[];
}

export interface ObjectHealth {
  ref: ObjectRef;
  health: Health;
  /** Why the object may look healthy even if the change has broken it. */
  whyUnverifiable?: string;
  /** The label selector of a workload's pods. */
  podSelector?: string;
}

export const healthy: Health = { is: 'healthy' };
export const deletedHealth = exempt('it was deleted');
export const notObserved = unready('its controller has not seen the latest change');
export const notReported: Health = { is: 'unknown', cause: 'the status does not report health' };

export function unready(cause: string): Health {
  return { is: 'unready', cause };
}

export function broken(cause: string): Health {
  return { is: 'broken', cause };
}

export function exempt(cause: string): Health {
  return { is: 'exempt', cause };
}

export function isUnhealthy({ health }: ObjectHealth): boolean {
  return health.is === 'unready' || health.is === 'broken';
}

export function healthCause(health: Health): string {
  return health.is === 'healthy' ? '' : health.cause;
}
