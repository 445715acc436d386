import { isSpreadsheetError } from '../../formats/csv.ts';

/** In a condition column, this cell matches any value. */
export const ANY_VALUE_CELL = '*';
/** This cell means that the key is absent. */
export const ABSENT_KEY_CELL = '<none>';

/** The heading `match KEY`, which makes a column a condition on an annotation. */
export const MATCH_HEADING_PATTERN = /^match\s+[\w./*-]+(:[.[]\S*)?$/i;

/** The value that a filled cell means. `null` is an absent key. After a leading apostrophe, the text is literal. */
export function parseTableCell(cell: string): string | null {
  if (cell.startsWith("'")) return cell.slice(1);
  return cell.toLowerCase() === ABSENT_KEY_CELL ? null : cell;
}

/**
 * Writes a value as a cell, without CSV quoting. `--table` reads the cell as exactly this value, and a spreadsheet does
 * not run it as a formula.
 */
export function formatTableCell(value: string | null): string {
  if (value === null) return ABSENT_KEY_CELL;
  const isSafeWithoutApostrophe =
    /^[^=+\-@]/.test(value) &&
    value === value.trim() &&
    value !== ANY_VALUE_CELL &&
    parseTableCell(value) === value &&
    !isSpreadsheetError(value) &&
    !MATCH_HEADING_PATTERN.test(value);
  return isSafeWithoutApostrophe ? value : `'${value}`;
}
