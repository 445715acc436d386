import type { Edit } from '../../edit/edit.ts';
import type { MemberEdit } from '../../edit/parts/part-edit.ts';
import { isPlaceholder } from '../../model/annotation-maps/placeholder.ts';
import { fieldKeyId, recordKeyValue } from '../../model/change.ts';
import type { FieldKey } from '../../model/field.ts';
import { type KeyCondition, valueInCondition } from '../../select/match.ts';
import { assembleSelection } from '../../select/selection.ts';
import type { CompiledRule, RuleScope, RuleTable, SheetInfo } from '../compiled-rule.ts';
import { isExportedSheet, type TableColumn } from './columns.ts';
import type { TableFile } from './read.ts';
import type { CellValue, TableRow } from './row.ts';
import { type MatchKey, RowIndex } from './row-index.ts';

/** Adds a table to a rule, which then selects only objects that match a row. `columnEdits` has one edit for each edit column. */
export function addTableToRule(baseRule: CompiledRule, tableFile: TableFile, columnEdits: Edit[]): CompiledRule {
  const annotationKeys = tableFile.columns.filter(({ is }) => is === 'match' || is === 'set').map(({ key }) => key);
  const rule = {
    ...baseRule,
    selection: {
      ...baseRule.selection,
      selectedKeys: [...new Set([...baseRule.selection.selectedKeys, ...annotationKeys])],
    },
    inputs: {},
    isQuery: baseRule.isQuery && columnEdits.length === 0,
    warnings: [...baseRule.warnings, ...tableFile.warnings],
  };
  const edits = columnEdits.map((edit) => ({ ...edit, overwritesByDefault: true }));
  return { ...rule, table: compileTable(rule, tableFile, edits) };
}

function compileTable(rule: CompiledRule, tableFile: TableFile, edits: Edit[]): RuleTable {
  const { file, columns, rows } = tableFile;
  const matchKeys = columns
    .filter(({ is }) => is === 'match')
    .map(({ key, member }) => ({ field: rule.selection.field, key, member }));
  const index = new RowIndex(rows, matchKeys, rule.selection.spec.podTemplate);
  const scopeByRow = scopesOfRows(rule.ruleScope, tableFile);
  const conditionKeys = keysUsedInConditions(rows, matchKeys);
  const ruleByRow = new Map<TableRow, CompiledRule>();

  const findRow = (...[object, ref, isInRuleScope]: Parameters<RuleTable['matchingRowRule']>) => {
    // Beside a nested rule, an object's own map has a path too. The rows of an ordinary rule do not know it by that.
    const isOwnMapWithPath = ref.path !== undefined && !rule.nested && !isPlaceholder(object);
    const refForRows = isOwnMapWithPath ? { ...ref, path: undefined } : ref;
    return index.find(object, refForRows, (row) => isInRuleScope(scopeByRow.get(row) as RuleScope));
  };
  const ruleFor: RuleTable['matchingRowRule'] = (object, ref, isInRuleScope) => {
    const row = findRow(object, ref, isInRuleScope);
    if (!row) return undefined;
    const rowRule = ruleByRow.get(row) ?? compileRow(rule, row, matchKeys, edits);
    ruleByRow.set(row, rowRule);
    const pins = conditionKeys
      .filter(({ firstLine }) => firstLine <= row.line)
      .map(({ fieldKey }) => recordKeyValue(object, fieldKey));
    return { ...rowRule, ruleScope: scopeByRow.get(row) as RuleScope, inputs: { row: row.line, pins } };
  };
  return {
    file,
    lines: rows.map(({ line }) => line),
    edits,
    matchConditions: matchKeys.flatMap(({ key, member }, column) => {
      const values = rows.flatMap(({ matchValues }) => matchValues[column] ?? []);
      return values.length > 0 ? { ...valueInCondition(key, values), member } : [];
    }),
    ruleScopes: [...new Set(scopeByRow.values())],
    sheet: isExportedSheet(columns) ? summarizeSheet(tableFile) : undefined,
    matchingRowLine: (object, ref, isInRuleScope) => findRow(object, ref, isInRuleScope)?.line,
    matchingRowRule: ruleFor,
  };
}

function summarizeSheet({ columns, rows, mapKind }: TableFile): SheetInfo {
  const hasColumn = (type: TableColumn['is']) => columns.some(({ is }) => is === type);
  return {
    contexts: hasColumn('context') ? [...new Set(rows.map(({ context }) => context))] : undefined,
    files: hasColumn('in file') ? [...new Set(rows.flatMap(({ file }) => file ?? []))] : undefined,
    builds: hasColumn('in build') ? [...new Set(rows.flatMap(({ build }) => build ?? []))] : undefined,
    mapKind,
    editedRows: rows.filter((row) => row.name !== undefined && rowHasEdits(row)),
  };
}

