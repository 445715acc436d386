import type { PatchesCodes } from '../../model/diagnostics/codes/patches.ts';
import type { Messages } from './message.ts';

export const patchesMessages: Messages<PatchesCodes> = {
  'patch-deletes-key': {
    severity: 'error',
    meaning:
      'A patch or a values file deletes a key that the edit may copy or rename, depending on what the base contains. The base could then supply the value under the new key.',
    action: 'Delete the new key in the same patch or values file, by hand.',
    text: ({ key, newKey }) =>
      `this map deletes ${key}, whatever its value, and the edit may give that value to ${newKey} in the base; add "${newKey}: null" here by hand`,
    hints: () => [
      'The base is edited all the same if it is selected. Until you add that line, the built objects may have the new key.',
    ],
  },
  'patch-deletes-map': {
    severity: 'error',
    meaning:
      'A kustomize patch deletes a whole map with `null`. Adding a key there would bring back the keys of the base.',
    action: 'Edit the patch by hand, or leave it out of the selection.',
    text: ({ name }) =>
      `this kustomize patch deletes all ${name}, and adding a key would bring back those of its base; edit the patch by hand`,
  },
  'patch-needs-overwrite': {
    severity: 'warning',
    meaning: 'A kustomize patch was skipped, because a key that is added to it would override any value in its base.',
    action: 'Use `--overwrite` to set the key in the patch too.',
    text: () => 'it is a kustomize patch, whose base may have another value; use --overwrite to set it here too',
  },
  'patch-not-selected': {
    severity: 'warning',
    meaning: 'A patch was not selected, because whether it matches depends on its base.',
    action: 'Use `-k`, which looks at the built objects. Or edit the patch in a separate run.',
    text: ({ hasKey }) =>
      hasKey
        ? 'a patch has the key but was not selected, although it is possible that its base is selected and edited'
        : 'left out for being a kustomize patch that does not have the keys or fields that you select by',
    hints: ({ hasKey }) => [hasKey ? 'If the patch needs the edit too, edit it in a separate run.' : undefined],
  },
  'patch-depends-on-base': {
    severity: 'warning',
    meaning:
      'A patch inside an object, such as a Flux Kustomization or an Argo CD Application, gains or loses a key. The effect depends on what its base contains.',
    action: 'Compare what Flux or Argo CD builds before and after the edit.',
    text: () =>
      "a key that is added to a patch overrides any value in its base, and removing a key lets the base's value apply again",
    hints: () => ['Compare what Flux or Argo CD builds before and after the edit.'],
  },
  'map-has-no-labels': {
    severity: 'warning',
    meaning:
      'An annotation map is not inside a Kubernetes object, as in a Helm values file. It has no labels for the selectors of a table to match.',
    action: 'Check that the map got the values of the right row.',
    text: () => 'outside any object there are no labels, so table rows that have a label selector were skipped',
    hints: () => ['Check that each of these maps got the table row that is meant for the objects that it configures.'],
  },
  'value-not-a-string': {
    severity: 'warning',
    meaning: 'A matched manifest has an annotation or label such as `true` or `8080` without quotes.',
    action: 'Put the value in quotes. Otherwise kubectl rejects the manifest.',
    text: () => 'an annotation or label is not a string, so kubectl will reject the manifest',
    detail: ({ key }) => `key ${key}`,
    hints: () => ['Put the value in quotes.'],
  },
  'null-copied-as-empty': {
    severity: 'warning',
    meaning: 'The edit copies or renames an annotation whose value is `null`. The new key gets an empty string.',
    action: 'If the file is a patch that uses `null` to delete the key, set the new key to `null` by hand.',
    text: () => 'an annotation that is null is carried over as an empty string',
    detail: ({ key }) => `key ${key}`,
    hints: () => ['If the file is a patch that uses null to delete the key, set the new key to null by hand.'],
  },
};
