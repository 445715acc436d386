import type { Reason } from '../../model/diagnostics/diagnostic.ts';
import type { NestedPath } from '../nested/nested-path.ts';
import type { SourceDocument } from '../read/documents.ts';

/** Changes to YAML maps in one document. They are all made, or none of them is. */
export interface FileEdit {
  source: SourceDocument;
  maps: MapEdit[];
}

/** The changes to one YAML map. If the map or one of its parents is absent, `null` or `{}`, it is created. */
export interface MapEdit {
  nestedPath: NestedPath;
  keys: KeyEdit[];
  /** Set if the path leads to a JSON patch operation on one key of a map. It is the field that names the key. */
  jsonPatchField?: 'path' | 'from';
  /**
   * What happens if the map loses its last key. By default it becomes `{}`.
   * - `remove`: it is removed, unless it is the only entry of its parent.
   * - `remove with parents`: it is removed, and so is each parent that becomes empty.
   */
  whenEmpty?: 'remove' | 'remove with parents';
  /** True if a JSON patch may lose its last operation, because the caller checks that kustomize still accepts it. */
  mayEmptyPatch?: boolean;
  /** True if every value must be a string. Only then may a value that is a map or a list be written as text. */
  holdsOnlyStrings?: boolean;
}

/** `null` writes `key: null`, or a `remove` operation in a JSON patch. */
export type NewKeyValue = string | number | bigint | boolean | object | null;

export type KeyEdit =
  | { action: 'remove'; key: string; value?: never; source?: never }
  /** `source` is the key that the value is copied from. Without `mayChangeType`, a map or a list is not replaced. */
  | { action: 'set'; key: string; value: NewKeyValue; source?: string; mayChangeType?: boolean }
  /**
   * Without a `value`, the key gets the value of `source` as it is typed. If another edit removes or replaces `source`,
   * the key also gets its entry, with the place, style, anchor and comment.
   */
  | { action: 'rename'; key: string; value?: NewKeyValue; source: string };

/** Records that some edits of a file cannot be made. The others are still made. */
export type Refuse = (edits: FileEdit[], reason: Reason) => void;
