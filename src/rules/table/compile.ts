import type { Edit } from '../../edit/edit.ts';
import { type FieldKey, fieldKeyId, recordValue } from '../../model/change.ts';
import { type KeyCondition, oneOf } from '../../select/match.ts';
import { assembleSelection } from '../../select/selection.ts';
import type { CompiledRule, RuleScope, Sheet, Table } from '../compiled.ts';
import { isSheet } from './header.ts';
import { RowIndex } from './look-up.ts';
import type { TableFile } from './read.ts';
import type { CellValue, TableRow } from './row.ts';

/** A rule, narrowed to what the rows of a sheet fit. `ofColumns` has an edit for each of its edit columns. */
export function withTable(base: CompiledRule, sheet: TableFile, ofColumns: Edit[]): CompiledRule {
  const { file, columns, rows, warnings } = sheet;
  const keys = columns.filter(({ is }) => is === 'match' || is === 'set').map(({ key }) => key);
  const rule = {
    ...base,
    selection: { ...base.selection, asked: [...new Set([...base.selection.asked, ...keys])] },
    inputs: {},
    isQuery: base.isQuery && ofColumns.length === 0,
    warnings: [...base.warnings, ...warnings],
  };
  const slots = columns.filter(({ is }) => is === 'match').map(({ key }) => ({ field: base.selection.field, key }));
  const index = new RowIndex(rows, slots, base.selection.spec.podTemplate);
  const ruleScopes = reachesByRow(base.ruleScope, sheet);
  const reads = firstReads(rows, slots);
  const edits = ofColumns.map((edit) => ({ ...edit, replaces: true }));
  const rules = new Map<TableRow, CompiledRule>();

  const rowFor = (...[object, ref, isInRuleScope]: Parameters<Table['ruleFor']>) =>
    index.find(object, ref, (one) => isInRuleScope(ruleScopes.get(one) as RuleScope));
  const ruleFor: Table['ruleFor'] = (object, ref, isInRuleScope) => {
    const row = rowFor(object, ref, isInRuleScope);
    if (!row) return undefined;
    const own = rules.get(row) ?? ruleOfRow(rule, row, slots, edits);
    rules.set(row, own);
    const pins = reads.filter(({ line }) => line <= row.line).map(({ slot }) => recordValue(object, slot));
    return { ...own, ruleScope: ruleScopes.get(row) as RuleScope, inputs: { row: row.line, pins } };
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
    ruleScopes: [...new Set(ruleScopes.values())],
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

function isEdited({ values }: TableRow): boolean {
  return values.some((value) => value !== undefined);
}

function ruleOfRow(rule: CompiledRule, row: TableRow, slots: FieldKey[], ofColumns: Edit[]): CompiledRule {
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

function conditionFor(key: string, wish: CellValue): KeyCondition | [] {
  if (wish === undefined) return [];
  return wish === null ? { pattern: key, negated: true, accepts: () => true, values: [] } : oneOf(key, [wish]);
}

/** Rows that look in the same place share a reach, since a source resolves each. */
function reachesByRow(own: RuleScope, { rows, file, columns }: TableFile): Map<TableRow, RuleScope> {
  // A type that was removed after the export matters only to the rows that were edited.
  const isExported = isSheet(columns);
  const mayBeGone = (row: TableRow) => isExported && !isEdited(row);
  const shared = new Map<string, RuleScope>();
  const reachOf = ({ context, types, namespace, line }: TableRow, isOptional: boolean): RuleScope => ({
    ...own,
    context,
    ignoreNotFound: own.ignoreNotFound || isOptional,
    types: types ? [...own.types, types.map((type) => ({ type, location: { file, line } }))] : own.types,
    namespaces: namespace ? [namespace].filter((one) => own.namespaces?.includes(one) ?? true) : own.namespaces,
  });
  return new Map(
    rows.map((row) => {
      const id = `${row.types ?? ''} ${row.namespace ?? ''} ${row.context ?? ''} ${mayBeGone(row)}`;
      if (!shared.has(id)) shared.set(id, reachOf(row, mayBeGone(row)));
      return [row, shared.get(id) as RuleScope];
    }),
  );
}

/** Each key that a condition reads, with the line of the first row to do so. */
function firstReads(rows: TableRow[], slots: FieldKey[]): { slot: FieldKey; line: number }[] {
  const reads = new Map<string, { slot: FieldKey; line: number }>();
  for (const { line, matches, selector } of rows) {
    const labels = selector?.conditions.map(({ pattern }): FieldKey => ({ field: 'labels', key: pattern })) ?? [];
    for (const slot of [...slots.filter((_, column) => matches[column] !== undefined), ...labels]) {
      if (!reads.has(fieldKeyId(slot))) reads.set(fieldKeyId(slot), { slot, line });
    }
  }
  return [...reads.values()];
}
