import type { Hint } from '../../../util/errors.ts';
import type { Field } from '../../field.ts';
import type { NoDetails } from '../no-details.ts';

/** A leftover has the key as the user typed it, and never text from the file, because the file may hold a Secret. */
export interface LeftoverDetails {
  /** The annotation key or prefix that a rule selects by. */
  key: string;
  /** True if the run selects by no other key. */
  isOnlyKey: boolean;
}

/** Reading and writing manifests: each code, with the details that its message needs. */
export interface ManifestsCodes {
  /** `cause` and `causeHints` are those of the error from reading or parsing the file. */
  'unreadable-manifest': { cause: string; causeHints: Hint[] };
  'unparsed-file': { cause: string };
  /** `-` among the paths is standard input. */
  'no-manifest-read': { paths: string[] };
  'cache-folder-not-read': { folders: string[] };
  'name-not-in-manifests': { type: string; name: string };
  'type-not-in-manifests': { type: string };
  'sops-encrypted-metadata': NoDetails;
  'value-not-a-string': { field: Field; key: string };
  'null-copied-as-empty': { field: Field; key: string };
  /** The patch either has the annotation `key`, or is reported by a rule that has no edit. */
  'overlay-not-considered': {
    patchFile: string;
    /** For an inline patch: where it is in its kustomization, such as `.patches[0].patch`. */
    patchPath?: string;
    key?: string;
    reportingRule?: string;
  };
  'left-in-nested-map': LeftoverDetails;
  'left-outside-object': LeftoverDetails;
  'left-in-embedded-yaml': LeftoverDetails;
  'left-in-reference': LeftoverDetails;
  'left-in-template': LeftoverDetails;
}
