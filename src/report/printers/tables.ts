import { ruleNames } from '../../model/decision.ts';
import { isAnnotations } from '../../model/field.ts';
import { readMember } from '../../model/json-member.ts';
import { parseKeyAndPath } from '../../model/member-path.ts';
import { fileAndLine, typeAndName, typeAndNameWithLocation, typeName } from '../../model/object.ts';
import type { ObjectResult } from '../../model/object-result.ts';
import { REDACTED } from '../../model/secrets.ts';
import type { VaryingNameParts } from '../../sources/source.ts';
import { escapeForTerminal } from '../../text/printable.ts';
import { compareText } from '../../text/wording.ts';
import { groupBy } from '../../util/group-by.ts';
import { describeFindings, redactedChanges } from '../changes.ts';
import { cutToWidth, fitsWidth, formatTable, MAX_COLUMN_WIDTH } from '../columns.ts';
import {
  ABSENT_VALUE,
  columnNames,
  formatValue,
  isPatternColumn,
  splitColumnName,
  valueAsWritten,
  valueBeforeEdit,
} from '../values.ts';

interface TableOptions extends VaryingNameParts {
  /** The keys, patterns and paths to print. */
  columns: string[];
  headers: boolean;
  /** Absent unless stdout is a terminal. */
  width?: number;
}

type Column = [header: string, cell: (object: ObjectResult) => string];

/**
 * The table of a query. If it is too wide for the screen, a prefix that several keys share is printed only once. If it
 * is still too wide, each object gets a block of lines.
 */
