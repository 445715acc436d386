import { randomUUID } from 'node:crypto';

/** Tests share their API servers, so each one names its namespaces and types with this. */
export function uniqueName() {
  return `t${randomUUID().slice(0, 8)}`;
}