function rowHasEdits({ newValues }: TableRow): boolean {
  return newValues.some((value) => value !== undefined);
}

/** Returns the rule with the conditions and the edits of one row added. */
function compileRow(rule: CompiledRule, row: TableRow, matchKeys: MatchKey[], columnEdits: Edit[]): CompiledRule {
  const { spec, conditions, filters, labelConditions, selectedKeys } = rule.selection;
  const rowEdits = columnEdits.flatMap((edit, column): Edit | [] => {
    const value = row.newValues[column];
    return value === undefined ? [] : editForCell(edit, value);
  });
  const rowConditions = matchKeys.flatMap((matchKey, column) => conditionForCell(matchKey, row.matchValues[column]));
  const selection = assembleSelection({
    // `conditions` already has the conditions that come from `--map`, so they must not be added again.
    spec: { ...spec, mapped: [] },
    conditions: [...conditions, ...rowConditions],
    filters,
    labelConditions: [...labelConditions, ...(row.selector?.conditions ?? [])],
    extraSelectedKeys: selectedKeys,
  });
  const expectedChanges = columnEdits.flatMap(({ field, key }, column) => {
    const [from, to] = [row.oldValues[column], row.newValues[column]];
    return from === undefined || to === undefined ? [] : { field, key, from, to };
  });
  return {
    ...rule,
    name: rule.name ?? `row ${row.line}`,
    selection,
    edits: [...rule.edits, ...rowEdits],
    expectedChanges,
    namesAnnotationMap: row.map !== undefined && (row.file !== undefined || (rule.nested && row.name !== undefined)),
  };
}

function editForCell(columnEdit: Edit, value: string | null): Edit {
  if (columnEdit.action === 'edit-part' && 'path' in columnEdit.part) {
    const { path } = columnEdit.part;
    const part: MemberEdit =
      value === null
        ? { type: 'remove-member', path }
        : { type: 'set-member', path, json: JSON.stringify(value), text: value };
    return { ...columnEdit, part };
  }
  return value === null ? { ...columnEdit, action: 'remove' } : { ...columnEdit, action: 'set', value };
}

function conditionForCell({ key, member }: MatchKey, value: CellValue): KeyCondition | [] {
  if (value === undefined) return [];
  return value === null
    ? { pattern: key, member, negated: true, acceptsValue: () => true, acceptsAnyValue: !member, values: [] }
    : { ...valueInCondition(key, [value]), member };
}

/** Rows with the same types, namespace and context share one scope object, so that a source resolves it only once. */
function scopesOfRows(ruleScope: RuleScope, { rows, file, columns }: TableFile): Map<TableRow, RuleScope> {
  const isExported = isExportedSheet(columns);
  const scopesById = new Map<string, RuleScope>();
  return new Map(
    rows.map((row) => {
      // A resource type may have been removed since the export. That is an error only for a row that was edited.
      const mayBeMissing = isExported && !rowHasEdits(row);
      const id = `${row.types ?? ''} ${row.namespace ?? ''} ${row.context ?? ''} ${mayBeMissing}`;
      if (!scopesById.has(id)) scopesById.set(id, narrowScopeToRow(ruleScope, row, file, mayBeMissing));
      return [row, scopesById.get(id) as RuleScope];
    }),
  );
}

function narrowScopeToRow(scope: RuleScope, row: TableRow, file: string, mayBeMissing: boolean): RuleScope {
  const { context, types, namespace, line } = row;
  const isAllowedByRule = (name: string) => scope.namespaces?.includes(name) ?? true;
  return {
    ...scope,
    context,
    ignoreNotFound: scope.ignoreNotFound || mayBeMissing,
    types: types ? [...scope.types, types.map((type) => ({ type, location: { file, line } }))] : scope.types,
    namespaces: namespace ? [namespace].filter(isAllowedByRule) : scope.namespaces,
  };
}

/** An annotation or a label that a condition reads, with the line of the first row that has such a condition. */
interface ConditionKey {
  fieldKey: FieldKey;
  firstLine: number;
}

function keysUsedInConditions(rows: TableRow[], matchKeys: MatchKey[]): ConditionKey[] {
  const keysById = new Map<string, ConditionKey>();
  for (const { line, matchValues, selector } of rows) {
    const annotationKeys = matchKeys.filter((_, column) => matchValues[column] !== undefined);
    const labelKeys = selector?.conditions.map(({ pattern }): FieldKey => ({ field: 'labels', key: pattern })) ?? [];
    for (const fieldKey of [...annotationKeys, ...labelKeys]) {
      const id = fieldKeyId(fieldKey);
      if (!keysById.has(id)) keysById.set(id, { fieldKey, firstLine: line });
    }
  }
  return [...keysById.values()];
}
