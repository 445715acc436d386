import type { FieldKey } from '../../field.ts';
import type { NoDetails } from '../no-details.ts';

/** The ways in which the key of an annotation or a label can be invalid. */
export type KeySyntaxError = 'backslash' | 'several slashes' | 'invalid name' | 'invalid prefix';

export type JsonType = 'null' | 'string' | 'number' | 'boolean' | 'list' | 'map';

/** A key whose value is no longer the one in a sheet's `was` column. `null` means that the key is absent. */
export type OutdatedSheetCell = FieldKey &
  ({ holdsSecretData: true } | { holdsSecretData: false; exported: string | null; current: string | null });

/**
 * Rules and edits, and what they do to one object: each code, with the details that its message needs.
 * A `flag` is the name as the user wrote it: `--set` on the command line, and `set` in a rules file.
 */
export interface RulesCodes {
  'overwrite-needed': FieldKey & { isInRulesFile: boolean };
  'changed-since-export': { cells: OutdatedSheetCell[] };
  /** `edits` are the flags and their values, as the user wrote them. */
  'conflicting-edits': { key: string; edits: string[] };
  'secret-data-not-recordable': { key: string };
  'no-resource-version': NoDetails;
  'job-template-immutable': NoDetails;
  'inherited-value-ambiguous': { key: string };
  'template-reads-secret': { path: string };
  'template-value-unusable': { path: string } & ({ valueCount: number } | { type: JsonType });
  'kind-has-no-spec': { kind: string };
  'wrong-field-type': { path: string; actual: JsonType; expected: 'string' | 'map' };
  'percentage-expected': { path: string };
  'label-used-by-selector': { label: string };
  'field-edited-twice': { path: string };
  'invalid-key': { key: string; keyType: 'annotation' | 'label'; syntaxError: KeySyntaxError };
  'invalid-label-value': { label: string };
  'invalid-unicode': { key: string };
  'annotations-too-large': { maxBytes: number };

  'template-not-expanded': { flag: string; key: string; placeholder: string };
  /** `bareKey` is set if the key starts with `metadata.annotations.` or `metadata.labels.`, and is the rest of it. */
  'key-looks-like-path': {
    flag: string;
    access: 'reads' | 'writes' | 'removes';
    keyType: 'annotation' | 'label';
    key: string;
    bareKey?: string;
    /** The annotation that the written value is copied from. */
    source?: string;
  };
  'value-looks-like-list': { flag: string; key: string; value: string };
}
