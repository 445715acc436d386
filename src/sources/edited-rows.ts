import type { EditedRow, Table } from '../rules/compiled.ts';
import type { Candidate } from '../rules/evaluator.ts';
import { countWithNoun, listFirstFew } from '../text/wording.ts';
import type { Notice } from '../util/errors.ts';
import type { CommandScope } from './source.ts';

export type ExtentWithTables = CommandScope & { tables?: Table[] };

/** Finds the edited rows of sheets whose object a search did not come upon. */
export class EditedRowTracker {
  /** For each sheet, the rows not yet seen, by line. */
  readonly #unseen: [Table, Map<number | undefined, EditedRow>][];
  readonly #ignoreNotFound: boolean;

  constructor({ tables = [], ignoreNotFound }: ExtentWithTables) {
    this.#unseen = tables.map((table) => [table, new Map(table.sheet?.editedRows.map((row) => [row.line, row]))]);
    this.#ignoreNotFound = ignoreNotFound;
  }

  see({ object, ref, isInRuleScope }: Candidate): void {
    for (const [table, rows] of this.#unseen) {
      if (rows.size > 0) rows.delete(table.lineFor(object, ref, isInRuleScope));
    }
  }

  /** A row that the command line leaves out is no problem. It is in the warning about rows that matched nothing. */
  problems(wasSearched: (row: EditedRow) => boolean): Notice[] {
    if (this.#ignoreNotFound) return [];
    return this.#unseen.flatMap(([{ file }, rows]) => {
      const missing = [...rows.values()].filter(wasSearched).map(describeRow);
      if (missing.length === 0) return [];
      return {
        message: `${file}: nothing was found for ${countWithNoun(missing.length, 'edited row')}: ${listFirstFew(missing, 20)}`,
        hints: ['Was the object deleted or renamed? Correct or delete the row, or add --ignore-not-found.'],
      };
    });
  }
}

function describeRow({ line, name, map }: EditedRow): string {
  return `${name || map} (line ${line})`;
}
