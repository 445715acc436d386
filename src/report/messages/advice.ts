import type { AdviceCodes, HowKeyIsUsed } from '../../model/diagnostics/codes/advice.ts';
import type { NoDetails } from '../../model/diagnostics/no-details.ts';
import { quoteForShell } from '../../text/wording.ts';
import type { Message, Messages } from './message.ts';

const EDIT_THE_MANIFESTS =
  'Make the change in the manifests instead: the same flags work with --in-place and -k DIR, --build COMMAND or -f PATH.';

const keyDetail = ({ key }: { key: string }) => `key ${key}`;

export const adviceMessages: Messages<AdviceCodes> = {
  'annotation-not-found': {
    severity: 'warning',
    meaning: 'No object has an annotation that the command names, but a similar annotation or a label was found.',
    action: 'Correct the spelling of the key. If it is a label, use the flags for labels.',
    text: ({ key }) => `no object has the annotation ${key}`,
    hints: ({ key, use, similarKey, isLabel }) => [
      similarKey && `Did you mean ${similarKey}?`,
      isLabel ? `It is a label here, not an annotation: ${howToUseLabel(key, use)}.` : undefined,
    ],
  },
  'where-path-not-found': {
    severity: 'warning',
    meaning: 'A path in `--where` starts with a field that no object has, so the filter selects all objects or none.',
    action: 'Correct the path. Annotations and labels are below `@.metadata`.',
    text: ({ path }) => `--where: no object has @.${path}`,
    hints: ({ similarMetadataField }) => [similarMetadataField && `Did you mean @.metadata.${similarMetadataField}?`],
  },
  'key-on-pod-template': {
    severity: 'warning',
    meaning: "The command looks for an annotation on objects, and a workload's pod template has that annotation.",
    action: 'Add `--nested` to cover the objects and their templates, or `--pod-template` for only the templates.',
    text: () => 'the pod template has an annotation that you searched for, but pod templates were not searched',
    hints: ({ isInRulesFile }) => [
      isInRulesFile
        ? 'To cover the templates too, give the rule "nested: true". For only the templates, write a rule with "pod-template: true".'
        : 'To cover the templates too, add --nested. For only the templates, add --pod-template.',
      'The annotation may have another value there.',
    ],
    detail: keyDetail,
  },
  'key-only-on-workload': {
    severity: 'warning',
    meaning: 'With `--pod-template`, `--match` reads the pod template. It names a key that only the workloads have.',
    action: "Select by the workload's own annotation with `--where`.",
    text: ({ key }) => `no pod template has the annotation ${key}, and with --pod-template, --match reads the template`,
    hints: ({ key }) => [
      `To select by the workload's own annotation, use a filter such as --where ${quoteForShell(`@.metadata.annotations[${JSON.stringify(key)}] == "VALUE"`)}`,
    ],
  },
  'no-pod-template': {
    severity: 'warning',
    meaning: 'The search with `--pod-template` found objects that have no pod template, and ignored them.',
    action: 'Name only workload types, or leave out `--pod-template` to work on the objects themselves.',
    text: () => 'ignored, because --pod-template applies only to objects that have a pod template',
  },
  'nothing-to-inherit': {
    severity: 'warning',
    meaning: '`--inherit` names an annotation, but the object has no Namespace with that annotation to copy it from.',
    action: "Annotate the Namespace first. For manifests, include the Namespace's manifest in the input.",
    text: ({ key }) => `nothing to inherit for ${key}, because the object has no Namespace with that annotation`,
  },
  'overlapping-edits': {
    severity: 'warning',
    meaning:
      'An edit of one key and a `--rename` or `--copy` of a prefix both affect the same key. The edit of one key wins.',
    action: 'To apply one edit to the result of the other, run them as two commands.',
    text: ({ exactEdit, prefixEdit, effect }) =>
      effect === 'value-dropped'
        ? `${exactEdit} replaces a value that ${prefixEdit} would move, so that value is dropped`
        : `${exactEdit} keeps a key out of ${prefixEdit}, so that key is not ${effect === 'not-copied' ? 'copied' : 'moved'}`,
    hints: () => ['To apply one edit to the result of the other, run them as two commands.'],
    detail: keyDetail,
  },
  'partly-mapped': {
    severity: 'warning',
    meaning: 'The command has several `--map` flags, and only some of their files have a row for the object.',
    action: 'Add the missing rows, or run one command for each `--map`.',
    text: () => "not edited, because one --map file has a row for the object's value and another does not",
    hints: () => [
      'An object is edited only if every --map file has a row for it. To apply each file separately, run one command for each.',
    ],
    detail: keyDetail,
  },
  'unsafe-to-repeat': {
    severity: 'warning',
    meaning: 'Running the same command again would change the object a second time.',
    action:
      'Run the command only once. To finish an interrupted run on a cluster, use the `To finish` command that it prints.',
    text: () => 'this edit is not safe to repeat, because a second run would change the result of the first',
    hints: ({ isLive }) => [
      isLive
        ? 'If the run is interrupted, do not start it again. Finish it with --apply-plan and its id, which --history lists.'
        : 'Run it only once on each file.',
    ],
  },
  'system-object': {
    severity: 'warning',
    meaning: 'An edit of all kinds in many namespaces includes objects that Kubernetes creates and maintains.',
    action: 'Name the resource types that you want to edit, or exclude the system objects with `--where`.',
    text: () => 'maintained by Kubernetes itself, which may rewrite or recreate them',
    hints: () => [
      'To leave them out, name the resource types that you want. Or add this filter, which also leaves out all cluster-scoped objects and the kube-* namespaces:',
      `--where '@.metadata.namespace =~ /^(?!kube-)/ && @.metadata.name != "kubernetes" && @.metadata.name != "kube-root-ca.crt"'`,
    ],
  },
  'helm-managed': {
    ...managedByMessage('Helm'),
    action: 'Make the change in the chart or in its values.',
    hints: () => [
      "Change the chart or its values instead. To edit the values, use --build 'helm template …' --in-place. To edit plain manifests, use -f PATH --in-place.",
    ],
  },
  'argocd-managed': managedByMessage('Argo CD'),
  'flux-managed': managedByMessage('Flux'),
  'kapp-managed': managedByMessage('kapp'),
  'flux-removes-key': {
    severity: 'warning',
    meaning:
      'Flux applies the object. It removes keys that are not in its manifests if their field manager starts with `kubectl`.',
    action: 'Add the key to the manifests, or write it with `--field-manager=flux-client-side-apply`.',
    text: ({ fieldManager }) =>
      `Flux removes even new keys that the field manager "${fieldManager}" writes, because that name starts with "kubectl"`,
    hints: () => ['To keep a key that the manifests do not have, add --field-manager=flux-client-side-apply.'],
    detail: keyDetail,
  },
  'key-in-last-applied': {
    severity: 'warning',
    meaning: 'The last `kubectl apply` set an edited key to another value, so the next one will revert the edit.',
    action: 'Make the same change in the manifests, with `-f PATH --in-place`.',
    text: () => 'an edited key is in last-applied-configuration, so the next kubectl apply will put its old value back',
    hints: () => [EDIT_THE_MANIFESTS],
    detail: keyDetail,
  },
  'applier-owns-key': {
    severity: 'warning',
    meaning:
      'A field manager that uses server-side apply owns an edited key. Its next apply will conflict, or will restore a removed key.',
    action: 'Make the same change in the manifests. To avoid the conflict, add `--keep-managers`.',
    text: ({ manager, isRemoved }) =>
      isRemoved
        ? `"${manager}" owns a key that this edit removes, so its next server-side apply will put it back`
        : `"${manager}" owns an edited key, and this edit takes over the ownership. Server-side applies by "${manager}", such as a Helm 4 upgrade, will conflict until the manifests agree or this run is undone`,
    hints: ({ isRemoved }) => [
      isRemoved
        ? undefined
        : 'An apply with --force-conflicts puts the old value back. To leave the key with its current owner, add --keep-managers.',
      EDIT_THE_MANIFESTS,
    ],
    detail: keyDetail,
  },
  'applier-keeps-key': {
    severity: 'warning',
    meaning: 'A server-side applier still owns an edited key. Its next apply will set the value from its manifests.',
    action: 'Make the same change in the manifests, with `-f PATH --in-place`.',
    text({ managers }) {
      const names = managers.map((manager) => `"${manager}"`).join(' and ');
      return managers.length === 1
        ? `${names} keeps ownership of an edited key, so its next server-side apply will set the value from its manifests, with no conflict`
        : `${names} keep ownership of an edited key, so if one of them applies another value, it will conflict with the others`;
    },
    hints: () => [EDIT_THE_MANIFESTS],
    detail: keyDetail,
  },
  'key-copied-from-owner': {
    severity: 'warning',
    meaning: "A controller copies an edited key from the object's owner, as from a Deployment to its ReplicaSet.",
    action: 'Edit the owner instead. For a Pod, edit its workload with `--pod-template`.',
    text: ({ kind, ownerKind, isOwnerReadable }) =>
      isOwnerReadable
        ? `a controller copies an edited key down from the owning ${ownerKind}, so the edit will not last`
        : `the owning ${ownerKind} could not be read. If it also has the edited key, the edit of its current ${kind} will not last`,
    hints: ({ kind, ownerKind }) => [
      kind === 'Pod'
        ? `Edit the ${ownerKind} instead, or the workload that owns it, with --pod-template.`
        : `Edit the ${ownerKind} instead.`,
    ],
    detail: keyDetail,
  },
  'rollback-reverts-edit': {
    severity: 'warning',
    meaning:
      "A Deployment's annotations are edited, but its old ReplicaSets are not. A rollback would revert the edit.",
    action: 'Edit both types in one command: `deploy,rs`.',
    text: () =>
      'kubectl rollout undo restores the annotations of an old ReplicaSet, and this run does not edit the old ReplicaSets',
    hints: () => ['To make the edit survive a rollback, name both types: deploy,rs.'],
    detail: keyDetail,
  },
  'pods-restart': {
    severity: 'warning',
    meaning: 'The edit changes a pod template, so the workload will replace its pods.',
    action: 'To spread the restarts over time, add `--batch` or `--qps`.',
    text: () => 'the pod template changes, so pods will restart',
    hints: ({ isSpreadOverTime }) => [
      'Deployments, StatefulSets and DaemonSets start a rollout. Other workloads use the new template for their next pods.',
      isSpreadOverTime ? undefined : 'To spread the restarts over time, add --batch or --qps.',
    ],
  },
  'crd-dropped-field': {
    severity: 'warning',
    meaning: "The object once had a field that is no longer in its CRD's schema. Any write erases the stored value.",
    action: 'If you need the value, put the field back in the CRD before you edit the object.',
    text: ({ kind, path }) =>
      `the schema of ${kind} no longer has ${path}; if that field is still stored, any patch erases it`,
    hints: () => ['To keep its value, put the field back in the CRD before you edit.'],
  },
};

function managedByMessage(tool: string): Message<NoDetails> {
  return {
    severity: 'warning',
    meaning: `${tool} deployed the object, and may revert the edit when it next deploys.`,
    action: 'Make the change in the manifests, with `-f PATH --in-place`.',
    text: () => `managed by ${tool}, which may revert the edit`,
    hints: () => [EDIT_THE_MANIFESTS],
  };
}

function howToUseLabel(key: string, use: HowKeyIsUsed): string {
  if (use === 'selected') return 'select on it with -l';
  if (use === 'edited') return 'edit it with --set-label or --remove-label';
  return `use the path ${quoteForShell(`.metadata.labels.${key.replaceAll('.', '\\.')}`)}`;
}
