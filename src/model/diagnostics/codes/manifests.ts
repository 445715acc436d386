import type { Hint } from '../../../util/errors.ts';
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
  'text-file-not-searched': { cause: string };
  /** `-` among the paths is standard input. */
  'no-manifest-read': { paths: string[] };
  'cache-folder-not-read': { folders: string[] };
  'name-not-in-manifests': { type: string; name: string };
  'type-not-in-manifests': { type: string };
  'sops-encrypted-metadata': NoDetails;
  'left-in-nested-map': LeftoverDetails;
  'left-outside-object': LeftoverDetails;
  'left-in-embedded-yaml': LeftoverDetails;
  'left-in-condition': LeftoverDetails;
  'left-in-reference': LeftoverDetails;
  'left-in-template': LeftoverDetails;
  'left-in-text-file': LeftoverDetails;
}
