import type { CsvRow } from '../../formats/csv.ts';
import { type Diagnostic, warning } from '../../model/diagnostics/diagnostic.ts';
import { cellLocation, isEditColumn, oldValueColumnFor, type TableColumn } from './columns.ts';
import { looksLikeNotesHeading } from './header.ts';

/** A table as text, with its header parsed. */
interface TableCells {
  file: string;
  header: CsvRow;
  columns: TableColumn[];
  dataRows: CsvRow[];
}

/** A spreadsheet saves a long number in this form, such as `1.23E+11`, and its last digits are lost. */
const SCIENTIFIC_NOTATION = /^-?\d([.,]\d+)?E\+\d+$/i;

/** Warns of cells that are valid, but that probably do not do what the author of the table wanted. */
export function tableCellWarnings(table: TableCells): Diagnostic[] {
  return [...notesHeadingWarnings(table), ...roundedNumberWarnings(table), ...emptiedCellWarnings(table)];
}

function notesHeadingWarnings({ file, header, columns }: TableCells): Diagnostic[] {
  return columns
    .filter(({ is, index }) => is === 'set' && looksLikeNotesHeading(header.cells[index] as string))
    .map(({ key, index }) =>
      warning('heading-like-notes', { key }, { locations: [cellLocation(file, header.line, index)] }),
    );
}

function roundedNumberWarnings({ file, columns, dataRows }: TableCells): Diagnostic[] {
  const warnings: Diagnostic[] = [];
  for (const { cells, line } of dataRows) {
    cells.forEach((cell, index) => {
      if (columns[index]?.is === 'ignored' || !SCIENTIFIC_NOTATION.test(cell)) return;
      warnings.push(warning('rounded-number', { file, cell }, { locations: [cellLocation(file, line, index)] }));
    });
  }
  return warnings;
}

function emptiedCellWarnings({ file, columns, dataRows }: TableCells): Diagnostic[] {
  return columns.filter(isEditColumn).flatMap((editColumn) => {
    const oldValueColumn = oldValueColumnFor(editColumn, columns);
    if (!oldValueColumn) return [];
    const { key, index } = editColumn;
    const hadValue = (cells: string[]) => !/^(<none>)?$/i.test(cells[oldValueColumn.index] ?? '');
    return dataRows
      .filter(({ cells }) => !cells[index] && hadValue(cells))
      .map(({ line }) => warning('emptied-cell', { file, key }, { locations: [cellLocation(file, line, index)] }));
  });
}
