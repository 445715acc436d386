import type { RuleInputs } from '../model/decision.ts';
import { type Field, isLabels } from '../model/field.ts';
import { checkKey, checkPattern, isPrefixPattern, labelValueProblem } from '../model/keys.ts';
import type { KubeObject, StringMap } from '../model/object.ts';
import { quoted } from '../text/wording.ts';
import { type Notice, UsageError } from '../util/errors.ts';
import { setFieldHint, templateWarnings } from './likely-mistakes.ts';
import type { ValueMap } from './value-map.ts';

/** What one edit asks for. `key` is the key or prefix that it writes. */
export type Edit = {
  /** As it was written, for messages. */
  typed: string;
  field: Field;
  key: string;
  /** The table of an edit that also selects the objects whose values it knows. */
  map?: { file: string; rows: ValueMap };
  /** Whether it may replace a value that was not asked about, as a table's cell may. */
  replaces?: boolean;
  warnings?: Notice[];
  /** Whether it looks at the object's Namespace. */
  inherits?: boolean;
  /** Whether it reads or writes more of an object than its metadata. */
  needsWhole?: boolean;
} & (
  | { action: 'set'; value: string }
  | { action: 'remove' }
  | { action: 'copy' | 'rename'; source: string }
  | { action: 'rewrite'; rewrite: (value: string) => string }
  /** Becomes a `set`, a `refuse` or nothing, once the object is known. */
  | { action: 'compute'; compute: (surroundings: ComputeContext) => Computed }
  | { action: 'refuse'; reason: string }
);

/** What a value can be computed from. */
export interface ComputeContext {
  object: KubeObject;
  /** The annotations of its Namespace, of which manifests may hold several, or why they could not be read. */
  namespace: () => StringMap[] | { problem: string };
}

/** With neither a value nor a problem, the key is left alone. */
export interface Computed {
  value?: string;
  problem?: string;
  inputs?: RuleInputs;
}

/** What the text of an edit does not say itself. */
export interface EditParseContext {
  /** What to call the edit in a message. */
  name: string;
  /** Where the rule's annotations are. */
  annotations: Field;
  /** Finds a file that the edit names. */
  pathOf: (file: string) => string;
}

export type EditParser = (text: string, setting: EditParseContext) => Edit | Promise<Edit>;

export function parseSet(text: string, name: string, field: Field): Edit {
  const [key, value] = splitPair(text, name, 'KEY=VALUE');
  checkKey(key, name, isLabels(field) ? 'label' : 'annotation');
  const problem = isLabels(field) && labelValueProblem(value);
  if (problem) throw new UsageError(`${name} ${quoted(text)}: ${problem}`);
  const warnings = templateWarnings(name, key, [value]);
  return { typed: `${name} ${quoted(text)}`, action: 'set', field, key, value, warnings };
}

export function parseRemove(text: string, name: string, field: Field): Edit {
  if (text.includes('=')) {
    throw new UsageError(
      `${name} takes a key, not ${quoted(text)}`,
      'To remove it only where it has a value, select on that value.',
    );
  }
  const key = isLabels(field) ? checkKey(text, name, 'label') : checkPattern(text, name);
  return { typed: `${name} ${text}`, action: 'remove', field, key };
}

export function parseTransfer(action: 'copy' | 'rename', text: string, name: string, field: Field): Edit {
  const [source, key] = splitPair(text, name, 'OLD=NEW');
  checkPattern(source, name);
  if (key.startsWith('.spec.'))
    throw new UsageError(`${name} writes an annotation, not a field`, setFieldHint(name, key, source));
  checkPattern(key, name);
  if (isPrefixPattern(source) !== isPrefixPattern(key)) {
    throw new UsageError(
      `${name} ${quoted(text)} has a prefix on one side only`,
      "Use OLD=NEW or 'old.io/*=new.io/*'.",
    );
  }
  if (source === key) throw new UsageError(`${name} ${quoted(text)} has the same key on both sides`, 'Use OLD=NEW.');
  return { typed: `${name} ${text}`, action, field, source, key };
}

export function parseToLabel(text: string, name: string, field: Field): Edit {
  const [source, key] = text.includes('=') ? splitPair(text, name, 'KEY=LABEL') : [text, text];
  checkKey(source, name);
  checkKey(key, name, 'label');
  return { typed: `${name} ${text}`, action: 'copy', field, source, key };
}

export function splitPair(text: string, name: string, form: string): [string, string] {
  const equals = text.indexOf('=');
  if (equals < 0) throw new UsageError(`${name} ${quoted(text)} has no '='`, `Use ${name} ${form}.`);
  return [text.slice(0, equals), text.slice(equals + 1)];
}

/** A name below `spec` may end in `*` and mean just that. */
export function isByPrefix({ field, key }: Edit): boolean {
  return field !== 'spec' && isPrefixPattern(key);
}

/** Refuses two edits of one exact key, since the order of flags must not matter. Two removals agree. */
export function checkConflicts(edits: Edit[]): void {
  const inSpec = edits.filter(({ field }) => field === 'spec');
  for (const outer of inSpec) {
    const inner = inSpec.find(({ key }) => key.startsWith(`${outer.key}.`));
    if (inner) throw new UsageError(`${outer.typed} and ${inner.typed} both write ${outer.key}`, 'Keep one of them.');
  }

  const writers = new Map<string, { edit: Edit; removes: boolean }>();
  for (const edit of edits.filter((one) => !isByPrefix(one))) {
    const writes = [{ key: edit.key, removes: edit.action === 'remove' }];
    if (edit.action === 'rename') writes.push({ key: edit.source, removes: true });

    for (const { key, removes } of writes) {
      const other = writers.get(`${edit.field} ${key}`);
      if (other && !(other.removes && removes)) {
        const renames = [other.edit, edit].some((one) => one.action === 'rename' && one.source === key);
        throw new UsageError(
          `${other.edit.typed} and ${edit.typed} both write ${key}`,
          renames ? 'A rename removes its source. Use --copy to give that key a new value too.' : 'Keep one of them.',
        );
      }
      writers.set(`${edit.field} ${key}`, { edit, removes });
    }
  }
}
