import type { RuleInputs } from '../model/decision.ts';
import type { Diagnostic, Reason } from '../model/diagnostics/diagnostic.ts';
import type { Field } from '../model/field.ts';
import { hasWildcard } from '../model/keys.ts';
import type { KubeObject, StringMap } from '../model/object.ts';
import { quoted } from '../text/wording.ts';
import { UsageError } from '../util/errors.ts';
import type { ValueMap } from './value-map.ts';

/** One parsed edit flag, such as `--set owner=team-one`. */
export type Edit = EditProperties & EditAction;

interface EditProperties {
  /** The flag and its value as the user wrote them, for messages. */
  asWritten: string;
  field: Field;
  /** The key that the edit writes, or a prefix of keys followed by `*`. */
  key: string;
  /** For `--map`: the old and new values. The rule selects only objects that have one of the old values. */
  map?: { file: string; rows: ValueMap };
  /** True if the edit may replace an existing value without `--overwrite`, as the cell of a table may. */
  overwritesByDefault?: boolean;
  warnings?: Diagnostic[];
  /** True if the edit reads the object's Namespace. */
  readsNamespace?: boolean;
  /** True if the edit reads or writes more of an object than its metadata. */
  needsWholeObject?: boolean;
}

type EditAction =
  | { action: 'set'; value: string }
  | { action: 'remove' }
  | { action: 'copy' | 'rename'; source: string }
  | { action: 'rewrite'; rewrite: (value: string) => string }
  /** The value depends on the object. For each object, the edit is replaced by a `set` or a `fail`, or is dropped. */
  | { action: 'compute'; compute: (context: ComputedValueInputs) => ComputedValue }
  | { action: 'fail'; reason: Reason };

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
  problem?: Reason;
  inputs?: RuleInputs;
}

/** What the parser of an edit needs besides the flag's value. */
export interface EditParseContext {
  /** The name of the flag as the user wrote it, for messages. */
  flag: string;
  /** Whether the rule edits the annotations of the object or those of its pod template. */
  annotationsField: Field;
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
