import { type CsvRow, isSpreadsheetError } from '../../formats/csv.ts';
import { checkNamespace, isObjectName, labelValueProblem } from '../../model/keys.ts';
import type { KeyCondition } from '../../select/match.ts';
import { parseLabelSelector } from '../../select/selectors.ts';
import { quoted } from '../../text/wording.ts';
import { UsageError } from '../../util/errors.ts';
import { parseTypes } from '../rule-scope.ts';
import { ANY, valueIn } from './cell.ts';
import { atCell, type Column, isEdit, isWas, wasColumnOf } from './header.ts';
import { mapKindOf } from './origin.ts';
import { valueInSheetCell } from './sheet-cell.ts';

/** `null` is an absent key, and `undefined` is any value, or no edit. */
export type CellValue = string | null | undefined;

/** A checked row. A condition that it lacks holds for anything. */
export interface TableRow {
  line: number;
  context?: string;
  types?: string[];
  namespace?: CellValue;
  name?: string;
  selector?: Selector;
  /** The `in file` and `in map` cells. */
  file?: string;
  map?: string;
  /** One for each `match` column. */
  matches: CellValue[];
  /** One for each edit column. */
  values: CellValue[];
  /** One for each edit column: the value of its `was` cell, if it has one and the row edits the key. */
  oldValues: CellValue[];
}

export interface Selector {
  /** The same for selectors that differ only in order and spacing. */
  id: string;
  conditions: KeyCondition[];
}

/** Checks the rows under a header. One that holds only notes is none. */
export function rowParser(columns: Column[], file: string): (row: CsvRow) => TableRow | undefined {
  const used = columns.filter(({ is }) => is !== 'ignored' && is !== 'blank');
  const conditions = used.filter((column) => !isEdit(column) && !isWas(column));
  const wasColumns = new Map(columns.filter(isEdit).map((edit) => [edit, wasColumnOf(edit, columns)]));
  const [fileColumn, mapColumn, kindColumn] = ['in file', 'in map', 'kind'].map((one) =>
    columns.find(({ is }) => is === one),
  );
  const nameColumn = columns.find(({ is }) => is === 'name');
  const [typesOf, selectorOf, namespaceOf] = [once(parseTypes), once(parseSelector), once(checkNamespace)];

  function take(row: TableRow, column: Column, cells: string[]): void {
    const { is, index } = column;
    const cell = cells[index] ?? '';
    if (isSpreadsheetError(cell)) {
      throw new UsageError(`the cell is the spreadsheet error ${cell}`, `Mend the formula, or write '${cell}.`);
    }
    if (isWas(column)) return;
    if (isEdit(column)) takeEdit(row, column, cells);
    else if (is === 'in file' || is === 'in map') takeOrigin(row, is, cell);
    else if (cell === '' && ['kind', 'namespace', 'name'].includes(is) && isOutsideObject(cells)) {
      row.name = '';
      row.namespace = null;
    } else if (cell === '') {
      const name = nameColumn && cells[nameColumn.index];
      if (is === 'namespace' && name && name !== ANY) row.namespace = null;
      else if (is !== 'selector' || conditions.length === 1) throw emptyCondition(is);
    } else if (is === 'match') row.matches.push(cell === ANY ? undefined : valueIn(cell));
    else if (cell !== ANY) {
      const text = valueIn(cell);
      if (!text) throw new UsageError(`a ${is} cannot be ${quoted(cell)}`, 'Type one, or * for any.');
      if (is === 'context') row.context = text;
      else if (is === 'kind') row.types = typesOf(text.toLowerCase());
      // A manifest may hold a placeholder, such as $NAMESPACE.
      else if (is === 'namespace') row.namespace = fileColumn ? text : namespaceOf(text);
      else if (is === 'name') row.name = fileColumn ? text : checkName(text);
      else row.selector = selectorOf(text);
    }
  }

  /** A nested map, as in Helm values, may belong to no object. Its row has no kind and no name. */
  function isOutsideObject(cells: string[]): boolean {
    const [map, kind, name] = [mapColumn, kindColumn, nameColumn].map((column) => column && cells[column.index]);
    return /^'?[.[]/.test(map ?? '') && !kind && !name;
  }

  function takeEdit(row: TableRow, column: Column, cells: string[]): void {
    const wasColumn = wasColumns.get(column);
    const cell = cells[column.index] ?? '';
    const value = cell === '' ? undefined : (wasColumn ? valueInSheetCell : valueIn)(cell);
    const wasCell = wasColumn && (cells[wasColumn.index] || '<none>');
    const oldValue = wasCell === undefined || value === undefined ? undefined : valueInSheetCell(wasCell);
    const isEdited = value !== oldValue;
    if (isEdited) checkNewValue(value, column);
    row.values.push(isEdited ? value : undefined);
    row.oldValues.push(isEdited ? oldValue : undefined);
  }

  return ({ cells, line }) => {
    const stray = cells.findIndex((cell, index) => cell !== '' && (columns[index]?.is ?? 'blank') === 'blank');
    if (stray >= 0) atCell(file, line, stray, () => refuseStray(cells[stray] as string));
    if (!used.some(({ index }) => cells[index])) return undefined;
    const row: TableRow = { line, matches: [], values: [], oldValues: [] };
    for (const column of used) atCell(file, line, column.index, () => take(row, column, cells));
    return row;
  };
}

function takeOrigin(row: TableRow, is: 'in file' | 'in map', cell: string): void {
  const text = valueInSheetCell(cell);
  if (!text) {
    throw new UsageError(`the "${is}" cell is empty`, 'Is it merged with another? Give each row its own value.');
  }
  if (is === 'in map') mapKindOf(text);
  row[is === 'in file' ? 'file' : 'map'] = text;
}

function checkNewValue(value: CellValue, { is, key }: Column): void {
  const problem = is === 'label' && value && labelValueProblem(value);
  if (problem) throw new UsageError(`label ${key} ${quoted(value)}: ${problem}`);
}

function parseSelector(text: string): Selector {
  const conditions = parseLabelSelector(text, 'the selector');
  // As a formula leaves it whose cell is empty, and it holds for nearly everything.
  const empty = conditions.find(({ negated, values }) => negated && values.includes(''));
  if (empty) throw new UsageError(`the selector has an empty value for ${empty.pattern}`, 'Type the value.');
  const requirements = text.replace(/\s+/g, ' ').replace(/ ?(?:=?(=)|([,()!<>])) ?/g, '$1$2');
  return {
    id: requirements
      .split(/,(?![^()]*\))/)
      .sort()
      .join(),
    conditions,
  };
}

function checkName(name: string): string {
  if (isObjectName(name)) return name;
  throw new UsageError(`${quoted(name)} is not a valid name`, 'Put a type in a kind column.');
}

function emptyCondition(is: Column['is']): UsageError {
  if (is === 'selector') return new UsageError('the row has no condition', 'Type a selector, or * for any object.');
  return new UsageError(
    `the ${is} cell is empty`,
    `Is it merged with another? Give each row its own value${is === 'match' ? ', <none> for absent' : ''}, or * for any.`,
  );
}

function refuseStray(cell: string): never {
  throw new UsageError(
    `${quoted(cell)} is in a column with no heading`,
    'Give the column one, such as "# note". Quote a value that holds the separator.',
  );
}

/** A column repeats few texts many times. */
function once<Value>(parse: (text: string) => Value): (text: string) => Value {
  const known = new Map<string, Value>();
  return (text) => {
    if (!known.has(text)) known.set(text, parse(text));
    return known.get(text) as Value;
  };
}
