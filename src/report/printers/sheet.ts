import { stringify } from 'csv-stringify/sync';
import { DELETION } from '../../manifests/edit/scalars.ts';
import type { Outcome } from '../../model/decision.ts';
import { typeName } from '../../model/object.ts';
import { ANY } from '../../rules/table/cell.ts';
import { headingFor } from '../../rules/table/header.ts';
import { mapName } from '../../rules/table/origin.ts';
import { sheetCellFor, staysText } from '../../rules/table/sheet-cell.ts';
import { columnNames, foundValue, isPathColumn } from '../values.ts';

interface SheetStyle {
  asked: string[];
  podTemplate?: boolean;
  toScreen: boolean;
}

/** `-o sheet`: a table in which each key has a `was` column, and each row says where it came from. */
export function formatSheet(outcomes: Outcome[], { asked, podTemplate = false, toScreen }: SheetStyle): string {
  const names = columnNames(outcomes, asked);
  const inFiles = outcomes[0]?.ref.file !== undefined;
  const header = [
    ...(inFiles ? [] : ['context']),
    'kind',
    'namespace',
    'name',
    ...names.flatMap(headingsFor),
    ...(inFiles ? ['in file'] : []),
    'in map',
  ];
  const cellOrEmpty = (text: string | undefined) => (text ? sheetCellFor(text) : '');
  const rows = outcomes.map((outcome) => {
    const { ref } = outcome;
    return [
      ...(inFiles ? [] : [cellOrEmpty(ref.context) || ANY]),
      ...[typeName(ref), ref.namespace, ref.name].map(cellOrEmpty),
      ...names.flatMap((name) => cellsFor(outcome, name)),
      ...(inFiles ? [cellOrEmpty(ref.file)] : []),
      sheetCellFor(mapName(ref, podTemplate)),
    ];
  });
  // A spreadsheet may split at a semicolon too, and run what follows.
  const text = stringify([header, ...rows], { quoted_match: /;/ });
  // Without a byte order mark, a spreadsheet may read UTF-8 as the system's own encoding.
  return !toScreen && /\P{ASCII}/u.test(text) ? `\ufeff${text}` : text;
}

function headingsFor(name: string): string[] {
  if (isPathColumn(name)) return [name];
  return [staysText(name) ? headingFor(name) : `set ${name}`, `was ${name}`];
}

function cellsFor(outcome: Outcome, name: string): string[] {
  const value = foundValue(outcome, name);
  const cell = value === null || value === DELETION ? '' : sheetCellFor(value);
  return isPathColumn(name) ? [cell] : [cell, cell];
}
