import { doubleQuoted, escapeForTerminal } from '../../text/printable.ts';
import { quoted } from '../../text/wording.ts';
import { UsageError } from '../../util/errors.ts';
import { formatTableCell, parseTableCell } from './cell.ts';

/** A cell that begins like this holds its value as a JSON string. */
const JSON_PREFIX = 'json:"';

const BOOLEAN_PATTERN = /^(true|false|wahr|falsch|vrai|faux|verdadero|verdadeiro|vero|falso|waar|onwaar)$/i;
/** A month or a weekday, in English or a common European language, followed by a digit, as in `mar-1`. */
const DATE_PATTERN =
  /^(jan|ene|gen|fe[bv]|ma[ryig]|mrt|mei|a[pbv]r|ju[nli]|giu|lug|aug|ago|se[pt]|o[ckut]t|nov|de[cz]|dic|mon|tue|wed|thu|fri|sat|sun).*\d/is;
const CURRENCY_PATTERN = /^([A-Z]{1,3}\$?|kr\.?|Rs\.?) ?-?\d[\d.,]*$/;

/** Whether a spreadsheet reads this cell as text, and not as a number, a date, a boolean or an amount of money. */
export function spreadsheetReadsAsText(cell: string): boolean {
  return (
    /^[#./]?\p{L}/u.test(cell) &&
    ![BOOLEAN_PATTERN, DATE_PATTERN, CURRENCY_PATTERN].some((pattern) => pattern.test(cell))
  );
}

/** Writes a value as a cell of `-o sheet`. A spreadsheet with default settings opens and saves this cell unchanged. */
export function formatSheetCell(value: string): string {
  // A spreadsheet loses all control characters, except for a line break between two lines.
  const isPrintable = value.split('\n').every((line) => escapeForTerminal(line) === line) && !/^\n|\n$/.test(value);
  if (!isPrintable) return `json:${doubleQuoted(value)}`;
  return spreadsheetReadsAsText(value) && !value.startsWith(JSON_PREFIX) ? formatTableCell(value) : `'${value}`;
}

/** The value that a filled cell of an exported sheet means. It may use the `json:` form. `null` is an absent key. */
export function parseSheetCell(cell: string): string | null {
  if (!cell.startsWith(JSON_PREFIX)) return parseTableCell(cell);
  try {
    return JSON.parse(cell.slice('json:'.length));
  } catch {
    throw new UsageError(
      `${quoted(cell)} has no valid JSON string after "json:"`,
      "Correct the string, or begin the cell with an apostrophe (') to use its text as it is.",
    );
  }
}
