import {
  type CsvRow,
  columnName,
  DELIMITERS,
  invalidCsv,
  MAX_CSV_MEBIBYTES,
  readRows,
  readRowsWithLiterals,
} from '../../formats/csv.ts';
import { readText } from '../../io/read-text.ts';
import { countWithNoun, listFirstFew, quoted } from '../../text/wording.ts';
import { type Notice, UsageError } from '../../util/errors.ts';
import { type Clause, placed } from '../rule.ts';
import {
  type Column,
  findHeader,
  findRival,
  HEADINGS,
  isEdit,
  isSheet,
  parseHeader,
  readsAsProse,
  wasColumnOf,
  widthOf,
} from './header.ts';
import { type MapKind, mapKindOf } from './origin.ts';
import { rowParser, type TableRow } from './row.ts';

const MAX_ROWS = 200_000;
/** How many filled rows are searched for the header. */
const TOP_ROWS = 30;

/** A checked sheet. */
export interface TableFile {
  file: string;
  columns: Column[];
  rows: TableRow[];
  /** What its `in map` column says, if it has one. */
  mapKind?: MapKind;
  /** An edit for each edit column, of which a row gives the value. */
  edits: Clause[];
  warnings: Notice[];
}

export async function readTable(file: string): Promise<TableFile> {
  return parseTable(await readText(file, MAX_CSV_MEBIBYTES), file);
}

export function parseTable(text: string, file: string): TableFile {
  const { delimiter, header } = layoutOf(text, file);
  const columns = parseHeader(header, file);
  if (header.cells.join().includes('result,field,key,from,to')) {
    throw new UsageError(
      `${file} is the report of an edit, not a table`,
      'To repeat an edit, use --save-plan and --apply-plan.',
    );
  }
  const { rows: all, error } = readRowsWithLiterals(text, delimiter, TOP_ROWS + MAX_ROWS + 1);
  if (error) throw invalidCsv(file, error);
  const above = isSheet(columns) && all.find((row) => row.line < header.line && widthOf(row) > 3);
  if (above) {
    throw new UsageError(
      placed({ file, line: above.line }, `this row is above the header, which is on line ${header.line}`),
      'Was the header sorted with the rows? Move it back to the top. Keep a title to one cell.',
    );
  }
  const body = all.filter(({ line }) => line > header.line);
  if (body.length > MAX_ROWS) {
    throw new UsageError(`${file} has more than the limit of ${MAX_ROWS} rows`, 'Split it into parts.');
  }
  const rows = distinctRows(body, columns, file);
  if (rows.length === 0) throw new UsageError(`${file} has no row under its header`, 'Was the right sheet saved?');

  const location = { file, line: header.line };
  const edits = columns
    .filter(isEdit)
    .map(({ is, key }): Clause => ({ key: is === 'label' ? 'set-label' : 'set', value: `${key}=`, location }));
  const warnings = [
    ...doubtfulHeadings(header, columns, file),
    ...roundedNumbers(body, columns, file),
    ...emptiedCells(body, columns, file),
  ];
  return { file, columns, rows, mapKind: commonMapKind(rows, file), edits, warnings };
}

function commonMapKind(rows: TableRow[], file: string): MapKind | undefined {
  const [first] = rows;
  if (first?.map === undefined) return undefined;
  const kind = mapKindOf(first.map);
  const other = rows.find(({ map = '' }) => mapKindOf(map) !== kind);
  if (!other) return kind;
  throw new UsageError(
    placed({ file, line: other.line }, `this row is for another kind of annotation map than line ${first.line}`),
    'Keep rows for metadata, for pod templates and for nested maps in separate sheets.',
  );
}

function emptiedCells(body: CsvRow[], columns: Column[], file: string): Notice[] {
  const emptied = columns.filter(isEdit).flatMap((edit) => {
    const was = wasColumnOf(edit, columns);
    if (!was) return [];
    return body
      .filter(({ cells }) => !cells[edit.index] && !/^(<none>)?$/i.test(cells[was.index] ?? ''))
      .map(({ line }) => `${edit.key} (line ${line})`);
  });
  if (emptied.length === 0) return [];
  const message = `${file}: an empty cell changes nothing, and ${countWithNoun(emptied.length, 'cell was', 'cells were')} emptied: ${listFirstFew(emptied, 5)}`;
  return [{ message, hints: ["To remove a key, type <none>. For an empty value, type '."] }];
}

