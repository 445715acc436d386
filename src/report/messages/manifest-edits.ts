import type { ManifestEditsCodes } from '../../model/diagnostics/codes/manifest-edits.ts';
import type { Messages } from './message.ts';

export const manifestEditsMessages: Messages<ManifestEditsCodes> = {
  'sops-seal-broken': {
    severity: 'error',
    meaning: 'The file is encrypted with SOPS, and the edit would make its signature invalid.',
    action: "Let SOPS run the edit: `EDITOR='kubectl annotate-where --in-place EDITS -f' sops edit FILE`.",
    text: () =>
      "SOPS would no longer decrypt the file after this edit; use EDITOR='kubectl annotate-where --in-place EDITS -f' sops edit FILE",
  },
  'yaml-not-strictly-valid': {
    severity: 'error',
    meaning: 'The manifest can be read, but it breaks a rule of YAML, so its text cannot be edited safely.',
    action: 'Fix the YAML, and run the command again.',
    text: ({ cause }) => `the YAML is not strictly valid (${cause}); fix it, and run the command again`,
  },
  'yaml-not-a-map': {
    severity: 'error',
    meaning: 'The edit needs a map, such as `annotations`, and the manifest has a list or a single value there.',
    action: 'Change the value to a map, and run the command again.',
    text: ({ name = 'the object' }) => `${name} is not a map, so its keys cannot be edited; fix the manifest`,
  },
  'yaml-value-shared': {
    severity: 'error',
    meaning:
      'The value has a YAML anchor, so the edit would also change an alias that is not edited. Or a key is above a `<<` merge that also has it, and YAML parsers disagree on its value.',
    action:
      'Select every use of the anchor, or replace the alias with a copy of its value. Move a merge to the top of its map.',
    text: describeSharedValue,
  },
  'yaml-edit-unsafe': {
    severity: 'error',
    meaning: 'The manifest uses a YAML feature, such as a tag, that prevents an exact edit of its text.',
    action: 'Edit the manifest by hand.',
    text: ({ why }) =>
      why === 'changes too much'
        ? 'its YAML cannot be edited without changing more than was asked; edit it by hand'
        : 'the value to edit could not be located in the YAML text; edit it by hand',
  },
  'nested-value-not-text': {
    severity: 'error',
    meaning:
      'A key in a nested annotation map has a map or a list as its value, and the edit would turn that into text.',
    action: 'Edit the key by hand, or leave it out of the edit.',
    text: ({ key }) => `${key} holds a map or a list, not text; edit it by hand`,
  },
  'json-patch-not-editable': {
    severity: 'error',
    meaning:
      'The edit would leave a JSON patch empty, give it two different operations on one key, or do more than rename a key in a `move` or `copy` operation.',
    action: 'Edit the JSON patch by hand.',
    text: describeJsonPatchProblem,
  },
  'file-changed': {
    severity: 'error',
    meaning: 'Something else changed the file after this run had read it, so the file was not written.',
    action: 'Run the command again.',
    text: () => 'its file changed during the run; run the command again',
  },
  'file-locked': {
    severity: 'error',
    meaning: 'Another run is writing the same file, or a run that was killed left its temporary file behind.',
    action: 'Run the command again. If that fails too, delete the temporary file that the message names.',
    text: ({ cause }) => cause,
  },
  'file-write-failed': {
    severity: 'error',
    meaning: 'The edited file could not be written.',
    action: 'Check the permissions and the free disk space, and run the command again.',
    text: ({ cause }) => `cannot write its file: ${cause}`,
  },
};

function describeSharedValue(details: ManifestEditsCodes['yaml-value-shared']): string {
  return details.through === 'anchor'
    ? `a YAML anchor shares this value (&${details.anchor}) with a part of the file that is not edited; select every use of the anchor, or replace the alias with a copy of the value first`
    : `${details.name} is above a << merge that also has it, and kubectl and kustomize would read different values; move the merge to the top of the map first`;
}

function describeJsonPatchProblem(details: ManifestEditsCodes['json-patch-not-editable']): string {
  switch (details.why) {
    case 'moves or copies a key':
      return 'this JSON patch operation moves or copies a key, so its keys can only be renamed; edit it by hand';
    case 'has an operation already':
      return `the JSON patch already has an operation on ${details.key}; remove one of the two operations by hand`;
    case 'cannot remove the operation':
      return 'the last operation of this JSON patch cannot be removed automatically, as kustomize may reject an empty patch; remove the whole patch by hand';
  }
}
