import type { Edit } from '../../edit/edit.ts';
import { idOf, pinOf, type Slot } from '../../model/change.ts';
import { type Condition, oneOf } from '../../select/match.ts';
import { assembleSelection } from '../../select/selection.ts';
import type { CompiledRule, Reach, Table } from '../compiled.ts';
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
  const index = new RowIndex(rows, slots);
  const reaches = reachesByRow(base.reach, sheet);
  const reads = firstReads(rows, slots);
  const edits = ofColumns.map((edit) => ({ ...edit, replaces: true }));
  const rules = new Map<Row, CompiledRule>();

  const ruleFor: Table['ruleFor'] = (object, ref, isWithin) => {
    const row = index.find(object, ref, (one) => isWithin(reaches.get(one) as Reach));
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
  return { ...rule, table: { file, lines, edits, sought, reaches: [...new Set(reaches.values())], ruleFor } };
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
  return { ...rule, name: rule.name ?? `row ${row.line}`, selection, edits: [...rule.edits, ...edits] };
}

function conditionFor(key: string, wish: Wish): Condition | [] {
  if (wish === undefined) return [];
  return wish === null ? { pattern: key, negated: true, accepts: () => true, values: [] } : oneOf(key, [wish]);
}

/** Rows that look in the same place share a reach, since a source resolves each. */
function reachesByRow(own: Reach, { rows, file }: TableFile): Map<Row, Reach> {
  const shared = new Map<string, Reach>();
  const reachOf = ({ context, types, namespace, line }: Row): Reach => ({
    ...own,
    context,
    types: types ? [...own.types, types.map((type) => ({ type, place: { file, line } }))] : own.types,
    namespaces: namespace ? [namespace].filter((one) => own.namespaces?.includes(one) ?? true) : own.namespaces,
  });
  return new Map(
    rows.map((row) => {
      const id = `${row.types ?? ''} ${row.namespace ?? ''} ${row.context ?? ''}`;
      if (!shared.has(id)) shared.set(id, reachOf(row));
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