/** The separator is the one that gives the widest header. */
function layoutOf(text: string, file: string): { delimiter: string; header: CsvRow } {
  // A comma wins a tie, so that a lone column's unquoted comma is noticed.
  const readings = [...new Set([',', ...DELIMITERS])].map((delimiter) => {
    const reading = readRows(text, delimiter, TOP_ROWS);
    const header = findHeader(reading.rows);
    return { ...reading, delimiter, header, width: header ? widthOf(header) : 0 };
  });
  const { delimiter, header, rows } = readings.reduce((best, one) => (one.width > best.width ? one : best));
  if (!header) {
    const [widest] = readings.flatMap((reading) => reading.rows).sort((a, b) => widthOf(b) - widthOf(a));
    const error = readings.every((reading) => reading.error) && readings[0]?.error;
    if (error) throw invalidCsv(file, error);
    if (!widest) throw new UsageError(`${file} is empty`, 'Was the right sheet saved?');
    const cells = listFirstFew(widest.cells.filter(Boolean).map(quoted), 5);
    throw new UsageError(
      placed({ file, line: widest.line }, `${cells} is no header, as it names no condition`),
      HEADINGS,
      'Separate the columns with commas, semicolons or tabs. Keep a title to one cell.',
    );
  }
  const rival = findRival(header, rows);
  if (rival) {
    throw new UsageError(
      placed({ file, line: rival.line }, `this row looks like a header, and so does line ${header.line}`),
      "Delete the one that is not. If this row holds values, begin each with '.",
    );
  }
  return { delimiter, header };
}

function distinctRows(body: CsvRow[], columns: Column[], file: string): TableRow[] {
  const parseRow = rowParser(columns, file);
  const byConditions = new Map<string, TableRow>();
  for (const written of body) {
    const row = parseRow(written);
    if (!row) continue;
    const { context, types, namespace, name, selector, matches, line } = row;
    const id = JSON.stringify(
      [context, types, namespace, name, selector?.id, row.file, row.map, ...matches].map((one) =>
        one === undefined ? 0 : one,
      ),
    );
    const earlier = byConditions.get(id);
    if (!earlier) byConditions.set(id, row);
    const differing =
      earlier &&
      columns
        .filter(isEdit)
        .find((_, at) => row.values[at] !== earlier.values[at] || row.oldValues[at] !== earlier.oldValues[at]);
    if (differing) {
      throw new UsageError(
        `${file}, line ${line}, column ${columnName(differing.index)}: line ${earlier.line} has the same conditions and another edit`,
        'If both rows are for the same objects, keep one of them.',
        'If they were exported from different files or maps, export again with -o sheet, which tells them apart.',
      );
    }
  }
  return [...byConditions.values()];
}

function doubtfulHeadings({ cells, line }: CsvRow, columns: Column[], file: string): Notice[] {
  return columns
    .filter(({ is, index }) => is === 'set' && readsAsProse(cells[index] as string))
    .map(({ key, index }) => ({
      message: placed({ file, line }, `column ${columnName(index)} sets the annotation ${key}, with that letter case`),
      hints: [`If it holds notes, head it "# ${key}". If that is meant, head it "set ${key}".`],
    }));
}

function roundedNumbers(body: CsvRow[], columns: Column[], file: string): Notice[] {
  const found: string[] = [];
  for (const { cells, line } of body) {
    cells.forEach((cell, index) => {
      if (columns[index]?.is !== 'ignored' && /^-?\d([.,]\d+)?E\+\d+$/i.test(cell))
        found.push(`${cell} (line ${line})`);
    });
  }
  if (found.length === 0) return [];
  const message = `${file}: a spreadsheet may have rounded ${countWithNoun(found.length, 'number')}, taken here as text: ${listFirstFew(found, 5)}`;
  return [{ message, hints: ['Format the column as text, and enter its values again.'] }];
}
