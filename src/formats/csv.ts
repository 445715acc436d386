import { parse } from 'csv-parse/sync';
import { errorMessage, UsageError } from '../util/errors.ts';

export const MAX_CSV_MEBIBYTES = 32;
export const DELIMITERS = ['\t', ',', ';'];

/** A row that holds anything, with the line of the file on which it begins. */
export interface CsvRow {
  cells: string[];
  line: number;
}

/** A sheet as one delimiter divides it, up to the first error. */
export interface ParsedCsv {
  rows: CsvRow[];
  error?: string;
}

/** Reads up to `most` rows, with their cells trimmed. */
export function readRows(text: string, delimiter: string, most = Number.POSITIVE_INFINITY): ParsedCsv {
  return parsed(text, { delimiter, most, rtrim: true }, (cell) => cell.trim());
}

/** As `readRows`, but a cell that begins with `'` keeps the spaces at its end, whether or not it is in quotes. */
export function readRowsWithLiterals(text: string, delimiter: string, most: number): ParsedCsv {
  const tidy = (cell: string) => (cell.trimStart().startsWith("'") ? cell.trimStart() : cell.trim());
  const reading = parsed(text, { delimiter, most, rtrim: true }, tidy);
  const hasLiterals = reading.rows.some(({ cells }) => cells.some((cell) => cell.startsWith("'")));
  if (!hasLiterals || !new RegExp(`[^\\S\r\n${delimiter}]([\r\n${delimiter}]|$)`).test(text)) return reading;

  // The parser trims all unquoted cells or none, and without trimming it misreads a space after a closing quote.
  const untrimmed = parsed(text, { delimiter, most, rtrim: false }, tidy);
  const byLine = new Map(untrimmed.rows.map(({ line, cells }) => [line, cells]));
  for (const { line, cells } of reading.rows) {
    byLine.get(line)?.forEach((cell, column) => {
      if (cell.startsWith("'")) cells[column] = cell;
    });
  }
  return reading;
}

export function invalidCsv(file: string, error: string): UsageError {
  return new UsageError(
    `${file} is not valid CSV: ${error}`,
    'Put a value that holds a quote in quotes, and double its own.',
  );
}

export function isSpreadsheetError(cell: string): boolean {
  return /^#(N\/A|REF!|VALUE!|NAME\?|DIV\/0!|NUM!|NULL!|ERROR!)$/.test(cell);
}

/** `A` for 0, and `AA` for 26. */
export function columnName(index: number): string {
  return (index < 26 ? '' : columnName(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + (index % 26));
}

function parsed(
  text: string,
  { delimiter, most, rtrim }: { delimiter: string; most: number; rtrim: boolean },
  tidy: (cell: string) => string,
): ParsedCsv {
  const rows: CsvRow[] = [];
  let line = 1;
  const take = (record: string[]) => {
    const cells = record.map(tidy);
    if (cells.some(Boolean)) rows.push({ cells, line });
    line += record.reduce((lines, cell) => lines + (cell.match(/\r\n?|\n/g)?.length ?? 0), 1);
    // The parser's own limit would count the empty rows.
    if (rows.length >= most) throw new RangeError();
    return null;
  };
  try {
    parse(text, {
      delimiter,
      record_delimiter: ['\r\n', '\n', '\r'],
      bom: true,
      ltrim: true,
      rtrim,
      relax_quotes: true,
      relax_column_count: true,
      on_record: take,
    });
  } catch (cause) {
    if (rows.length < most) return { rows, error: errorMessage(cause) };
  }
  return { rows };
}
