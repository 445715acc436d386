import type { SearchCodes, TypeSuggestion } from '../../model/diagnostics/codes/search.ts';
import { describeRequestedObjects } from '../../sources/cluster/describe-requests.ts';
import { countWithNoun, listFirstFew } from '../../text/wording.ts';
import type { Messages } from './message.ts';

export const searchMessages: Messages<SearchCodes> = {
  'server-warning': {
    severity: 'warning',
    meaning: 'The API server or an admission webhook sent a warning, for example about a deprecated API.',
    action: 'Follow the text of the warning. It is printed as the server sent it.',
    text: ({ message }) => message,
  },
  'token-flag-ignored': {
    severity: 'warning',
    meaning: 'The user in the kubeconfig has a `tokenFile`. As in kubectl, that file takes priority over `--token`.',
    action: 'Remove `tokenFile` from the kubeconfig, or choose another user with `--user`.',
    text: () => "--token is ignored: as in kubectl, the kubeconfig's tokenFile is used instead",
    hints: () => ['To use --token, remove tokenFile from the kubeconfig, or choose another user with --user.'],
  },
  'context-invalid': {
    severity: 'error',
    meaning: 'The kubeconfig entry of one context is wrong. The run continues with the other contexts.',
    action: 'Correct the kubeconfig, or leave the context out of `--contexts`.',
    text: ({ cause }) => cause,
    hints: ({ hints }) => hints,
  },
  'context-unreachable': {
    severity: 'error',
    meaning:
      'Connecting or logging in to the cluster of one context failed. The run continues with the other contexts.',
    action: 'Check the network and the credentials, then run the command again for that context.',
    text: ({ cause }) => `the cluster cannot be searched: ${cause}`,
    hints: ({ hints }) => hints,
  },
  'api-unavailable': {
    severity: 'error',
    meaning: 'An API group did not answer, so a search of all kinds could not include its kinds.',
    action: 'Find the failing API with `kubectl get apiservices`, or name the resource types to search.',
    text: ({ apiVersion, cause }) => `cannot list the kinds of ${apiVersion}: ${cause}`,
  },
  'unknown-type': {
    severity: 'error',
    meaning: 'The command or a rule names a resource type that the server does not list.',
    action: 'Check the spelling with `kubectl api-resources`. If the type may be absent, add `--ignore-not-found`.',
    text: ({ type }) => `the server has no type "${type}"`,
    hints: ({ suggestion, unavailableApis }) => [
      suggestionHint(suggestion) ?? 'List the types with: kubectl api-resources',
      ...unavailableApis.map(
        ({ apiVersion, cause }) => `The type may belong to ${apiVersion}, whose types could not be listed: ${cause}`,
      ),
    ],
  },
  'type-skipped': {
    severity: 'warning',
    meaning:
      'A cluster does not have a resource type. The run continues, because another cluster has the type or because `--ignore-not-found` is set.',
    action:
      'If the cluster should have the type, check the spelling and that its CustomResourceDefinition is installed.',
    text: ({ type }) => `the server has no type "${type}", so that type is skipped`,
    hints: ({ suggestion }) => [suggestionHint(suggestion)],
  },
  'kind-not-served': {
    severity: 'warning or error',
    meaning: 'An object of `-f`, `-k` or `--build` has a kind that the server does not list.',
    action: 'Install the CustomResourceDefinition, correct the manifest, or add `--ignore-not-found`.',
    text: ({ kind, apiVersion }) => `the server has no kind ${kind} in ${apiVersion}`,
  },
  'type-not-patchable': {
    severity: 'error',
    meaning: 'The server does not allow the `patch` verb for a resource type, so its objects cannot be edited.',
    action: 'Leave the type out of the command.',
    text: (requested) => `cannot edit ${describeRequestedObjects(requested)}: this resource type does not take patches`,
  },
  'object-not-found': {
    severity: 'warning or error',
    meaning: 'An object that the command line or a manifest names does not exist in the cluster.',
    action: 'Check the name, the namespace and the context. `--ignore-not-found` turns the error into a warning.',
    text: (requested) => `${describeRequestedObjects(requested)} not found`,
  },
  'get-failed': {
    severity: 'error',
    meaning: 'The request to read a named object failed.',
    action: 'Check that the cluster is up and that you have the `get` permission, then run the command again.',
    text: (details) => `cannot get ${describeRequestedObjects(details)}: ${details.cause}`,
  },
  'list-failed': {
    severity: 'error',
    meaning: 'The request to list a resource type failed, so some of its objects were not searched.',
    action: 'Check that the cluster is up and that you have the `list` permission, then run the command again.',
    text: (details) => `cannot list ${describeRequestedObjects(details)}: ${details.cause}`,
  },
  'namespace-not-found': {
    severity: 'warning or error',
    meaning: 'A namespace to search does not exist. This is an error with `--check`, and otherwise a warning.',
    action: 'Check the spelling of the namespace, and the context.',
    text: ({ namespace }) => `the namespace "${namespace}" does not exist`,
  },
  'namespace-ignored': {
    severity: 'warning',
    meaning: 'An edit names a namespace and also a cluster-scoped type. The namespace has no effect on that type.',
    action: 'Check the preview. To edit fewer objects of that type, select them by name or by label.',
    text: ({ resource, givenBy }) =>
      `${givenBy === 'flag' ? '-n' : "a rule's namespace"} does not narrow the search for ${resource}, because that type is cluster-scoped`,
  },
  'namespace-unreadable': {
    severity: 'error',
    meaning: "`--inherit` needs the annotations of the object's Namespace, and that Namespace could not be read.",
    action: 'Check that you have the `get` or the `list` permission for namespaces.',
    text: ({ cause }) => `cannot read its Namespace, which --inherit needs: ${cause}`,
  },
  'nothing-searched': {
    severity: 'warning or error',
    meaning:
      'The types, the namespace or the context on the command line exclude every rule. This is an error with `--check` if it is true of every cluster.',
    action: 'Remove them from the command line, so that each rule uses its own types, namespaces and context.',
    text: () =>
      'nothing was searched, because no rule applies to the types, namespace and context that the command selects',
    hints: () => ['Remove those from the command line, so that each rule uses its own types, namespaces and context.'],
  },
  'table-contexts-not-searched': {
    severity: 'warning',
    meaning: 'A table has rows for contexts that are not part of this run, so those rows were not used.',
    action: 'Name those contexts with `--contexts`.',
    text: ({ contexts }) =>
      `a table has rows for ${countWithNoun(contexts.length, 'context that was', 'contexts that were')} not searched: ${listFirstFew(contexts, 5)}`,
    hints: () => ['To use those rows, name their contexts with --contexts.'],
  },
  'duplicate-object': {
    severity: 'warning',
    meaning:
      'The search found one object twice, through two contexts of the same server or as two resource types. The object is handled once.',
    action: 'Nothing is needed. To avoid the warning, leave out one of the two contexts or types.',
    text: (details) =>
      'resource' in details
        ? `also served as ${details.resource}, and handled once, as ${details.keptResource}`
        : `also found through another context of the same server, and handled once, in context ${details.keptContext}`,
  },
  'same-uid-in-contexts': {
    severity: 'warning',
    meaning:
      'Contexts with different server addresses have objects with the same uid. They point to one cluster, or one cluster is a restored copy of another.',
    action: 'If the contexts point to one cluster, keep only one of them in `--contexts`.',
    text: ({ contexts }) =>
      `found with the same uid in the contexts ${contexts.join(', ')}, so those contexts point to one cluster, or to copies of one cluster`,
    hints: () => ['An object that is listed twice is edited only once, so the counts may be too high.'],
  },
};

function suggestionHint(suggestion: TypeSuggestion | undefined): string | undefined {
  return suggestion && `Did you mean ${'flag' in suggestion ? `--${suggestion.flag}` : suggestion.type}?`;
}
