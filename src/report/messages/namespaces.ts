import type { NamespacesCodes } from '../../model/diagnostics/codes/namespaces.ts';
import type { Messages } from './message.ts';

export const namespacesMessages: Messages<NamespacesCodes> = {
  'no-namespace-selected': {
    severity: 'warning or error',
    meaning:
      'A namespace selector matches none of the namespaces that the run could look in. This is an error with `--check` if nothing is left to search.',
    action: 'Compare the selector with `kubectl get namespaces --show-labels`, or with the Namespace manifests.',
    text: ({ selector }) => `no namespace of this run matches the namespace selector ${selector}`,
    hints: () => ['Compare it with the labels of the Namespaces. It does not read their annotations.'],
  },
  'namespace-labels-unreadable': {
    severity: 'error',
    meaning:
      'A namespace selector needs the labels of Namespaces, and they could not be read. A search then leaves out the objects in every namespace of that cluster.',
    action:
      'Check that you have the `list` permission for namespaces, or name the namespaces in place of the selector.',
    text: ({ cause }) => `cannot read the labels of namespaces, which the namespace selector needs: ${cause}`,
    hints: () => ['If you may not read namespaces, leave out the selector, and name each namespace with -n.'],
  },
  'namespace-labels-unknown': {
    severity: 'warning or error',
    meaning:
      'A manifest matches the rest of the selection, but it has no namespace, or its Namespace is not among the manifests. It is left out. This is an error with `--check`.',
    action: 'Add the Namespace manifest to the input. If a kustomization sets the namespace, use `-k`.',
    text: ({ hasNamespace }) =>
      `left out, because the namespace selector cannot be checked for an object ${hasNamespace ? 'whose Namespace is not among the manifests' : 'that has no namespace'}`,
    hints: ({ hasNamespace }) => [
      hasNamespace
        ? 'Add the file or the build that has the Namespace.'
        : 'If a kustomization sets the namespace, build it with -k. If the kind is cluster-scoped, name the other types.',
    ],
  },
  'namespace-labels-ambiguous': {
    severity: 'error',
    meaning:
      "The manifests define an object's Namespace more than once, and only some of them match the namespace selector.",
    action: 'Run the command on the manifests of one environment at a time, or use `-k`.',
    text: () =>
      'left out, because the manifests of its Namespace disagree on whether it matches the namespace selector',
    hints: () => ['Run the command on the manifests of one environment at a time, or build them with -k.'],
  },
  'cluster-scoped-left-out': {
    severity: 'warning',
    meaning: 'A cluster-scoped type is named beside a namespace selector, which leaves out all objects of that type.',
    action: 'Select that type in a separate command or rule. To select Namespaces by their labels, use `-l`.',
    text: ({ type }) => `the namespace selector leaves out ${type}, because that type is cluster-scoped`,
    hints: () => ['Select that type in a separate command or rule. To select Namespaces by their labels, use -l.'],
  },
};
