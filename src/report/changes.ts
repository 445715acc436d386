import { tryParseJson } from '../formats/json.ts';
import { type Change, findRemovalOfRenamedKey } from '../model/change.ts';
import { ruleNames } from '../model/decision.ts';
import type { JsonType } from '../model/diagnostics/codes/rules.ts';
import { type Field, isAnnotations } from '../model/field.ts';
import { formatKeyAndPath } from '../model/member-path.ts';
import type { ObjectResult } from '../model/object-result.ts';
import { holdsSecretData, REDACTED } from '../model/secrets.ts';
import { describeServerChangePath } from '../model/server-changes.ts';
import { isTyped, type KeyValue, textOfValue, typeOfValue } from '../model/typed-value.ts';
import { escapeForTerminal } from '../text/printable.ts';
import { type ChangedPart, changedParts } from './changed-parts.ts';
import { cutToWidth, MAX_COLUMN_WIDTH } from './columns.ts';
import { ABSENT_VALUE, DELETED_VALUE, formatValue } from './values.ts';

/** A change as a record has it. Scripts expect text, so a value of another type is JSON, with its type beside it. */
export interface RecordedChange extends Pick<Change, 'field' | 'key'> {
  from: string | null;
  to: string | null;
  fromType?: JsonType;
  toType?: JsonType;
}

/** A change as a person thinks of it. A rename is one change, from the value of `oldKey`, and not a removal and an addition. */
export type ReadableChange = RecordedChange &
  Pick<Change, 'file' | 'line'> & {
    oldKey?: string;
    /** Set if `from` and `to` are one item or one member of the value. */
    part?: ChangedPart['part'];
  };

const FIELD_PREFIXES: Partial<Record<Field, string>> = {
  labels: 'label ',
  'template.annotations': 'pod template ',
  'template.labels': 'pod template label ',
  spec: '.spec.',
};

/** The changes of an object without Secret data, and with only the fields that `-o jsonl` prints. */
export function redactedChanges({ ref, changes }: ObjectResult): RecordedChange[] {
  return changes.map(({ field, key, from, to, source, deletion }) => {
    if (deletion === 'removed') return { field, key, from: DELETED_VALUE, to: textOfValue(to) };
    const isSecret = [from, to].some(
      (value) => holdsSecretData(ref, key, value) || holdsSecretData(ref, source, value),
    );
    const shown = (value: KeyValue) => (isSecret ? textOfValue(value) && REDACTED : textOfValue(value));
    const [fromType, toType] = [from, to].map((value) => (isTyped(value) ? typeOfValue(value) : undefined));
    return { field, key, from: shown(from), to: deletion === 'added' ? DELETED_VALUE : shown(to), fromType, toType };
  });
}

export function changesForReaders(object: ObjectResult): ReadableChange[] {
  const changes = redactedChanges(object).map(
    (change, index): ReadableChange => ({
      ...change,
      file: object.changes[index]?.file,
      line: object.changes[index]?.line,
    }),
  );
  const removals = new Set(changes.filter(({ to }) => to === null));
  const renamedAway = new Set<Change>();
  const readable = changes.map((change, index): ReadableChange => {
    const source =
      change.from === null && change.field !== 'spec'
        ? findRemovalOfRenamedKey(object.changes[index] as Change, [...removals])
        : undefined;
    if (!source) return change;
    removals.delete(source);
    renamedAway.add(source);
    return { ...change, oldKey: source.key, from: source.from, file: source.file, line: source.line };
  });
  return readable.filter((_, index) => !renamedAway.has(changes[index] as Change)).flatMap(splitIntoParts);
}

function splitIntoParts(change: ReadableChange): ReadableChange[] {
  const { field, from, to, oldKey } = change;
  if (field === 'spec') return [asJsonIfAmbiguous(change)];
  const parts = isAnnotations(field) && oldKey === undefined && from !== null && to !== null && changedParts(from, to);
  return parts ? parts.map((part) => ({ ...change, ...part })) : [change];
}

/** If a value of a field is typed or looks so, both sides are shown like a member: as JSON, with quotes around a string. */
function asJsonIfAmbiguous(change: ReadableChange): ReadableChange {
  const { from, to, fromType, toType } = change;
  if (![from, to].some((text) => text !== null && tryParseJson(text) !== undefined)) return change;
  const asJson = (text: string | null, type?: JsonType) => (text === null || type ? text : JSON.stringify(text));
  return { ...change, from: asJson(from, fromType), to: asJson(to, toType), part: [] };
}

/** A member is shown as JSON, so that the number 5 and the string "5" look different. */
export function formatChangedValue({ part }: ReadableChange, value: string | null): string {
  return Array.isArray(part) && value !== null ? escapeForTerminal(value) : formatValue(value);
}

/** For example `pod template old.io/x → new.io/x`. */
export function describeKey({ field, key, oldKey, part = [] }: ReadableChange): string {
  const name = part === 'item' ? `${key} item` : formatKeyAndPath(key, part);
  return escapeForTerminal(`${FIELD_PREFIXES[field] ?? ''}${oldKey === undefined ? '' : `${oldKey} → `}${name}`);
}

/** One line for each field that changes besides the edited ones. */
export function describeIndirectSpecChanges({ indirectSpecChanges = [] }: ObjectResult): string[] {
  const show = (value: unknown) =>
    value === null ? ABSENT_VALUE : cutToWidth(JSON.stringify(value), MAX_COLUMN_WIDTH);
  return indirectSpecChanges.map(({ path, from, to, isRestored }) =>
    escapeForTerminal(
      `  ~ ${describeServerChangePath(path)}: ${show(from)} → ${show(to)} (${isRestored ? 'restored too' : 'changed by the server'})`,
    ),
  );
}

/** The names of the rules without an edit that selected the object, as in ` [needs a person]`. */
export function describeFindings({ ruleResults }: ObjectResult): string {
  const names = ruleNames(ruleResults.filter(({ isFinding }) => isFinding));
  return names.length > 0 ? ` [${names.join(', ')}]` : '';
}
