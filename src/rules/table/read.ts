import { type CsvRow, MAX_CSV_MEBIBYTES, readCsv } from '../../formats/csv.ts';
import { readText } from '../../io/read-text.ts';
import type { Diagnostic } from '../../model/diagnostics/diagnostic.ts';
import { formatKeyAndPath } from '../../model/member-path.ts';
import { UsageError } from '../../util/errors.ts';
import type { Clause } from '../rule.ts';
import { cellLocation, isEditColumn, isExportedSheet, type TableColumn } from './columns.ts';
import { countFilledCells, findHeaderAndDelimiter } from './find-header.ts';
import { parseTableHeader } from './header.ts';
import { type AnnotationMapKind, parseMapKind } from './origin.ts';
import { type TableRow, TableRowParser } from './row.ts';
import { tableCellWarnings } from './warnings.ts';

const MAX_ROWS = 200_000;
/** The header must be among this many filled rows at the top of the file. */
const HEADER_SEARCH_ROWS = 30;

/** A `--table` file that has been parsed and validated. */
export interface TableFile {
  file: string;
  columns: TableColumn[];
  rows: TableRow[];
  /** The kind of annotation map that the `in map` column names, if the table has that column. */
  mapKind?: AnnotationMapKind;
  /** For each edit column, a `set` or `set-label` clause with an empty value. Each row supplies the real value. */
  editClauses: Clause[];
  warnings: Diagnostic[];
}

export async function readTable(file: string): Promise<TableFile> {
  return parseTable(await readText(file, MAX_CSV_MEBIBYTES), file);
}

export function parseTable(text: string, file: string): TableFile {
  const {
    header,
    columns,
    rows: csvRows,
  } = readCsv(text, file, {
    // The first delimiter wins a tie. That is the comma, so that an unquoted comma in a table of one column is an error.
    delimiters: [',', '\t', ';'],
    chooseDelimiter: (attempts) => {
      const choice = findHeaderAndDelimiter(attempts, file);
      const columns = parseTableHeader(choice.header, file);
      refuseCsvOutputAsTable(choice.header, file);
      return { ...choice, columns };
    },
    sampleRows: HEADER_SEARCH_ROWS,
    maxRows: HEADER_SEARCH_ROWS + MAX_ROWS + 1,
    keepsLiteralSpaces: true,
  });
  if (isExportedSheet(columns)) refuseRowsAboveHeader(csvRows, header, file);
  const dataRows = csvRows.filter(({ line }) => line > header.line);
  if (dataRows.length > MAX_ROWS) {
    throw new UsageError(`${file} has more than the limit of ${MAX_ROWS} rows`, 'Split it into smaller files.');
  }
  const rows = parseDistinctRows(dataRows, columns, file);
  if (rows.length === 0) throw new UsageError(`${file} has no row under its header`, 'Was the right sheet saved?');

  const location = { file, line: header.line };
  const edits = columns.filter(isEditColumn).map(
    ({ is, key, member }): Clause => ({
      key: is === 'label' ? 'set-label' : 'set',
      value: `${formatKeyAndPath(key, member ?? [])}=`,
      location,
    }),
  );
  const warnings = tableCellWarnings({ file, header, columns, dataRows });
  return { file, columns, rows, mapKind: mapKindOfAllRows(rows, file), editClauses: edits, warnings };
}

/** The `-o csv` output of an edit has valid headings, but as a table it would set annotations called `from` and `to`. */
function refuseCsvOutputAsTable(header: CsvRow, file: string): void {
  if (!header.cells.join().includes('result,field,key,from,to')) return;
  throw new UsageError(
    `${file} is the report of an edit, not a table`,
    'To repeat an edit, use --save-plan and --apply-plan.',
  );
}

/** Rows above the header are ignored as titles. If a user sorts the header with the rows, edits would be lost there. */
function refuseRowsAboveHeader(rows: CsvRow[], header: CsvRow, file: string): void {
  const rowAbove = rows.find((row) => row.line < header.line && countFilledCells(row) > 3);
  if (!rowAbove) return;
  throw new UsageError(
    `this row is above the header, which is on line ${header.line}`,
    'Was the header sorted with the rows? Move it back to the top. A title above the header must be in one cell.',
  ).at({ file, line: rowAbove.line });
}

function mapKindOfAllRows(rows: TableRow[], file: string): AnnotationMapKind | undefined {
  const [firstRow] = rows;
  if (firstRow?.map === undefined) return undefined;
  const kind = parseMapKind(firstRow.map);
  const differentRow = rows.find(({ map = '' }) => parseMapKind(map) !== kind);
  if (!differentRow) return kind;
  throw new UsageError(
    `this row is for another kind of annotation map than line ${firstRow.line}`,
    'Keep rows for metadata, for pod templates and for nested maps in separate sheets.',
  ).at({ file, line: differentRow.line });
}

/** Drops a row that repeats an earlier row. It is an error if two rows have the same conditions but different edits. */
function parseDistinctRows(dataRows: CsvRow[], columns: TableColumn[], file: string): TableRow[] {
  const parser = new TableRowParser(columns, file);
  const editColumns = columns.filter(isEditColumn);
  const rowsByConditions = new Map<string, TableRow>();
  for (const csvRow of dataRows) {
    const row = parser.parse(csvRow);
    if (!row) continue;
    const id = conditionsId(row);
    const earlierRow = rowsByConditions.get(id);
    if (!earlierRow) {
      rowsByConditions.set(id, row);
      continue;
    }
    const differingColumn = editColumns.find(
      (_, index) =>
        row.newValues[index] !== earlierRow.newValues[index] || row.oldValues[index] !== earlierRow.oldValues[index],
    );
    if (differingColumn) {
      throw new UsageError(
        `line ${earlierRow.line} has the same conditions as this row, but a different edit`,
        'If both rows are for the same objects, keep one of them.',
        'If they were exported from different files or maps, export again with -o sheet, which tells them apart.',
      ).at(cellLocation(file, row.line, differingColumn.index));
    }
  }
  return [...rowsByConditions.values()];
}

/** A text that is equal for rows with the same conditions. */
function conditionsId({ context, types, namespace, name, selector, file, build, map, matchValues }: TableRow): string {
  const conditions = [context, types, namespace, name, selector?.id, file, build, map, ...matchValues];
  // JSON would write `undefined` (any value) as `null` (an absent key), so 0 stands for `undefined`.
  return JSON.stringify(conditions.map((condition) => (condition === undefined ? 0 : condition)));
}
