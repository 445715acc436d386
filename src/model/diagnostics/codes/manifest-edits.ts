import type { NoDetails } from '../no-details.ts';

/** Edits of the text of a manifest or a patch: each code, with the details that its message needs. */
export interface ManifestEditsCodes {
  'sops-seal-broken': NoDetails;
  /** `cause` is the YAML parser's message. */
  'yaml-not-strictly-valid': { cause: string };
  /** `name` is the YAML key whose value should be a map. Without it, the object itself is not a map. */
  'yaml-not-a-map': { name?: string };
  /** `name` is the YAML key of the shared value. Without it, the whole object is shared. */
  'yaml-value-shared':
    | { through: 'alias' | 'anchor'; name?: string; anchor: string }
    | { through: 'merge'; name: string }
    | { through: 'use that is not edited' };
  'yaml-edit-unsafe': { why: 'changes too much' | 'value not found' };
  'nested-value-not-text': { key: string };
  'json-patch-not-editable':
    | { why: 'needs another operation' | 'has an operation already'; key: string }
    | { why: 'cannot remove the operation' };
  'file-changed': NoDetails;
  /** `cause` is the message of the caught error, which names the lock file. */
  'file-locked': { cause: string };
  /** `cause` is the operating system's message. */
  'file-write-failed': { cause: string };
}
