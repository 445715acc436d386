import { parse } from 'csv-parse/sync';
import { errorMessage, UsageError } from '../util/errors.ts';

export const MAX_CSV_MEBIBYTES = 32;

/** A row that has at least one filled cell. The cells are trimmed. */
export interface CsvRow {
  cells: string[];
  /** The line of the file on which the row begins. */
  line: number;
  /** The row as it was typed, with its quotes. Only `keepsRawText` sets it. */
  rawText?: string;
}

/** The result of parsing a file with one delimiter. */
export interface ParsedCsv {
  delimiter: string;
  /** The parsed rows. If there is an error, only the rows before it. */
  rows: CsvRow[];
  error?: UsageError;
}

export interface CsvOptions<Choice extends ParsedCsv> {
  /** The delimiters to try. If one has several characters, each of those characters ends a cell. */
  delimiters: string[];
  /** Gets the result for each delimiter, and returns the best one or throws. The default is the first result. */
  chooseDelimiter?: (attempts: ParsedCsv[]) => Choice;
  /** Tries the delimiters on only this many rows, so that a large file is parsed in full only once. */
  sampleRows?: number;
  /** Stops reading after this many rows. */
  maxRows?: number;
  /** If true, a cell that begins with an apostrophe keeps the spaces at its end, with or without CSV quotes. */
  keepsLiteralSpaces?: boolean;
  keepsRawText?: boolean;
}

/** Reads a CSV file that a person or a spreadsheet wrote, and whose delimiter is not known. Empty rows are left out. */
export function readCsv<Choice extends ParsedCsv>(text: string, file: string, options: CsvOptions<Choice>): Choice {
  const { delimiters, chooseDelimiter = ([first]) => first as Choice, sampleRows, maxRows, keepsRawText } = options;
  const parseWholeFile = (delimiter: string) =>
    (options.keepsLiteralSpaces ? parseWithLiteralSpaces : parseRows)(text, file, { delimiter, maxRows, keepsRawText });
  const parseSample = (delimiter: string) => parseRows(text, file, { delimiter, maxRows: sampleRows });

  const isSampled = sampleRows !== undefined;
  const choice = chooseDelimiter(delimiters.map(isSampled ? parseSample : parseWholeFile));
  const { rows, error } = isSampled ? parseWholeFile(choice.delimiter) : choice;
  if (error) throw error;
  return { ...choice, rows };
}

/** Whether the cell is what a spreadsheet saves for a formula that failed, such as `#N/A`. */
export function isSpreadsheetError(cell: string): boolean {
  return /^#(N\/A|REF!|VALUE!|NAME\?|DIV\/0!|NUM!|NULL!|ERROR!)$/.test(cell);
}

/** The letters that a spreadsheet shows above a column: `A` for 0, and `AA` for 26. */
export function columnLetters(index: number): string {
  return (index < 26 ? '' : columnLetters(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + (index % 26));
}

interface ParseOptions {
  delimiter: string;
  maxRows?: number;
  keepsRawText?: boolean;
  /** Whether the parser itself removes the spaces at the end of each unquoted cell. */
  rtrim?: boolean;
  trimCell?: (cell: string) => string;
}

/**
 * The parser trims the end of all unquoted cells or of none, and without trimming it misreads a space after a closing
 * quote. So the text is parsed both ways, and only the cells that begin with an apostrophe come from the untrimmed rows.
 */
function parseWithLiteralSpaces(text: string, file: string, options: ParseOptions): ParsedCsv {
  const { delimiter } = options;
  const isLiteral = (cell: string) => cell.startsWith("'");
  const trimCell = (cell: string) => (isLiteral(cell.trimStart()) ? cell.trimStart() : cell.trim());
  const trimmed = parseRows(text, file, { ...options, trimCell });
  const spaceAtEndOfCell = new RegExp(`[^\\S\r\n${delimiter}]([\r\n${delimiter}]|$)`);
  if (!trimmed.rows.some(({ cells }) => cells.some(isLiteral)) || !spaceAtEndOfCell.test(text)) return trimmed;

  const untrimmed = parseRows(text, file, { ...options, trimCell, rtrim: false });
  const untrimmedCellsByLine = new Map(untrimmed.rows.map(({ line, cells }) => [line, cells]));
  for (const { line, cells } of trimmed.rows) {
    untrimmedCellsByLine.get(line)?.forEach((cell, column) => {
      if (isLiteral(cell)) cells[column] = cell;
    });
  }
  return trimmed;
}

function parseRows(text: string, file: string, options: ParseOptions): ParsedCsv {
  const { delimiter, maxRows = Number.POSITIVE_INFINITY, keepsRawText = false, rtrim = true } = options;
  const { trimCell = (cell) => cell.trim() } = options;
  const rows: CsvRow[] = [];
  let line = 1;
  const addRow = (record: string[], rawText?: string) => {
    const cells = record.map(trimCell);
    if (cells.some(Boolean)) rows.push(keepsRawText ? { cells, line, rawText: rawText?.trim() } : { cells, line });
    line += record.reduce((lineCount, cell) => lineCount + (cell.match(/\r\n?|\n/g)?.length ?? 0), 1);
    // The parser has an option for a row limit, but it counts empty rows too. An exception stops the parser instead.
    if (rows.length >= maxRows) throw new RangeError();
    return null;
  };
  // With its `raw` option, the parser passes an object in place of the cells. Its types do not say so.
  const addRowWithRawText = (parsed: unknown) => {
    const { record, raw } = parsed as { record: string[]; raw: string };
    return addRow(record, raw);
  };
  try {
    parse(text, {
      delimiter: [...delimiter],
      record_delimiter: ['\r\n', '\n', '\r'],
      bom: true,
      ltrim: true,
      rtrim,
      raw: keepsRawText,
      relax_quotes: true,
      relax_column_count: true,
      on_record: keepsRawText ? addRowWithRawText : (record) => addRow(record),
    });
  } catch (cause) {
    if (rows.length < maxRows) return { delimiter, rows, error: invalidCsvError(file, cause) };
  }
  return { delimiter, rows };
}

function invalidCsvError(file: string, cause: unknown): UsageError {
  return new UsageError(
    `${file} is not valid CSV: ${errorMessage(cause)}`,
    'If a value contains a double quote, put the value in double quotes and write the inner quote twice.',
  );
}
