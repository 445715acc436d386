import type { NoDetails } from '../no-details.ts';

/** Edits of the text of a manifest or a patch: each code, with the details that its message needs. */
export interface ManifestEditsCodes {
  'sops-seal-broken': NoDetails;
  /** `cause` is the YAML parser's message. */
  'yaml-not-strictly-valid': { cause: string };
  /** `name` is the YAML key whose value should be a map. Without it, the object itself is not a map. */
  'yaml-not-a-map': { name?: string };
  /** `name` is a key that is written above a `<<` merge which also has it. */
  'yaml-value-shared': { through: 'anchor'; anchor: string } | { through: 'merge'; name: string };
  'yaml-edit-unsafe': { why: 'changes too much' | 'value not found' };
  'nested-value-not-text': { key: string };
  'json-patch-not-editable':
    | { why: 'has an operation already'; key: string }
    | { why: 'moves or copies a key' | 'cannot remove the operation' };
  'file-changed': NoDetails;
  /** `cause` is the message of the caught error, which names the lock file. */
  'file-locked': { cause: string };
  /** `cause` is the operating system's message. */
  'file-write-failed': { cause: string };
}
