import type { TablesCodes } from '../../model/diagnostics/codes/tables.ts';
import { countWithNoun, quoted } from '../../text/wording.ts';
import type { Messages } from './message.ts';

export const tablesMessages: Messages<TablesCodes> = {
  'unused-row': {
    severity: 'warning',
    meaning: 'A row of a `--table` or `--map` file was not used for any object.',
    action: 'Check the row for a typing mistake, and check that the command searches where the object is.',
    text: ({ file }, count) => `in ${file}, ${countWithNoun(count, 'row')} matched nothing`,
    detail: ({ oldValue }) => (oldValue === undefined ? undefined : `old value ${quoted(oldValue)}`),
    listsAll: true,
  },
  'edited-row-not-found': {
    severity: 'error',
    meaning: 'You edited a row of a sheet from `-o sheet`, but the object of that row was not found.',
    action: 'Correct or delete the row. To skip such rows, add `--ignore-not-found`.',
    text: ({ file }, count) => `nothing was found for ${countWithNoun(count, 'edited row')} of ${file}`,
    hints: () => ['Was the object deleted or renamed? Correct or delete the row, or add --ignore-not-found.'],
    detail: ({ name }) => name,
    listsAll: true,
  },
  'emptied-cell': {
    severity: 'warning',
    meaning: 'A cell of a sheet is empty, but its `was` cell has a value. An empty cell leaves the key as it is.',
    action: "To remove the key, type `<none>` in the cell. To set an empty value, type `'`.",
    text: ({ file }, count) =>
      `in ${file}, ${countWithNoun(count, 'cell was', 'cells were')} emptied, but an empty cell changes nothing`,
    hints: () => ["To remove a key, type <none> in its cell. To set an empty value, type one apostrophe (')."],
    detail: ({ key }) => `key ${key}`,
    listsAll: true,
  },
  'heading-like-notes': {
    severity: 'warning',
    meaning: 'A table has a heading such as `Remarks`. It looks like a column of notes, but it sets an annotation.',
    action: 'For notes, begin the heading with `#`. To set the annotation, write `set` before the key.',
    text: ({ key }) => `this column sets the annotation ${key}, with that letter case, but it may be a column of notes`,
    hints: ({ key }) => [
      `If the column holds notes, change its heading to "# ${key}". To set the annotation, change it to "set ${key}".`,
    ],
  },
  'rounded-number': {
    severity: 'warning',
    meaning:
      'A cell of a table has a number such as `1.23E+11`, which is how a spreadsheet rounds a long number. The text is used as it is.',
    action: 'Format the column as text in the spreadsheet, and enter its values again.',
    text: ({ file }, count) =>
      `in ${file}, a spreadsheet may have rounded ${countWithNoun(count, 'number')}, and the rounded text is used as it is`,
    hints: () => ['Format the column as text in the spreadsheet, and enter its values again.'],
    detail: ({ cell }) => cell,
    listsAll: true,
  },
  'respelled-value': {
    severity: 'warning',
    meaning:
      "A table's new value looks like the old value after a spreadsheet reformatted it, such as `7` for `007`. The edit is still made.",
    action: 'Export with `-o sheet`, or import every column into the spreadsheet as text.',
    text: () => 'a new value in the table may be only the old value, reformatted by a spreadsheet',
    hints: () => ['Export with -o sheet, whose cells a spreadsheet does not reformat, or import every column as text.'],
    detail: ({ changes }) =>
      changes.map(({ key, from, to }) => `${key} from ${quoted(from)} to ${quoted(to)}`).join(', '),
  },
  'incomplete-map-row': {
    severity: 'warning',
    meaning: 'A row of a `--map` file has no old value or no new value, so it is skipped.',
    action: 'Fill in both cells, or delete the row. If the row is a title, you can ignore the warning.',
    text: ({ file }, count) => `in ${file}, skipped ${countWithNoun(count, 'row')} with no old or no new value`,
    detail: ({ cell }) => quoted(cell),
    listsAll: true,
  },
  'reversed-map-columns': {
    severity: 'warning',
    meaning:
      'The header of a `--map` file has the new values first, but the first column is always read as the old values.',
    action: 'Swap the two columns.',
    text: ({ firstHeading, secondHeading }) =>
      `the header has the new values first (${quoted(firstHeading)}, then ${quoted(secondHeading)}), but the first column is always read as the old values`,
    hints: () => ['Swap the two columns.'],
  },
};
