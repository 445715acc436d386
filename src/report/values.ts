import { valueAsText } from '../formats/json.ts';
import { hasWildcard, patternMatchesKey } from '../model/keys.ts';
import { getFieldByPath, type StringMap } from '../model/object.ts';
import type { DisplayValues, ObjectResult } from '../model/object-result.ts';
import { doubleQuoted, escapeForTerminal } from '../text/printable.ts';
import { compareText } from '../text/wording.ts';

export const ABSENT_VALUE = '<none>';
/** The output shows a key that a patch deletes as the file does. */
export const DELETED_VALUE = 'null';

/** The annotations that the conditions name, including those that a patch deletes. */
export function selectedEntries({ selectedAnnotations, selectedDeletions = [] }: DisplayValues): StringMap {
  return { ...selectedAnnotations, ...Object.fromEntries(selectedDeletions.map((key) => [key, DELETED_VALUE])) };
}

/** Puts a value in quotes only if it could be misread, for example because it is empty or ends with a space. */
export function formatValue(value: string | null): string {
  if (value === null) return ABSENT_VALUE;
  const isPlain = /^[^\s"](.*\S)?$/.test(value) && value !== ABSENT_VALUE && escapeForTerminal(value) === value;
  return isPlain ? value : doubleQuoted(value);
}

/** A column of `--show` is either an annotation key or a path such as `.spec.type`. */
export function isPathColumn(name: string): boolean {
  return name.startsWith('.');
}

/** Divides the name of a column such as `config:.timeout`. `member` is the text after the key, and is empty for a key. */
export function splitColumnName(name: string): { key: string; member: string } {
  const [, key = name, member = ''] = /^([^.:][^:]*)(:[.[].*)$/s.exec(name) ?? [];
  return { key, member };
}

/** The heading of a column that `--table` ignores, because it shows a field or a JSON member. A key has none. */
export function readOnlyHeading(name: string): string | undefined {
  if (isPathColumn(name)) return name;
  return splitColumnName(name).member ? `# ${name}` : undefined;
}

/** Whether the name stands for the columns of several keys. */
export function isPatternColumn(name: string): boolean {
  return !isPathColumn(name) && hasWildcard(splitColumnName(name).key);
}

function patternMatchesColumn(pattern: string, name: string): boolean {
  const [wanted, found] = [splitColumnName(pattern), splitColumnName(name)];
  return !isPathColumn(name) && wanted.member === found.member && patternMatchesKey(wanted.key, found.key);
}

/** One column for each key and each path. A pattern gets one column for each matching key of any object. */
export function columnNames(objects: ObjectResult[], patterns: string[]): string[] {
  const allKeys = patterns.some(isPatternColumn)
    ? objects.flatMap(({ display }) => Object.keys({ ...selectedEntries(display), ...display.shown }))
    : [];
  const keys = [...new Set(allKeys)].sort(compareText);
  const names = patterns.flatMap((pattern) =>
    isPatternColumn(pattern) ? keys.filter((key) => patternMatchesColumn(pattern, key)) : pattern,
  );
  return [...new Set(names)];
}

/** The value of a column before the edit. Several values are joined with commas, as in kubectl's custom columns. */
export function valueBeforeEdit({ display }: ObjectResult, column: string): string | null {
  const value =
    getFieldByPath(display.shown, [column]) ?? getFieldByPath(display.selectedAnnotations, [column]) ?? null;
  return value === null ? null : [value].flat().map(valueAsText).join(',');
}

/** Like `valueBeforeEdit`, but for a reader who must see why a patch that deletes the key was selected. */
export function valueAsWritten(object: ObjectResult, column: string): string | null {
  return object.display.selectedDeletions?.includes(column) ? DELETED_VALUE : valueBeforeEdit(object, column);
}
