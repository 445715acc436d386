import { columnLetters } from '../../formats/csv.ts';
import type { MemberPath } from '../../model/member-path.ts';
import { type FileLocation, UsageError } from '../../util/errors.ts';

/** The headings of one word. Each of these columns is a condition that an object must meet. */
export const CONDITION_HEADINGS = ['context', 'kind', 'namespace', 'name', 'selector'] as const;

/** A column of a `--table` file, as its heading defines it. */
export interface TableColumn {
  is:
    | (typeof CONDITION_HEADINGS)[number]
    | 'match'
    | 'set'
    | 'label'
    | 'was'
    | 'was label'
    | 'in file'
    | 'in build'
    | 'in map'
    | 'ignored'
    | 'blank';
  /** The annotation or label key of a `match`, `set`, `label`, `was` or `was label` column. Otherwise it is empty. */
  key: string;
  /** The path of a `match KEY:PATH` or `set KEY:PATH` column. */
  member?: MemberPath;
  /** The position of the column in the file, from 0. */
  index: number;
}

/** Whether the column holds the new values of an annotation or a label. */
export function isEditColumn({ is }: TableColumn): boolean {
  return is === 'set' || is === 'label';
}

/** Whether the column is a `was` column, which holds the values from the time of the export. */
export function isOldValueColumn({ is }: TableColumn): boolean {
  return is === 'was' || is === 'was label';
}

/** Whether a table has a column that `-o sheet` writes. Only such a table can decide where a command searches. */
export function isExportedSheet(columns: TableColumn[]): boolean {
  return columns.some((column) => isOldValueColumn(column) || isOrigin(column.is));
}

/** Whether a column of this type says where an exported row came from. */
export function isOrigin(type: TableColumn['is']): type is 'in file' | 'in build' | 'in map' {
  return type.startsWith('in ');
}

export function oldValueColumnFor(editColumn: TableColumn, columns: TableColumn[]): TableColumn | undefined {
  if (editColumn.member) return undefined;
  const wantedType = editColumn.is === 'label' ? 'was label' : 'was';
  return columns.find(({ is, key }) => key === editColumn.key && is === wantedType);
}

export function cellLocation(file: string, line: number, columnIndex: number): FileLocation {
  return { file, line, column: columnLetters(columnIndex) };
}

/** Calls `parse`. If it throws a usage error, the error gets the location of the cell. */
export function withCellLocation<Value>(file: string, line: number, columnIndex: number, parse: () => Value): Value {
  try {
    return parse();
  } catch (error) {
    throw error instanceof UsageError ? error.at(cellLocation(file, line, columnIndex)) : error;
  }
}
