import { isSpreadsheetError } from '../../formats/csv.ts';

export const ANY = '*';
const NONE = '<none>';

/** A header's cell for a condition on an annotation. */
export const MATCH_HEADING = /^match\s+[\w./*-]+$/i;

/** The value that a filled cell stands for, where `null` is an absent key. */
export function valueIn(cell: string): string | null {
  if (cell.startsWith("'")) return cell.slice(1);
  return cell.toLowerCase() === NONE ? null : cell;
}

/** The cell, before any CSV quoting, that a table reads as exactly this value and that no spreadsheet runs. */
export function cellFor(value: string | null): string {
  if (value === null) return NONE;
  const isPlain =
    /^[^=+\-@]/.test(value) &&
    value === value.trim() &&
    value !== ANY &&
    valueIn(value) === value &&
    !isSpreadsheetError(value) &&
    !MATCH_HEADING.test(value);
  return isPlain ? value : `'${value}`;
}