export function formatMatchTable(objects: ObjectResult[], options: TableOptions): string {
  const names = columnNames(objects, options.columns);
  const { ref, ruleResults } = objects[0] ?? {};
  const lastColumns: (Column | false)[] = [
    ruleResults?.[0]?.name !== undefined && ['RULES', (object) => ruleNames(object.ruleResults).join(', ')],
    ref?.build !== undefined && ['BUILD', (object) => object.ref.build ?? ''],
    objects.some((object) => object.ref.file) && ['FILE', (object) => fileAndLine(object.ref) ?? ABSENT_VALUE],
    ...pathColumns(objects),
  ];
  const tableWithoutPrefix = (prefix: string) =>
    formatColumns(
      objects,
      [
        ...nameColumns(objects, options),
        ...valueColumns(names, options, prefix),
        ...lastColumns.filter((column) => column !== false),
      ],
      options,
    );

  const table = tableWithoutPrefix('');
  const { width, headers } = options;
  if (width === undefined || !headers || names.length === 0 || fitsWidth(table, width)) return table;

  const sharedPrefix = names
    .map((name) => /^[^.].*\//.exec(name)?.[0])
    .find((prefix) => prefix && names.filter((name) => name.startsWith(prefix)).length > 1);
  const narrower = sharedPrefix && `* is ${escapeForTerminal(sharedPrefix)}\n${tableWithoutPrefix(sharedPrefix)}`;
  if (narrower && fitsWidth(narrower, width)) return narrower;
  return objects.map((object) => formatBlock(object, names, options.namespaces, width)).join('');
}

/** `-o wide`: one table for each kind, with the columns that the server defines for that kind. */
export function formatWideTables(objects: ObjectResult[], options: TableOptions, withResults: boolean): string {
  const tables = [...groupBy(objects, ({ ref }) => typeName(ref)).values()].map((ofKind) => {
    const serverColumnNames = ofKind.find(({ display }) => display.row)?.display.row?.columns ?? [];
    const serverColumns = serverColumnNames.flatMap((name, index): Column[] =>
      name.toLowerCase() === 'name'
        ? []
        : [[name.toUpperCase(), ({ display }) => formatServerCell(display.row?.cells[index])]],
    );
    const values = valueColumns(columnNames(ofKind, options.columns), options);
    const result: Column[] = withResults ? [['RESULT', (object) => object.result]] : [];
    const columns = [...nameColumns(ofKind, options), ...serverColumns, ...values, ...pathColumns(ofKind), ...result];
    return formatColumns(ofKind, columns, options);
  });
  return tables.join('\n');
}

/** `--count-by`: counts the matches by their values. A single pattern counts its keys, or the values of their member. */
export function formatCounts(objects: ObjectResult[], patterns: string[], options: { headers: boolean }): string {
  const [first = ''] = patterns;
  const isSinglePattern = patterns.length === 1 && isPatternColumn(first);
  const countsMembers = splitColumnName(first).member !== '';
  const names = isSinglePattern ? [countsMembers ? first : 'key'] : columnNames(objects, patterns);
  const rows = objects.flatMap((object) => {
    const cellOf = (name: string) => formatValue(valueBeforeEdit(object, name));
    if (!isSinglePattern) return [names.map(cellOf)];
    return Object.keys(object.display.shown ?? {}).map((name) => [countsMembers ? cellOf(name) : name]);
  });
  const groups = [...groupBy(rows, (cells) => cells.join('\0'))];
  groups.sort(([textA, rowsA], [textB, rowsB]) => rowsB.length - rowsA.length || compareText(textA, textB));
  return formatTable(
    [...names.map((name) => name.toUpperCase()), 'COUNT'],
    groups.map(([, equalRows]) => [...(equalRows[0] ?? []), String(equalRows.length)]),
    options,
  );
}

function nameColumns([first]: ObjectResult[], { namespaces, kinds }: VaryingNameParts): Column[] {
  const columns: (Column | false)[] = [
    first?.ref.context !== undefined && ['CONTEXT', ({ ref }) => ref.context ?? ''],
    namespaces && ['NAMESPACE', ({ ref }) => ref.namespace ?? ABSENT_VALUE],
    ['NAME', ({ ref }) => (kinds && ref.kind ? typeAndName(ref) : ref.name || ABSENT_VALUE)],
  ];
  return columns.filter((column) => column !== false);
}

function pathColumns(objects: ObjectResult[]): Column[] {
  return objects.some(({ ref }) => ref.path) ? [['PATH', ({ ref }) => ref.path ?? '']] : [];
}

function valueColumns(names: string[], { width }: TableOptions, hiddenPrefix = ''): Column[] {
  return names.map((name) => [
    (hiddenPrefix && name.startsWith(hiddenPrefix) ? `*${name.slice(hiddenPrefix.length)}` : name).toUpperCase(),
    (object) =>
      cutToWidth(formatValue(valueAfterEdit(object, name)), width ? MAX_COLUMN_WIDTH : Number.POSITIVE_INFINITY),
  ]);
}

/** A value that does not fit beside its key gets a line of its own. */
function formatBlock(object: ObjectResult, names: string[], withNamespace: boolean, width: number): string {
  const lines = names.flatMap((name) => {
    const value = valueAsWritten(object, name);
    if (value === null) return [];
    const [key, text] = [`  ${escapeForTerminal(name)}:`, formatValue(value)];
    return key.length + text.length < width ? `${key} ${text}` : [key, cutToWidth(`    ${text}`, width)];
  });
  return `${[escapeForTerminal(typeAndNameWithLocation(object.ref, withNamespace) + describeFindings(object)), ...lines].join('\n')}\n`;
}

function valueAfterEdit(object: ObjectResult, name: string): string | null {
  const isEdited = object.result === 'planned' || object.result === 'changed';
  const column = splitColumnName(name);
  const change =
    isEdited && redactedChanges(object).find(({ key, field }) => key === column.key && isAnnotations(field));
  if (!change) return valueAsWritten(object, name);
  const path = column.member && parseKeyAndPath(name, '--show').path;
  return path && change.to !== null && change.to !== REDACTED ? readMember(change.to, path) : change.to;
}

function formatServerCell(cell: unknown): string {
  if (cell === null || cell === undefined) return ABSENT_VALUE;
  return typeof cell === 'object' ? JSON.stringify(cell) : String(cell);
}

function formatColumns(objects: ObjectResult[], columns: Column[], options: TableOptions): string {
  const rows = objects.map((object) => columns.map(([, cell]) => cell(object)));
  return formatTable(
    columns.map(([header]) => header),
    rows,
    options,
  );
}
