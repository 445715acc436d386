import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';

/** The rows of a sheet, as objects by heading. */
export function rowsOfSheet(text) {
  return parse(text, { bom: true, columns: true });
}

/** A sheet after someone has typed into it. `edit` gets each row and returns the cells to replace, if any. */
export function editSheet(text, edit) {
  return stringify(
    rowsOfSheet(text).map((row) => ({ ...row, ...edit(row) })),
    { header: true },
  );
}
