import type { NoDetails } from '../no-details.ts';

/** `--namespace-selector`: each code, with the details that its message needs. */
export interface NamespacesCodes {
  'no-namespace-selected': { selector: string };
  'namespace-labels-unreadable': { cause: string };
  'namespace-labels-unknown': { hasNamespace: boolean };
  'namespace-labels-ambiguous': NoDetails;
  'cluster-scoped-left-out': { type: string };
}
