import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import { errorMessage } from '../../src/util/errors.ts';

/** The rows of a sheet. Each row is an object whose keys are the headings. */
export function rowsOfSheet(text) {
  return parse(text, { bom: true, columns: true });
}

/** Edits a sheet as a user would in a spreadsheet. `edit` gets each row and returns the cells to replace, if any. */
export function editSheet(text, edit) {
  return stringify(
    rowsOfSheet(text).map((row) => ({ ...row, ...edit(row) })),
    { header: true },
  );
}

/** The message of the error that `parseFile` throws, with the file, line and column before it. */
export function thrownMessage(parseFile) {
  try {
    parseFile();
  } catch (error) {
    return errorMessage(error);
  }
  throw new Error('the file was accepted, but an error was expected');
}
