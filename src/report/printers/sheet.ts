import { stringify } from 'csv-stringify/sync';
import { typeName } from '../../model/object.ts';
import type { ObjectResult } from '../../model/object-result.ts';
import { ANY_VALUE_CELL } from '../../rules/table/cell.ts';
import { headingForAnnotation } from '../../rules/table/header.ts';
import { annotationMapName } from '../../rules/table/origin.ts';
import { formatSheetCell, spreadsheetReadsAsText } from '../../rules/table/sheet-cell.ts';
import { columnNames, readOnlyHeading, valueBeforeEdit } from '../values.ts';

interface SheetOptions {
  columns: string[];
  podTemplate?: boolean;
  isTerminal: boolean;
}

/** `-o sheet`: a table in which each key has a `was` column, and each row says where it came from. */
export function formatSheet(
  objects: ObjectResult[],
  { columns, podTemplate = false, isTerminal }: SheetOptions,
): string {
  const names = columnNames(objects, columns);
  // A built object goes back to its build. Which file gets the edit is decided then.
  const origin = (['build', 'file'] as const).find((key) => objects[0]?.ref[key] !== undefined);
  const header = [
    ...(origin ? [] : ['context']),
    'kind',
    'namespace',
    'name',
    ...names.flatMap(headingsFor),
    ...(origin ? [`in ${origin}`] : []),
    'in map',
  ];
  const cellOrEmpty = (text: string | undefined) => (text ? formatSheetCell(text) : '');
  const rows = objects.map((object) => {
    const { ref } = object;
    return [
      ...(origin ? [] : [cellOrEmpty(ref.context) || ANY_VALUE_CELL]),
      ...[typeName(ref), ref.namespace, ref.name].map(cellOrEmpty),
      ...names.flatMap((name) => cellsFor(object, name)),
      ...(origin ? [cellOrEmpty(ref[origin])] : []),
      formatSheetCell(annotationMapName(ref, podTemplate)),
    ];
  });
  // Without quotes, a spreadsheet may split a cell at a semicolon, and run the rest as a formula.
  const text = stringify([header, ...rows], { quoted_match: /;/ });
  // Without a byte order mark, a spreadsheet may read UTF-8 as the system's own encoding.
  return !isTerminal && /\P{ASCII}/u.test(text) ? `\ufeff${text}` : text;
}

function headingsFor(name: string): string[] {
  const heading = readOnlyHeading(name);
  if (heading) return [heading];
  return [spreadsheetReadsAsText(name) ? headingForAnnotation(name) : `set ${name}`, `was ${name}`];
}

function cellsFor(object: ObjectResult, name: string): string[] {
  const value = valueBeforeEdit(object, name);
  const cell = value === null ? '' : formatSheetCell(value);
  return readOnlyHeading(name) ? [cell] : [cell, cell];
}
