import { type CsvRow, isSpreadsheetError, type ParsedCsv, readCsv } from '../formats/csv.ts';
import { type Diagnostic, warning } from '../model/diagnostics/diagnostic.ts';
import { quoted } from '../text/wording.ts';
import { UsageError } from '../util/errors.ts';

/** The rows of a `--map` file: for each old value, the new value and the line of its row. */
export type ValueMap = Map<string, { value: string; line: number }>;

export function parseValueMap(text: string, file: string): { map: ValueMap; warnings: Diagnostic[] } {
  const map: ValueMap = new Map();
  const warnings: Diagnostic[] = [];
  for (const { cells, line } of readMapRows(text, file)) {
    const location = { file, line };
    const [oldValue = '', newValue = '', ...otherCells] = cells;
    const extraCell = otherCells.find(Boolean);
    if (extraCell !== undefined) {
      throw new UsageError(
        `a third column holds ${quoted(extraCell)}, but a map has only two columns`,
        'Keep only the old value and the new value. If a value contains the separator, put it in double quotes.',
      ).at(location);
    }
    if (oldValue === '' || newValue === '') {
      warnings.push(warning('incomplete-map-row', { file, cell: oldValue || newValue }, { locations: [location] }));
      continue;
    }
    if (isSpreadsheetError(newValue)) {
      throw new UsageError(
        `the new value is the spreadsheet error ${newValue}`,
        'Fix the formula, or empty the cell.',
      ).at(location);
    }
    const earlierRow = map.get(oldValue);
    if (earlierRow && earlierRow.value !== newValue) {
      throw new UsageError(
        `this row changes ${quoted(oldValue)} to ${quoted(newValue)}, but line ${earlierRow.line} changes it to ${quoted(earlierRow.value)}`,
        'Keep one of the two rows.',
      ).at(location);
    }
    map.set(oldValue, earlierRow ?? { value: newValue, line });
  }

  if (map.size === 0) {
    throw new UsageError(
      `${file} has no row with an old and a new value`,
      'Separate the two values with a comma, a semicolon or a tab.',
    );
  }
  return { map, warnings: [...warnings, ...reversedColumnWarnings(map, file)] };
}

function reversedColumnWarnings([firstRow]: ValueMap, file: string): Diagnostic[] {
  if (!firstRow) return [];
  const [firstHeading, { value: secondHeading, line }] = firstRow;
  if (!/^new($|[ _])/i.test(firstHeading) || !/^old($|[ _])/i.test(secondHeading)) return [];
  return [warning('reversed-map-columns', { firstHeading, secondHeading }, { locations: [{ file, line }] })];
}

function readMapRows(text: string, file: string): CsvRow[] {
  const delimiters = ['\t', ',', ';'].filter((delimiter) => text.includes(delimiter));
  if (delimiters.length === 0) return [];
  return readCsv(text, file, { delimiters, chooseDelimiter: (attempts) => attemptWithMostPairs(attempts, file) }).rows;
}

/** How well one delimiter splits a file. A pair is a row that has both an old and a new value. */
interface DelimiterScore extends ParsedCsv {
  pairCount: number;
  /** A quote that is left in a value suggests that the delimiter is wrong. */
  pairsWithQuotes: number;
  lastPairLine: number;
}

/**
 * Chooses the delimiter that gives the most rows both an old and a new value. The usual guess, from the number of columns,
 * does not work here: a file may have a title row, and a spreadsheet does not quote the delimiters that it does not use.
 */
function attemptWithMostPairs(attempts: ParsedCsv[], file: string): ParsedCsv {
  const ranked = attempts.map(scoreDelimiter).sort(compareDelimiterScores);
  const [best, second] = ranked as [DelimiterScore, ...DelimiterScore[]];
  const error = best.error ?? (best.pairCount === 0 ? ranked.find((attempt) => attempt.error)?.error : undefined);
  if (error) throw error;
  const isTied = second && !second.error && compareDelimiterScores(best, second) === 0;
  // A tab is never part of a value, so a tab wins a tie.
  if (isTied && best.pairCount > 0 && best.delimiter !== '\t') {
    throw new UsageError(
      `${file} is ambiguous: either ${quoted(best.delimiter)} or ${quoted(second.delimiter)} could separate its columns`,
      'Put the values in double quotes, or add a header row.',
    );
  }
  return best;
}

/** A comma in a title can make a pair too. The title is at the top, so the delimiter with the later pair wins a tie. */
function compareDelimiterScores(a: DelimiterScore, b: DelimiterScore): number {
  return b.pairCount - a.pairCount || a.pairsWithQuotes - b.pairsWithQuotes || b.lastPairLine - a.lastPairLine;
}

function scoreDelimiter(attempt: ParsedCsv): DelimiterScore {
  removeEmptyLeftColumns(attempt.rows);
  const pairs = attempt.rows.filter(({ cells }) => cells[0] && cells[1]);
  return {
    ...attempt,
    pairCount: pairs.length,
    pairsWithQuotes: pairs.filter(({ cells }) => cells.join().includes('"')).length,
    lastPairLine: pairs.at(-1)?.line ?? 0,
  };
}

/** The values do not have to begin in the first column of the spreadsheet. */
function removeEmptyLeftColumns(rows: CsvRow[]): void {
  let emptyColumnCount = Number.POSITIVE_INFINITY;
  for (const { cells } of rows) emptyColumnCount = Math.min(emptyColumnCount, cells.findIndex(Boolean));
  for (const { cells } of rows) cells.splice(0, emptyColumnCount);
}
