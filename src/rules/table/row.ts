import { type CsvRow, isSpreadsheetError } from '../../formats/csv.ts';
import { checkNamespace, describeLabelValueProblem, isObjectName } from '../../model/keys.ts';
import type { KeyCondition } from '../../select/match.ts';
import { parseLabelSelector } from '../../select/selectors.ts';
import { quoted } from '../../text/wording.ts';
import { UsageError } from '../../util/errors.ts';
import { parseTypes } from '../rule-scope.ts';
import { ABSENT_KEY_CELL, ANY_VALUE_CELL, parseTableCell } from './cell.ts';
import {
  cellLocation,
  isEditColumn,
  isOldValueColumn,
  isOrigin,
  oldValueColumnFor,
  type TableColumn,
  withCellLocation,
} from './columns.ts';
import { parseMapKind } from './origin.ts';
import { parseSheetCell } from './sheet-cell.ts';

/** `null` means that the key is absent. `undefined` means any value in a condition, and no change in an edit. */
export type CellValue = string | null | undefined;

/** A validated row of a table. A condition that is not set matches every object. */
export interface TableRow {
  line: number;
  context?: string;
  types?: string[];
  namespace?: CellValue;
  name?: string;
  selector?: RowSelector;
  /** The `in file` cell. */
  file?: string;
  /** The `in build` cell. */
  build?: string;
  /** The `in map` cell. */
  map?: string;
  /** One value for each `match` column. */
  matchValues: CellValue[];
  /** One value for each edit column. */
  newValues: CellValue[];
  /** One value for each edit column, from its `was` cell. It is set only if the row changes that key. */
  oldValues: CellValue[];
}

/** The label selector in a row's `selector` cell. */
interface RowSelector {
  /** Selectors that differ only in order and spacing have the same ID. */
  id: string;
  conditions: KeyCondition[];
}

const MERGED_CELL_QUESTION = 'Is the cell merged with another cell?';

/** Parses and validates the rows below the header of a table. */
export class TableRowParser {
  readonly #file: string;
  readonly #columns: TableColumn[];
  /** The columns that have a heading and are not notes. */
  readonly #usedColumns: TableColumn[];
  readonly #conditionCount: number;
  readonly #oldValueColumns: Map<TableColumn, TableColumn | undefined>;
  readonly #indexByType: Map<TableColumn['is'], number>;
  readonly #parseTypes = memoize(parseTypes);
  readonly #parseSelector = memoize(parseSelector);
  readonly #checkNamespace = memoize(checkNamespace);

