import { type Change, fieldKeyId } from './change.ts';
import type { FieldKey } from './field.ts';

/** What a file says about an object or an annotation map, besides the strings that the rules see. */
export interface WrittenForm {
  /** True for a kustomize patch, an inline patch or a JSON patch. A key that it does not have may come from its base. */
  isPatch: boolean;
  /** The keys that a patch or Helm values delete, as with `key: null`. They have no value, so the object lacks them. */
  deletedKeys: FieldKey[];
  /** The keys of an object whose values are not YAML strings, such as `true` without quotes. */
  unquotedKeys: FieldKey[];
}

export function includesKey(keys: FieldKey[], wanted: FieldKey): boolean {
  return keys.some((fieldKey) => fieldKeyId(fieldKey) === fieldKeyId(wanted));
}

export function writtenFormAfterChanges(
  { isPatch, deletedKeys, unquotedKeys }: WrittenForm,
  changes: Change[],
): WrittenForm {
  const isUnchanged = (fieldKey: FieldKey) => !includesKey(changes, fieldKey);
  return {
    isPatch,
    deletedKeys: [...deletedKeys.filter(isUnchanged), ...changes.filter(({ deletion }) => deletion === 'added')],
    unquotedKeys: unquotedKeys.filter(isUnchanged),
  };
}
