import type { RuleInputs } from '../model/decision.ts';
import type { Diagnostic, Reason } from '../model/diagnostics/diagnostic.ts';
import type { Field } from '../model/field.ts';
import { hasWildcard } from '../model/keys.ts';
import type { KubeObject, StringMap } from '../model/object.ts';
import type { TypedValue } from '../model/typed-value.ts';
import { quoted } from '../text/wording.ts';
import { UsageError } from '../util/errors.ts';
import type { PartEdit } from './parts/part-edit.ts';
import type { ValueMap } from './value-map.ts';

/** One parsed edit flag, such as `--set owner=team-one`. */
export type Edit = EditProperties & EditAction;

interface EditProperties {
  /** The flag and its value as the user wrote them, for messages. */
  asWritten: string;
  field: Field;
  /** The key that the edit writes, or a pattern of keys. */
  key: string;
  /** For `--map`: the old and new values. The rule selects only objects that have one of the old values. */
  map?: { file: string; rows: ValueMap };
  /** True if the edit may replace an existing value without `--overwrite`, as the cell of a table may. */
  overwritesByDefault?: boolean;
  /** For `--set-field` with `:=`, which may replace a value of any type. */
  mayChangeType?: boolean;
  warnings?: Diagnostic[];
  /** True if the edit reads the object's Namespace. */
  readsNamespace?: boolean;
  /** True if the edit reads or writes more of an object than its metadata. */
  needsWholeObject?: boolean;
}

type EditAction =
  | { action: 'set'; value: string | TypedValue }
  | { action: 'remove' }
  | { action: 'copy' | 'rename'; source: string }
  | { action: 'rewrite'; rewrite: (value: string) => string }
  | { action: 'edit-part'; part: PartEdit }
  /**
   * The value depends on the object. For each object, the edit is replaced by a `set`, an `edit-part` or a `fail`, or is
   * dropped. An edit that computes items has a `part` with none.
   */
  | { action: 'compute'; part?: PartEdit; compute: (context: ComputedValueInputs) => ComputedValue }
  | { action: 'fail'; reason: Reason };

export type EditOfPart = Extract<Edit, { action: 'edit-part' }>;

/** What an edit can read to compute its value. */
export interface ComputedValueInputs {
  object: KubeObject;
  namespaceAnnotations: () => NamespaceAnnotations;
}

/** The annotations of each definition of an object's Namespace, or why the Namespace could not be read. */
export type NamespaceAnnotations = StringMap[] | { problem: Reason };

/** The value that an edit computed for one object. If there is no value and no problem, the key is not changed. */
export interface ComputedValue {
  value?: string;
  part?: PartEdit;
  problem?: Reason;
  inputs?: RuleInputs;
}

/** What the parser of an edit needs besides the flag's value. */
export interface EditParseContext {
  /** The name of the flag as the user wrote it, for messages. */
  flag: string;
  /** Whether the rule edits the annotations of the object or those of its pod template. */
  annotationsField: Field;
  /** True if the rule has `--allow-empty`. */
  allowsEmpty: boolean;
  /** Resolves the name of a file. In a rules file, a name is relative to the folder of that rules file. */
  resolvePath: (file: string) => string;
}

export type EditParser = (text: string, context: EditParseContext) => Edit | Promise<Edit>;

/** Splits a flag's value at its first `=`. `expectedForm`, such as `KEY=VALUE`, is for the error message. */
export function splitAtEquals(text: string, flag: string, expectedForm: string): [string, string] {
  const position = text.indexOf('=');
  if (position < 0) throw new UsageError(`${flag} ${quoted(text)} has no '='`, `Use ${flag} ${expectedForm}.`);
  return [text.slice(0, position), text.slice(position + 1)];
}

/** Whether the edit applies to every key with a prefix. In a field name below `spec`, `*` is an ordinary character. */
export function isPrefixEdit({ field, key }: Edit): boolean {
  return field !== 'spec' && hasWildcard(key);
}

/** The item or member edit, if the edit does not work on the whole value. */
export function partOf(edit: Edit): PartEdit | undefined {
  return 'part' in edit ? edit.part : undefined;
}

/** Whether the edit only removes a key, an item or a member. */
export function isRemoval(edit: Edit): boolean {
  const type = partOf(edit)?.type ?? edit.action;
  return type === 'remove' || type === 'remove-item' || type === 'remove-member';
}

/** Whether the edit computes a value or a member from its old text, as `--replace` and `--map` do. */
export function isRewrite(edit: Edit): boolean {
  return edit.action === 'rewrite' || partOf(edit)?.type === 'rewrite-member';
}
