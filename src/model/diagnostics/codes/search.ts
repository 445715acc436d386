import type { Hint } from '../../../util/errors.ts';
import type { NoDetails } from '../no-details.ts';

/** The objects that one request asks for. `resource` is the name of a resource type, such as `deployments.apps`. */
export interface RequestedObjects {
  resource: string;
  namespace?: string;
  name?: string;
}

/** An API version that failed in discovery, with the error message. */
interface FailedDiscovery {
  apiVersion: string;
  cause: string;
}

/** What the user may have meant by an unknown resource type: a type with a similar name, or a flag without its `--`. */
export type TypeSuggestion = { type: string } | { flag: string };

/** Connecting to clusters, and searching them: each code, with the details that its message needs. */
export interface SearchCodes {
  /** `message` is the text of the server's `Warning` header. */
  'server-warning': { message: string };
  'token-flag-ignored': NoDetails;
  /** `cause` and `hints` come from the caught error. */
  'context-invalid': { cause: string; hints: Hint[] };
  /** `cause` and `hints` come from the caught error. */
  'context-unreachable': { cause: string; hints: Hint[] };
  'api-unavailable': FailedDiscovery;
  'unknown-type': { type: string; suggestion?: TypeSuggestion; unavailableApis: FailedDiscovery[] };
  'type-skipped': { type: string; suggestion?: TypeSuggestion };
  'kind-not-served': { kind: string; apiVersion: string };
  'type-not-patchable': RequestedObjects;
  'object-not-found': RequestedObjects;
  'get-failed': RequestedObjects & { cause: string };
  'list-failed': RequestedObjects & { cause: string };
  'namespace-not-found': { namespace: string };
  'namespace-ignored': { resource: string; givenBy: 'flag' | 'rule' };
  'namespace-unreadable': { cause: string };
  'nothing-searched': NoDetails;
  'table-contexts-not-searched': { contexts: string[] };
  'duplicate-object': { keptContext?: string } | { resource: string; keptResource: string };
  'same-uid-in-contexts': { contexts: string[] };
}
