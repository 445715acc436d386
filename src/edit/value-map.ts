import { type CsvRow, DELIMITERS, invalidCsv, isSpreadsheetError, readRows } from '../formats/csv.ts';
import { countWithNoun, listFirstFew, quoted } from '../text/wording.ts';
import { type Notice, UsageError } from '../util/errors.ts';

/** The table of a `--map`: for each old value, the new one and its line in the file. */
export type ValueMap = Map<string, { value: string; line: number }>;

export function parseValueMap(text: string, file: string): { map: ValueMap; warnings: Notice[] } {
  const map: ValueMap = new Map();
  const skipped: string[] = [];
  for (const { cells, line } of readPairs(text, file)) {
    const [old = '', value = '', ...others] = cells;
    const extra = others.find(Boolean);
    if (extra !== undefined) {
      throw new UsageError(
        `${file}, line ${line}: a third column holds ${quoted(extra)}`,
        'Keep only two columns, old and new. Quote a value that holds the separator.',
      );
    }
    if (old === '' || value === '') {
      skipped.push(`line ${line} (${quoted(old || value)})`);
      continue;
    }
    if (isSpreadsheetError(value)) {
      throw new UsageError(
        `${file}, line ${line}: the new value is the spreadsheet error ${value}`,
        'Mend the formula, or empty the cell.',
      );
    }
    const earlier = map.get(old);
    if (earlier && earlier.value !== value) {
      throw new UsageError(
        `${file}, line ${line}: ${quoted(old)} becomes ${quoted(value)}, but ${quoted(earlier.value)} on line ${earlier.line}`,
        'Keep one of the two rows.',
      );
    }
    map.set(old, earlier ?? { value, line });
  }

  if (map.size === 0) {
    throw new UsageError(
      `${file} has no row with an old and a new value`,
      'Separate the two with a comma, a semicolon or a tab.',
    );
  }
  const [[firstOld, first] = ['', undefined]] = map;
  const looksReversed = /^new($|[ _])/i.test(firstOld) && /^old($|[ _])/i.test(first?.value ?? '');
  const messages = [
    skipped.length > 0 &&
      `skipped ${countWithNoun(skipped.length, 'row')} with no old or no new value: ${listFirstFew(skipped, 10)}`,
    looksReversed && 'its header has the new values first, but the first column is always taken for the old',
  ];
  return { map, warnings: messages.flatMap((message) => (message ? { message: `${file}: ${message}` } : [])) };
}

/**
 * A spreadsheet quotes only its own separator, so the other two may stand bare in values, and a title row misleads
 * the usual guess from column counts. The separator is the one that gives the most rows both an old and a new value.
 */
function readPairs(text: string, file: string): CsvRow[] {
  const readings = DELIMITERS.filter((delimiter) => text.includes(delimiter))
    .map((delimiter) => readWith(delimiter, text))
    .sort((a, b) => compareReadings(a, b));
  const [best, second] = readings;
  if (!best) return [];
  const error = best.error ?? (best.pairs === 0 ? readings.find((reading) => reading.error)?.error : undefined);
  if (error) throw invalidCsv(file, error);
  // A tab is never part of a value, so it wins a tie.
  const isTied = second && !second.error && compareReadings(best, second) === 0;
  if (isTied && best.pairs > 0 && best.delimiter !== '\t') {
    throw new UsageError(
      `${file}: either ${quoted(best.delimiter)} or ${quoted(second.delimiter)} could separate its columns`,
      'Put the values in double quotes, or add a header row.',
    );
  }
  return best.rows;
}

type Reading = ReturnType<typeof readWith>;

/** Among equals, a title's own comma splits an earlier row than the separator does. */
function compareReadings(a: Reading, b: Reading): number {
  return b.pairs - a.pairs || a.strayQuotes - b.strayQuotes || b.lastPairLine - a.lastPairLine;
}

function readWith(delimiter: string, text: string) {
  const { rows, error } = readRows(text, delimiter);
  // A table need not begin in the sheet's first column.
  const margin = rows.reduce((least, { cells }) => Math.min(least, cells.findIndex(Boolean)), Number.POSITIVE_INFINITY);
  for (const { cells } of rows) cells.splice(0, margin);
  const pairs = rows.filter(({ cells }) => cells[0] && cells[1]);
  return {
    delimiter,
    rows,
    error,
    pairs: pairs.length,
    lastPairLine: pairs.at(-1)?.line ?? 0,
    strayQuotes: pairs.filter(({ cells }) => cells.join().includes('"')).length,
  };
}
