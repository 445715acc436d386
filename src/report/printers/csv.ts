import { stringify } from 'csv-stringify/sync';
import { fileAndLine, isEvaluatedInFile, type ObjectRef, typeName } from '../../model/object.ts';
import type { ObjectResult } from '../../model/object-result.ts';
import { holdsSecretData } from '../../model/secrets.ts';
import { isTyped } from '../../model/typed-value.ts';
import { formatTableCell } from '../../rules/table/cell.ts';
import { headingForAnnotation } from '../../rules/table/header.ts';
import { escapeLinesForTerminal } from '../../text/printable.ts';
import { type RecordedChange, redactedChanges } from '../changes.ts';
import { columnNames, readOnlyHeading, valueBeforeEdit } from '../values.ts';

interface CsvOptions {
  columns: string[];
  contexts: boolean;
  headers: boolean;
  isTerminal: boolean;
}

/** `-o csv` for a query. `--table` can read it back. An absent key gets an empty cell, which `--table` takes as no edit. */
export function formatMatchesCsv(objects: ObjectResult[], options: CsvOptions): string {
  const names = columnNames(objects, options.columns);
  const rows = objects.map((object) => {
    const values = names.map((name) => {
      const value = valueBeforeEdit(object, name);
      return holdsSecretData(object.ref, name, value) ? null : value;
    });
    return { ref: object.ref, cells: values.map((value) => (value === null ? '' : formatTableCell(value))) };
  });
  return formatRows(
    names.map((name) => readOnlyHeading(name) ?? headingForAnnotation(name)),
    rows,
    options,
  );
}

/** `-o csv` for an edit: one row for each change. */
export function formatChangesCsv(objects: ObjectResult[], options: CsvOptions): string {
  const names = columnNames(objects, options.columns);
  const hasTypes = objects.some(({ changes }) => changes.some(({ from, to }) => isTyped(from) || isTyped(to)));
  const typesOf = ({ from, to, fromType = 'string', toType = 'string' }: RecordedChange) =>
    hasTypes ? [from === null ? null : fromType, to === null ? null : toType] : [];
  const rows = objects.flatMap((object) =>
    redactedChanges(object).map((change) => ({
      ref: object.ref,
      cells: [
        object.result,
        change.field,
        change.key,
        change.from,
        change.to,
        ...typesOf(change),
        ...names.map((name) => valueBeforeEdit(object, name)),
      ].map(formatTableCell),
    })),
  );
  return formatRows(
    ['result', 'field', 'key', 'from', 'to', ...(hasTypes ? ['from type', 'to type'] : []), ...names],
    rows,
    options,
  );
}

function formatRows(headings: string[], rows: { ref: ObjectRef; cells: string[] }[], options: CsvOptions): string {
  const { headers, isTerminal } = options;
  const contexts = options.contexts || rows[0]?.ref.context !== undefined;
  const inBuilds = rows[0]?.ref.build !== undefined;
  const inFiles = inBuilds || rows[0]?.ref.file !== undefined;
  // In a file, the line tells the maps of an object apart.
  const hasPaths = rows.some(({ ref }) => ref.path && !isEvaluatedInFile(ref));
  const header = [
    ...(contexts ? ['context'] : []),
    'kind',
    'namespace',
    'name',
    ...headings,
    ...(inBuilds ? ['# build'] : []),
    ...(inFiles ? ['# file'] : []),
    ...(hasPaths ? ['# path'] : []),
  ];
  const cell = (text: string | undefined) => (text ? formatTableCell(text) : '');
  const body = rows.map(({ ref, cells }) => [
    ...[...(contexts ? [ref.context] : []), typeName(ref), ref.namespace, ref.name].map(cell),
    ...cells,
    ...(inBuilds ? [cell(ref.build)] : []),
    ...(inFiles ? [cell(fileAndLine(ref))] : []),
    ...(hasPaths ? [cell(ref.path)] : []),
  ]);
  // Without quotes, a spreadsheet may split a cell at a semicolon or a tab, and run the rest as a formula.
  const text = stringify(headers ? [header, ...body] : body, { quoted_match: /[\r\t;]/ });
  return isTerminal ? escapeLinesForTerminal(text) : text;
}
