import type { CsvRow, ParsedCsv } from '../../formats/csv.ts';
import { listFirstFew, quoted } from '../../text/wording.ts';
import { UsageError } from '../../util/errors.ts';
import { MATCH_HEADING_PATTERN } from './cell.ts';
import { CONDITION_HEADINGS } from './columns.ts';
import { VALID_HEADINGS_HINT } from './header.ts';

/** Finds the header row of a table. It chooses the delimiter that gives the header the most filled cells. */
export function findHeaderAndDelimiter(attempts: ParsedCsv[], file: string): ParsedCsv & { header: CsvRow } {
  const { header, attempt } = attempts
    .map((attempt) => {
      const header = findHeader(attempt.rows);
      return { attempt, header, width: header ? countFilledCells(header) : 0 };
    })
    .reduce((widest, next) => (next.width > widest.width ? next : widest));
  if (!header) throw missingHeaderError(attempts, file);

  const secondHeader = findSecondHeader(header, attempt.rows);
  if (secondHeader) {
    throw new UsageError(
      `this row looks like a header, and so does line ${header.line}`,
      "Delete the row that is not the header. If this row holds values, begin each of them with an apostrophe (').",
    ).at({ file, line: secondHeader.line });
  }
  return { ...attempt, header };
}

export function countFilledCells({ cells }: CsvRow): number {
  return cells.filter(Boolean).length;
}

/** The header is the first row with the heading of a condition. A row of one cell counts only if no wider row has one. */
function findHeader(rows: CsvRow[]): CsvRow | undefined {
  const possibleHeaders = rows.filter(({ cells }) => cells.some(isConditionHeading));
  const header = possibleHeaders.find((row) => countFilledCells(row) > 1) ?? possibleHeaders[0];
  if (!header || isCertainlyHeader(header)) return header;
  // If a row above is just as wide, it may be the real header with a misspelling. Then "name" here is only a value.
  const minWidth = Math.max(2, countFilledCells(header));
  return rows.some((row) => row.line < header.line && countFilledCells(row) >= minWidth) ? undefined : header;
}

/** Finds a later row that could be the header too. If there is one, `header` may be a title such as "Name,Reorg". */
function findSecondHeader(header: CsvRow, rows: CsvRow[]): CsvRow | undefined {
  const isFirstCertain = isCertainlyHeader(header);
  const suggestsHeader = (cell: string, index: number) => {
    const heading = header.cells[index] ?? '';
    if (/^[#.]/.test(heading)) return false;
    if (MATCH_HEADING_PATTERN.test(cell)) return true;
    // In a `kind` column, "Namespace" is an ordinary value.
    return !isFirstCertain && isConditionHeading(cell) && heading.toLowerCase() !== 'kind';
  };
  const couldBeHeading = (cell: string) => /^($|[#.]|((match|set|label)\s+)?[\w./-]+$)/i.test(cell);
  return rows.find(
    ({ line, cells }) => line > header.line && cells.some(suggestsHeader) && cells.every(couldBeHeading),
  );
}

function missingHeaderError(attempts: ParsedCsv[], file: string): UsageError {
  const csvError = attempts.every(({ error }) => error) && attempts[0]?.error;
  if (csvError) return csvError;
  const [widestRow] = attempts.flatMap(({ rows }) => rows).sort((a, b) => countFilledCells(b) - countFilledCells(a));
  if (!widestRow) return new UsageError(`${file} is empty`, 'Was the right sheet saved?');
  const cells = listFirstFew(widestRow.cells.filter(Boolean).map(quoted), 5);
  return new UsageError(
    `the table has no header: the row ${cells} has no heading that selects objects, such as name or "match KEY"`,
    VALID_HEADINGS_HINT,
    'Separate the columns with commas, semicolons or tabs. A title above the header must be in one cell.',
  ).at({ file, line: widestRow.line });
}

function isConditionHeading(cell: string): boolean {
  return MATCH_HEADING_PATTERN.test(cell) || CONDITION_HEADINGS.some((heading) => heading === cell.toLowerCase());
}

function isCertainlyHeader({ cells }: CsvRow): boolean {
  return cells.some((cell) => MATCH_HEADING_PATTERN.test(cell)) || cells.filter(isConditionHeading).length > 1;
}
