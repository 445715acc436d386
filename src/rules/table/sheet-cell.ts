import { doubleQuoted, printable } from '../../text/printable.ts';
import { quoted } from '../../text/wording.ts';
import { UsageError } from '../../util/errors.ts';
import { cellFor, valueIn } from './cell.ts';

/** Begins a cell that holds its value as a JSON string. */
const JSON_PREFIX = 'json:"';

const BOOLEAN = /^(true|false|wahr|falsch|vrai|faux|verdadero|verdadeiro|vero|falso|waar|onwaar)$/i;
/** A month or a weekday, in English and in the larger European languages, and then a digit, as in `mar-1`. */
const DATE =
  /^(jan|ene|gen|fe[bv]|ma[ryig]|mrt|mei|a[pbv]r|ju[nli]|giu|lug|aug|ago|se[pt]|o[ckut]t|nov|de[cz]|dic|mon|tue|wed|thu|fri|sat|sun).*\d/is;
const CURRENCY_AMOUNT = /^([A-Z]{1,3}\$?|kr\.?|Rs\.?) ?-?\d[\d.,]*$/;

/** Whether a spreadsheet that guesses the type of each cell takes this one for text. */
export function staysText(cell: string): boolean {
  return /^[#./]?\p{L}/u.test(cell) && ![BOOLEAN, DATE, CURRENCY_AMOUNT].some((pattern) => pattern.test(cell));
}

/** Like `cellFor`, but a spreadsheet with its default settings also saves the cell unchanged. */
export function sheetCellFor(value: string): string {
  // Of all the control characters, a spreadsheet keeps only a line break between two lines.
  const isPrintable = value.split('\n').every((line) => printable(line) === line) && !/^\n|\n$/.test(value);
  if (!isPrintable) return `json:${doubleQuoted(value)}`;
  return staysText(value) && !value.startsWith(JSON_PREFIX) ? cellFor(value) : `'${value}`;
}

/** The value of a filled cell in a `was` column or in its partner, where `null` is an absent key. */
export function valueInSheetCell(cell: string): string | null {
  if (!cell.startsWith(JSON_PREFIX)) return valueIn(cell);
  try {
    return JSON.parse(cell.slice('json:'.length));
  } catch {
    throw new UsageError(
      `${quoted(cell)} has no valid JSON string after "json:"`,
      "Correct the string, or begin the cell with ' to use its text as it is.",
    );
  }
}
