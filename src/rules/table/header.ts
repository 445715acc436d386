import { distance } from 'fastest-levenshtein';
import { type CsvRow, columnName, isSpreadsheetError } from '../../formats/csv.ts';
import { checkKey } from '../../model/keys.ts';
import { quoted } from '../../text/wording.ts';
import { UsageError } from '../../util/errors.ts';
import { MATCH_HEADING } from './cell.ts';

const words = ['context', 'kind', 'namespace', 'name', 'selector'] as const;

/** `index` is its position in the sheet. Only `match`, `set`, `label` and the two `was` columns have a key. */
export interface Column {
  is:
    | (typeof words)[number]
    | 'match'
    | 'set'
    | 'label'
    | 'was'
    | 'was label'
    | 'in file'
    | 'in map'
    | 'ignored'
    | 'blank';
  key: string;
  index: number;
}

export const HEADINGS =
  'A heading is "match KEY", context, kind, namespace, name, selector, KEY, "set KEY", "label KEY" or "was KEY".';

export function isEdit({ is }: Column): boolean {
  return is === 'set' || is === 'label';
}

export function isWas({ is }: Column): boolean {
  return is === 'was' || is === 'was label';
}

/** Whether a table has a column of `-o sheet`. Only such a table decides where a command looks. */
export function isSheet(columns: Column[]): boolean {
  return columns.some((column) => isWas(column) || column.is === 'in file' || column.is === 'in map');
}

/** The column that holds the old values of an edit column. */
export function wasColumnOf(edit: Column, columns: Column[]): Column | undefined {
  return columns.find(({ is, key }) => key === edit.key && is === (edit.is === 'label' ? 'was label' : 'was'));
}

/** The heading of a column that sets an annotation. */
export function headingFor(key: string): string {
  return wordLike(key) || readsAsProse(key) ? `set ${key}` : key;
}

/** `Remarks` is a valid key, but more likely heads notes. */
export function readsAsProse(heading: string): boolean {
  return /^[A-Z][A-Za-z]*$/.test(heading);
}

/** Runs a check, and puts the cell's place into its refusal. */
export function atCell<Value>(file: string, line: number, index: number, check: () => Value): Value {
  try {
    return check();
  } catch (error) {
    if (error instanceof UsageError)
      error.message = `${file}, line ${line}, column ${columnName(index)}: ${error.message}`;
    throw error;
  }
}

/** The first row that heads a condition. A lone cell is a title, unless no wider row can be the header. */
export function findHeader(rows: CsvRow[]): CsvRow | undefined {
  const candidates = rows.filter(({ cells }) => cells.some(headsCondition));
  const header = candidates.find((row) => widthOf(row) > 1) ?? candidates[0];
  if (!header || isUnmistakable(header)) return header;
  // A value such as "name" must not be taken for the header because the real one is misspelled.
  const isAsWide = (row: CsvRow) => row.line < header.line && widthOf(row) >= Math.max(2, widthOf(header));
  return rows.some(isAsWide) ? undefined : header;
}

/** A row further down that could be the header too, in which case `header` may be a title such as "Name,Reorg". */
export function findRival(header: CsvRow, rows: CsvRow[]): CsvRow | undefined {
  const isSure = isUnmistakable(header);
  const isRival = (cell: string, index: number) => {
    const heading = header.cells[index] ?? '';
    if (/^[#.]/.test(heading)) return false;
    // Namespace is a kind too.
    return MATCH_HEADING.test(cell) || (!isSure && headsCondition(cell) && heading.toLowerCase() !== 'kind');
  };
  const couldHead = (cell: string) => /^($|[#.]|((match|set|label)\s+)?[\w./-]+$)/i.test(cell);
  return rows.find(({ line, cells }) => line > header.line && cells.some(isRival) && cells.every(couldHead));
}

export function widthOf({ cells }: CsvRow): number {
  return cells.filter(Boolean).length;
}

export function parseHeader({ cells, line }: CsvRow, file: string): Column[] {
  const seen = new Map<string, number>();
  const columns = cells.map((cell, index) =>
    atCell(file, line, index, () => {
      const column = { ...parseHeading(cell), index };
      if (column.is === 'ignored' || column.is === 'blank') return column;
      const earlier = seen.get(`${column.is} ${column.key}`);
      if (earlier !== undefined) {
        throw new UsageError(
          `${quoted(cell)} repeats column ${columnName(earlier)}`,
          'Keep one of them. For an old and a new value, use "match KEY" and KEY.',
        );
      }
      seen.set(`${column.is} ${column.key}`, index);
      return column;
    }),
  );
  const paired = columns.filter(isEdit).map((edit) => wasColumnOf(edit, columns));
  const alone = columns.find((column) => isWas(column) && !paired.includes(column));
  if (!alone) return columns;
  return atCell(file, line, alone.index, () => {
    throw new UsageError(
      `${quoted(cells[alone.index] as string)} has no column for the new values of ${alone.key}`,
      'Add that column, or delete this one too.',
    );
  });
}

function parseHeading(cell: string): Omit<Column, 'index'> {
  if (cell === '') return { is: 'blank', key: '' };
  if (isSpreadsheetError(cell)) throw new UsageError(`the heading is the spreadsheet error ${cell}`, HEADINGS);
  if (/^[#.]/.test(cell)) return { is: 'ignored', key: '' };
  const word = words.find((one) => one === cell.toLowerCase());
  if (word) return { is: word, key: '' };

  const origin = /^in\s+(file|map)$/i.exec(cell)?.[1]?.toLowerCase();
  if (origin) return { is: origin === 'file' ? 'in file' : 'in map', key: '' };

  const [, verb, key = cell] = /^(match|set|label|was|was\s+label)\s+(\S+)$/i.exec(cell) ?? [];
  if (/\s/.test(key)) {
    throw new UsageError(`${quoted(cell)} is not a heading`, HEADINGS, 'To have a column ignored, begin it with #.');
  }
  // A misspelled condition would become an edit, and the row would fit more objects.
  const meant = verb ? undefined : wordLike(key);
  if (meant) {
    throw new UsageError(
      `${quoted(cell)} could be meant as "${meant}" or as an annotation`,
      `Write "${meant}" or "set ${key}".`,
    );
  }
  const is = (verb?.toLowerCase().replace(/\s+/, ' ') ?? 'set') as Column['is'];
  return { is, key: checkKey(key, verb ?? 'the heading', is.endsWith('label') ? 'label' : 'annotation') };
}

/** The heading that a key is, or is one slip away from. */
function wordLike(key: string): string | undefined {
  const typed = key.toLowerCase();
  if (/^(match($|[_-])|label$|set$)/.test(typed)) return `${typed.split(/[_-]/)[0]} KEY`;
  const letters = (text: string) => [...text].sort().join('');
  return words.find((word) => distance(word, typed) <= (letters(word) === letters(typed) ? 2 : 1));
}

function headsCondition(cell: string): boolean {
  return MATCH_HEADING.test(cell) || words.some((word) => word === cell.toLowerCase());
}

function isUnmistakable({ cells }: CsvRow): boolean {
  return cells.some((cell) => MATCH_HEADING.test(cell)) || cells.filter(headsCondition).length > 1;
}
