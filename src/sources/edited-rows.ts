import { type Diagnostic, errorDiagnostic } from '../model/diagnostics/diagnostic.ts';
import type { EditedRow, RuleTable } from '../rules/compiled-rule.ts';
import type { Candidate } from '../rules/evaluator.ts';
import type { CommandScope } from './source.ts';

/** Finds the rows of an exported sheet that the user edited, but whose object the search did not find. */
export class EditedRowTracker {
  /** For each table, the edited rows whose object has not been found yet. */
  readonly #missingRows: { table: RuleTable; rowsByLine: Map<number | undefined, EditedRow> }[];
  readonly #ignoreNotFound: boolean;
  /** True if some rows name a nested map, so that the source must pass each map to `markFound`. */
  readonly hasNestedSheet: boolean;

  constructor({ tables = [], ignoreNotFound }: CommandScope & { tables?: RuleTable[] }) {
    this.#missingRows = tables.map((table) => ({
      table,
      rowsByLine: new Map(table.sheet?.editedRows.map((row) => [row.line, row])),
    }));
    this.#ignoreNotFound = ignoreNotFound;
    this.hasNestedSheet = tables.some(({ sheet }) => sheet?.mapKind === 'nested');
  }

  /** Records that the search found this object. */
  markFound({ object, ref, isInRuleScope }: Candidate): void {
    for (const { table, rowsByLine } of this.#missingRows) {
      if (rowsByLine.size > 0) rowsByLine.delete(table.matchingRowLine(object, ref, isInRuleScope));
    }
  }

  /** A row is an error only if the command searched where its object should be. Other rows get `unused-row`. */
  diagnostics(wasSearched: (row: EditedRow) => boolean): Diagnostic[] {
    if (this.#ignoreNotFound) return [];
    return this.#missingRows.flatMap(({ table: { file }, rowsByLine }) =>
      [...rowsByLine.values()]
        .filter(wasSearched)
        .map(({ line, name, map = '' }) =>
          errorDiagnostic('edited-row-not-found', { file, name: name || map }, { locations: [{ file, line }] }),
        ),
    );
  }
}
