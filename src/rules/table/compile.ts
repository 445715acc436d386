import type { Edit } from '../../edit/edit.ts';
import { idOf, pinOf, type Slot } from '../../model/change.ts';
import { type Condition, oneOf } from '../../select/match.ts';
import { assembleSelection } from '../../select/selection.ts';
import type { CompiledRule, Reach, Sheet, Table } from '../compiled.ts';
import { isSheet } from './header.ts';
import { RowIndex } from './look-up.ts';
import type { TableFile } from './read.ts';
import type { Row, Wish } from './row.ts';

/** A rule, narrowed to what the rows of a sheet fit. `ofColumns` has an edit for each of its edit columns. */
export function withTable(base: CompiledRule, sheet: TableFile, ofColumns: Edit[]): CompiledRule {
  const { file, columns, rows, warnings } = sheet;
  const keys = columns.filter(({ is }) => is === 'match' || is === 'set').map(({ key }) => key);
  const rule = {
    ...base,
    selection: { ...base.selection, asked: [...new Set([...base.selection.asked, ...keys])] },
    grounds: {},
    isQuery: base.isQuery && ofColumns.length === 0,
    warnings: [...base.warnings, ...warnings],
  };
  const slots = columns.filter(({ is }) => is === 'match').map(({ key }) => ({ field: base.selection.field, key }));
  const index = new RowIndex(rows, slots, base.selection.spec.podTemplate);
  const reaches = reachesByRow(base.reach, sheet);
  const reads = firstReads(rows, slots);
  const edits = ofColumns.map((edit) => ({ ...edit, replaces: true }));
  const rules = new Map<Row, CompiledRule>();

  const rowFor = (...[object, ref, isWithin]: Parameters<Table['ruleFor']>) =>
    index.find(object, ref, (one) => isWithin(reaches.get(one) as Reach));
  const ruleFor: Table['ruleFor'] = (object, ref, isWithin) => {
    const row = rowFor(object, ref, isWithin);
    if (!row) return undefined;
    const own = rules.get(row) ?? ruleOfRow(rule, row, slots, edits);
    rules.set(row, own);
    const pins = reads.filter(({ line }) => line <= row.line).map(({ slot }) => pinOf(object, slot));
    return { ...own, reach: reaches.get(row) as Reach, grounds: { row: row.line, pins } };
  };
  const lines = rows.map(({ line }) => line);
  const sought = slots.flatMap(({ key }, column) => {
    const values = rows.flatMap(({ matches }) => matches[column] ?? []);
    return values.length > 0 ? oneOf(key, values) : [];
  });
  const table: Table = {
    file,
    lines,
    edits,
    sought,
    reaches: [...new Set(reaches.values())],
    sheet: isSheet(columns) ? describeSheet(sheet) : undefined,
    lineFor: (...subject) => rowFor(...subject)?.line,
    ruleFor,
  };
  return { ...rule, table };
}

function describeSheet({ columns, rows, mapKind }: TableFile): Sheet {
  const has = (heading: string) => columns.some(({ is }) => is === heading);
  return {
    contexts: has('context') ? [...new Set(rows.map(({ context }) => context))] : undefined,
    files: has('in file') ? [...new Set(rows.flatMap(({ file }) => file ?? []))] : undefined,
    mapKind,
    editedRows: rows.filter((row) => row.name !== undefined && isEdited(row)),
  };
}

function isEdited({ values }: Row): boolean {
  return values.some((value) => value !== undefined);
}

function ruleOfRow(rule: CompiledRule, row: Row, slots: Slot[], ofColumns: Edit[]): CompiledRule {
  const { spec, conditions, filters, labelConditions, asked } = rule.selection;
  const edits = ofColumns.flatMap((edit, column): Edit | [] => {
    const value = row.values[column];
    if (value === undefined) return [];
    return value === null ? { ...edit, action: 'remove' } : { ...edit, action: 'set', value };
  });
  const selection = assembleSelection({
    // The maps are among the conditions already.
    spec: { ...spec, mapped: [] },
    conditions: [...conditions, ...slots.flatMap(({ key }, column) => conditionFor(key, row.matches[column]))],
    filters,
    labelConditions: [...labelConditions, ...(row.selector?.conditions ?? [])],
    alsoAsked: asked,
  });
  const expectedChanges = ofColumns.flatMap(({ field, key }, column) => {
    const [from, to] = [row.oldValues[column], row.values[column]];
    return from === undefined || to === undefined ? [] : { field, key, from, to };
  });
  const namesMap = row.file !== undefined && row.map !== undefined;
  return {
    ...rule,
    name: rule.name ?? `row ${row.line}`,
    selection,
    edits: [...rule.edits, ...edits],
    expectedChanges,
    namesMap,
  };
}

function conditionFor(key: string, wish: Wish): Condition | [] {
  if (wish === undefined) return [];
  return wish === null ? { pattern: key, negated: true, accepts: () => true, values: [] } : oneOf(key, [wish]);
}

/** Rows that look in the same place share a reach, since a source resolves each. */
function reachesByRow(own: Reach, { rows, file, columns }: TableFile): Map<Row, Reach> {
  // A type that was removed after the export matters only to the rows that were edited.
  const isExported = isSheet(columns);
  const mayBeGone = (row: Row) => isExported && !isEdited(row);
  const shared = new Map<string, Reach>();
  const reachOf = ({ context, types, namespace, line }: Row, isOptional: boolean): Reach => ({
    ...own,
    context,
    ignoreNotFound: own.ignoreNotFound || isOptional,
    types: types ? [...own.types, types.map((type) => ({ type, place: { file, line } }))] : own.types,
    namespaces: namespace ? [namespace].filter((one) => own.namespaces?.includes(one) ?? true) : own.namespaces,
  });
  return new Map(
    rows.map((row) => {
      const id = `${row.types ?? ''} ${row.namespace ?? ''} ${row.context ?? ''} ${mayBeGone(row)}`;
      if (!shared.has(id)) shared.set(id, reachOf(row, mayBeGone(row)));
      return [row, shared.get(id) as Reach];
    }),
  );
}

/** Each key that a condition reads, with the line of the first row to do so. */
function firstReads(rows: Row[], slots: Slot[]): { slot: Slot; line: number }[] {
  const reads = new Map<string, { slot: Slot; line: number }>();
  for (const { line, matches, selector } of rows) {
    const labels = selector?.conditions.map(({ pattern }): Slot => ({ field: 'labels', key: pattern })) ?? [];
    for (const slot of [...slots.filter((_, column) => matches[column] !== undefined), ...labels]) {
      if (!reads.has(idOf(slot))) reads.set(idOf(slot), { slot, line });
    }
  }
  return [...reads.values()];
}
