import type { Field } from '../../field.ts';
import type { NoDetails } from '../no-details.ts';

/** What a patch or Helm values mean: each code, with the details that its message needs. */
export interface PatchesCodes {
  /** `key` is the key that is deleted, and `newKey` is the name that the rule would copy or rename it to. */
  'patch-deletes-key': { key: string; newKey: string };
  /** `name` is the YAML key of the deleted map, such as `annotations`. */
  'patch-deletes-map': { name: string };
  'patch-needs-overwrite': NoDetails;
  'patch-not-selected': { hasKey: boolean };
  'patch-depends-on-base': NoDetails;
  'map-has-no-labels': NoDetails;
  'value-not-a-string': { field: Field; key: string };
  'null-copied-as-empty': { field: Field; key: string };
}