  constructor(columns: TableColumn[], file: string) {
    this.#file = file;
    this.#columns = columns;
    this.#usedColumns = columns.filter(({ is }) => is !== 'ignored' && is !== 'blank');
    this.#conditionCount = this.#usedColumns.filter(
      (column) => !isEditColumn(column) && !isOldValueColumn(column),
    ).length;
    this.#oldValueColumns = new Map(
      columns.filter(isEditColumn).map((column) => [column, oldValueColumnFor(column, columns)]),
    );
    this.#indexByType = new Map(columns.map(({ is, index }) => [is, index]));
  }

  /** Returns nothing for a row that holds only notes. */
  parse({ cells, line }: CsvRow): TableRow | undefined {
    this.#refuseCellWithoutHeading(cells, line);
    if (!this.#usedColumns.some(({ index }) => cells[index])) return undefined;
    const row: TableRow = { line, matchValues: [], newValues: [], oldValues: [] };
    for (const column of this.#usedColumns) {
      withCellLocation(this.#file, line, column.index, () => this.#addCell(row, column, cells));
    }
    return row;
  }

  #refuseCellWithoutHeading(cells: string[], line: number): void {
    const index = cells.findIndex((cell, index) => cell !== '' && (this.#columns[index]?.is ?? 'blank') === 'blank');
    if (index < 0) return;
    throw new UsageError(
      `${quoted(cells[index] as string)} is in a column with no heading`,
      'Give the column a heading, such as "# note". If a value contains the separator, put it in double quotes.',
    ).at(cellLocation(this.#file, line, index));
  }

  #addCell(row: TableRow, column: TableColumn, cells: string[]): void {
    const { is, index } = column;
    const cell = cells[index] ?? '';
    if (isSpreadsheetError(cell)) {
      throw new UsageError(
        `the cell is the spreadsheet error ${cell}`,
        `Fix the formula. To use this text as a value, write '${cell}.`,
      );
    }
    if (isOldValueColumn(column)) return;
    if (isEditColumn(column)) this.#addEdit(row, column, cells);
    else if (isOrigin(is)) addOriginToRow(row, is, cell);
    else if (cell === '') this.#addEmptyCondition(row, is, cells);
    else if (is === 'match') row.matchValues.push(cell === ANY_VALUE_CELL ? undefined : parseTableCell(cell));
    else if (cell !== ANY_VALUE_CELL) this.#addCondition(row, is, cell);
  }

  #addCondition(row: TableRow, is: TableColumn['is'], cell: string): void {
    const text = parseTableCell(cell);
    if (!text) throw new UsageError(`a ${is} cannot be ${quoted(cell)}`, `Give a ${is}, or * for any ${is}.`);
    // A name or a namespace from a manifest is not validated, because it may be a placeholder such as $NAMESPACE.
    const isFromManifest = this.#indexByType.has('in file') || this.#indexByType.has('in build');
    if (is === 'context') row.context = text;
    else if (is === 'kind') row.types = this.#parseTypes(text.toLowerCase());
    else if (is === 'namespace') row.namespace = isFromManifest ? text : this.#checkNamespace(text);
    else if (is === 'name') row.name = isFromManifest ? text : checkName(text);
    else row.selector = this.#parseSelector(text);
  }

  /** An empty condition is usually an error, because a spreadsheet saves merged cells as empty cells. */
  #addEmptyCondition(row: TableRow, is: TableColumn['is'], cells: string[]): void {
    const name = this.#cellOfType('name', cells);
    if (['kind', 'namespace', 'name'].includes(is) && this.#isMapWithoutObject(cells)) {
      row.name = '';
      row.namespace = null;
    } else if (is === 'namespace' && name && name !== ANY_VALUE_CELL) {
      row.namespace = null;
    } else if (is !== 'selector' || this.#conditionCount === 1) {
      throw emptyConditionError(is);
    }
  }

  /** A nested annotation map, as in a Helm values file, may belong to no object. Its row has no kind and no name. */
  #isMapWithoutObject(cells: string[]): boolean {
    const isNestedMap = /^'?[.[]/.test(this.#cellOfType('in map', cells) ?? '');
    return isNestedMap && !this.#cellOfType('kind', cells) && !this.#cellOfType('name', cells);
  }

  #cellOfType(is: 'kind' | 'name' | 'in map', cells: string[]): string | undefined {
    const index = this.#indexByType.get(is);
    return index === undefined ? undefined : cells[index];
  }

  #addEdit(row: TableRow, column: TableColumn, cells: string[]): void {
    const oldValueColumn = this.#oldValueColumns.get(column);
    const cell = cells[column.index] ?? '';
    let newValue: CellValue;
    let oldValue: CellValue;
    if (cell !== '' && oldValueColumn) {
      newValue = parseSheetCell(cell);
      oldValue = parseSheetCell(cells[oldValueColumn.index] || ABSENT_KEY_CELL);
    } else if (cell !== '') {
      newValue = parseTableCell(cell);
    }
    const isEdited = newValue !== oldValue;
    if (isEdited) checkNewValue(newValue, column);
    row.newValues.push(isEdited ? newValue : undefined);
    row.oldValues.push(isEdited ? oldValue : undefined);
  }
}

function addOriginToRow(row: TableRow, is: 'in file' | 'in build' | 'in map', cell: string): void {
  const text = parseSheetCell(cell);
  if (!text) throw new UsageError(`the "${is}" cell is empty`, `${MERGED_CELL_QUESTION} Give each row its own value.`);
  if (is !== 'in map') {
    row[is === 'in file' ? 'file' : 'build'] = text;
    return;
  }
  // The result is not needed here, but an invalid cell must fail while its location is known.
  parseMapKind(text);
  row.map = text;
}

function checkNewValue(value: CellValue, { is, key }: TableColumn): void {
  const problem = is === 'label' && value && describeLabelValueProblem(value);
  if (problem) throw new UsageError(`label ${key} ${quoted(value)}: ${problem}`);
}

function parseSelector(text: string): RowSelector {
  const conditions = parseLabelSelector(text, 'the selector');
  // A formula that reads an empty cell produces a selector such as `app!=`, which matches nearly every object.
  const emptyCondition = conditions.find(({ negated, values }) => negated && values.includes(''));
  if (emptyCondition) {
    throw new UsageError(`the selector has an empty value for ${emptyCondition.pattern}`, 'Write the value.');
  }
  const withoutSpaces = text.replace(/\s+/g, ' ').replace(/ ?(?:=?(=)|([,()!<>])) ?/g, '$1$2');
  const requirements = withoutSpaces.split(/,(?![^()]*\))/);
  return { id: requirements.sort().join(), conditions };
}

function checkName(name: string): string {
  if (isObjectName(name)) return name;
  throw new UsageError(
    `${quoted(name)} is not a valid name for an object`,
    'Write only the name in this column. Put the resource type in a kind column.',
  );
}

function emptyConditionError(is: TableColumn['is']): UsageError {
  if (is === 'selector') return new UsageError('the row has no condition', 'Give a selector, or * for any object.');
  const absentKeyChoice = is === 'match' ? ', <none> for an absent key' : '';
  return new UsageError(
    `the ${is} cell is empty`,
    `${MERGED_CELL_QUESTION} Give each row its own value${absentKeyChoice}, or * for any value.`,
  );
}

/** Parses each different text only once, because a column usually repeats a few texts many times. */
function memoize<Value>(parse: (text: string) => Value): (text: string) => Value {
  const cache = new Map<string, Value>();
  return (text) => {
    if (!cache.has(text)) cache.set(text, parse(text));
    return cache.get(text) as Value;
  };
}
