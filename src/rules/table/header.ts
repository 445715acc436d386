import { distance } from 'fastest-levenshtein';
import { type CsvRow, columnLetters, isSpreadsheetError } from '../../formats/csv.ts';
import { checkKey } from '../../model/keys.ts';
import { formatMemberPath, parseKeyAndPath } from '../../model/member-path.ts';
import { quoted } from '../../text/wording.ts';
import { UsageError } from '../../util/errors.ts';
import {
  CONDITION_HEADINGS,
  cellLocation,
  isEditColumn,
  isOldValueColumn,
  oldValueColumnFor,
  type TableColumn,
  withCellLocation,
} from './columns.ts';

export const VALID_HEADINGS_HINT =
  'To select objects, a heading is "match KEY", context, kind, namespace, name or selector. To edit them, it is KEY or "set KEY" (an annotation), or "label KEY". "was KEY" has the value before the edit.';

/** The heading of a column that sets this annotation. It is only the key, unless the key alone could be misread. */
export function headingForAnnotation(key: string): string {
  return similarReservedHeading(key) || looksLikeNotesHeading(key) ? `set ${key}` : key;
}

/** A word such as `Remarks` is a valid annotation key, but it is more likely the heading of a column of notes. */
export function looksLikeNotesHeading(heading: string): boolean {
  return /^[A-Z][A-Za-z]*$/.test(heading);
}

export function parseTableHeader({ cells, line }: CsvRow, file: string): TableColumn[] {
  const indexByHeading = new Map<string, number>();
  const columns = cells.map((cell, index) => {
    const column = { ...withCellLocation(file, line, index, () => parseHeading(cell)), index };
    if (column.is === 'ignored' || column.is === 'blank') return column;
    const heading = `${column.is} ${column.key} ${formatMemberPath(column.member ?? [])}`;
    const earlierIndex = indexByHeading.get(heading);
    if (earlierIndex !== undefined) {
      throw new UsageError(
        `the heading ${quoted(cell)} repeats column ${columnLetters(earlierIndex)}`,
        'Keep one of the two columns. For an old and a new value, use the headings "match KEY" and KEY.',
      ).at(cellLocation(file, line, index));
    }
    indexByHeading.set(heading, index);
    return column;
  });

  const pairedColumns = columns.filter(isEditColumn).map((editColumn) => oldValueColumnFor(editColumn, columns));
  const unpaired = columns.find((column) => isOldValueColumn(column) && !pairedColumns.includes(column));
  if (!unpaired) return columns;
  throw new UsageError(
    `${quoted(cells[unpaired.index] as string)} has no column for the new values of ${unpaired.key}`,
    'Add a column for the new values, or delete this column.',
  ).at(cellLocation(file, line, unpaired.index));
}

function parseHeading(cell: string): Omit<TableColumn, 'index'> {
  if (cell === '') return { is: 'blank', key: '' };
  if (isSpreadsheetError(cell))
    throw new UsageError(`the heading is the spreadsheet error ${cell}`, VALID_HEADINGS_HINT);
  if (/^[#.]/.test(cell)) return { is: 'ignored', key: '' };
  const condition = CONDITION_HEADINGS.find((heading) => heading === cell.toLowerCase());
  if (condition) return { is: condition, key: '' };
  if (/^in\s+file$/i.test(cell)) return { is: 'in file', key: '' };
  if (/^in\s+build$/i.test(cell)) return { is: 'in build', key: '' };
  if (/^in\s+map$/i.test(cell)) return { is: 'in map', key: '' };

  const [, keyword, key = cell] = /^(match|set|label|was|was\s+label)\s+(\S+)$/i.exec(cell) ?? [];
  if (/\s/.test(key)) {
    throw new UsageError(
      `${quoted(cell)} is not a heading that a table can have`,
      VALID_HEADINGS_HINT,
      'To have a column ignored, begin its heading with #.',
    );
  }
  // Without this check, a misspelled condition would become an edit, and each row would match too many objects.
  const similarHeading = keyword ? undefined : similarReservedHeading(key);
  if (similarHeading) {
    throw new UsageError(
      `the heading ${quoted(cell)} could be meant as "${similarHeading}" or as an annotation to set`,
      `Write "${similarHeading}" or "set ${key}".`,
    );
  }
  const is = (keyword?.toLowerCase().replace(/\s+/, ' ') ?? 'set') as TableColumn['is'];
  if (is === 'match' || is === 'set') {
    const { key: annotation, path } = parseKeyAndPath(key, keyword ?? 'the heading');
    return { is, key: checkKey(annotation, keyword ?? 'the heading'), member: path };
  }
  if (/:[.[]/.test(key)) {
    throw new UsageError(
      `the heading ${quoted(cell)} has a JSON path, which a "${is}" column cannot have`,
      'Remove the path. To have a column ignored, begin its heading with #.',
    );
  }
  return { is, key: checkKey(key, keyword ?? 'the heading', is.endsWith('label') ? 'label' : 'annotation') };
}

/** The heading with a special meaning, such as `namespace`, that equals this key or differs by one typing mistake. */
function similarReservedHeading(key: string): string | undefined {
  const typed = key.toLowerCase();
  if (/^(match($|[_-])|label$|set$)/.test(typed)) return `${typed.split(/[_-]/)[0]} KEY`;
  const sortedLetters = (text: string) => [...text].sort().join('');
  // Two swapped letters are one typing mistake, but their edit distance is 2.
  const maxTypoDistance = (heading: string) => (sortedLetters(heading) === sortedLetters(typed) ? 2 : 1);
  return CONDITION_HEADINGS.find((heading) => distance(heading, typed) <= maxTypoDistance(heading));
}
