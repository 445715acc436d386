import type { NestedMapsCodes } from '../../model/diagnostics/codes/nested-maps.ts';
import type { Messages } from './message.ts';

const keyDetail = ({ key }: { key: string }) => `key ${key}`;

export const nestedMapsMessages: Messages<NestedMapsCodes> = {
  'key-in-nested-map': {
    severity: 'warning',
    meaning:
      "The command looks for an annotation on objects, and a nested map has it, such as a Gateway's `spec.infrastructure.annotations`.",
    action: 'To search or edit every annotation map, run the command again with `--nested`.',
    text: () => 'a nested map has an annotation that you searched for, but nested maps were not searched',
    hints: () => [
      'A controller may copy it from there to other objects. To search or edit nested maps, add --nested. The annotation may have another value there.',
    ],
    detail: ({ key, path }) => `key ${key} in ${path}`,
  },
  'key-in-copied-template': {
    severity: 'warning',
    meaning:
      "A selected key is in a template that a controller copied from the object's owner, as in a Deployment's ReplicaSet. `--nested` leaves such a copy alone.",
    action: 'Edit the owner. An old ReplicaSet or ControllerRevision keeps the old key, and a rollback brings it back.',
    text: () => "left alone, because the template is a copy of its owner's",
    hints: () => [
      'Only the owner is searched and edited. An old copy keeps its annotations, and a rollback brings them back.',
    ],
    detail: keyDetail,
  },
  'key-in-live-condition': {
    severity: 'warning',
    meaning:
      'A policy or a selector in the cluster compares objects with a selected key. `--nested` never edits a condition.',
    action: 'Decide whether the condition should follow the change, and edit it by hand.',
    text: (_, count) =>
      `${count === 1 ? 'a condition uses' : `${count} conditions use`} a selected key, and conditions are never edited`,
    hints: () => [
      'An edit would change which objects the condition matches. Decide whether it should follow, and edit it by hand.',
    ],
    detail: keyDetail,
    listsAll: true,
  },
  'key-in-live-patch': {
    severity: 'error',
    meaning:
      "A selected key is in a patch or in Helm values inside a live or built object: in a string such as Argo CD's `helm.values`, in a JSON patch, or as `null`. On a cluster or a build, `--nested` does not count or edit these.",
    action:
      "Edit the object's manifest with `-f PATH --nested --in-place`, or pipe the object through `--nested --local`.",
    text: (_, count) =>
      `a selected key is in ${count === 1 ? 'a patch or in Helm values' : `${count} patches or Helm values`}, which --nested cannot count or edit on a cluster or a build`,
    hints: () => [
      'Edit the manifest with -f PATH --nested --in-place. Or pipe "kubectl get -o yaml" through -f - --local --nested, and on to "kubectl replace -f -".',
    ],
    detail: keyDetail,
    listsAll: true,
  },
  'nested-map-immutable': {
    severity: 'error',
    meaning:
      "The map is in a field that Kubernetes does not let anyone change, such as a StatefulSet's `volumeClaimTemplates`.",
    action:
      'Create the object again with the change. To edit only its own map or its pod template, leave out `--nested`.',
    text: ({ kind, immutableField }) =>
      `${immutableField} of a ${kind} is immutable, so the server would refuse the patch`,
    hints: () => ["To edit the object's other annotations, leave out --nested, or use --pod-template."],
  },
  'nested-value-not-string': {
    severity: 'error',
    meaning:
      'A nested map of a live object has a number, a boolean or another type as the value of an edited key. An undo could not restore that type.',
    action: 'Make the value a string, or edit the manifest with `--nested --in-place`.',
    text: ({ key, type }) =>
      `the value of ${key} is ${type === 'null' ? type : `a ${type}`}, and only a string can be edited on a cluster`,
  },
  'list-has-null': {
    severity: 'error',
    meaning:
      'The map is in a list that has a `null` field. The patch has to replace the list, and the server would drop that field.',
    action: 'Edit the manifest with `--nested --in-place`, or use `kubectl edit`.',
    text: ({ path }) => `the list ${path} has a field that is null, and a patch of the list would lose that field`,
  },
  'other-map-failed': {
    severity: 'error',
    meaning: 'All maps of an object are written in one patch, and another map of this object failed.',
    action: 'Remove the cause of the other failure, and run the command again.',
    text: ({ path }) => `the object is not patched, because its map ${path} failed`,
  },
  'map-not-found': {
    severity: 'error',
    meaning:
      'A plan or a journal names a nested map whose template or list item is gone, or can no longer be told from the other items.',
    action: 'Make a new edit for the object.',
    text: ({ path }) => `it has drifted: the template or list item that had ${path} is gone, or cannot be recognized`,
  },
  'was-selects-some-maps': {
    severity: 'error',
    meaning:
      '`--was` matches some maps of an object and not others. An undo takes all maps of an object or none, so the object is left out.',
    action: 'Undo the object without `--was`, or make a new edit for it.',
    text: () => 'left out, because --was matches only some of the maps that the run changed in it',
    detail: ({ path }) => `not ${path}`,
  },
};
