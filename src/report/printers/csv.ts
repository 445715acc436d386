import { stringify } from 'csv-stringify/sync';
import type { Outcome } from '../../model/decision.ts';
import { fileAndLine, type ObjectRef, typeName } from '../../model/object.ts';
import { holdsSecretData } from '../../model/secrets.ts';
import { cellFor } from '../../rules/table/cell.ts';
import { headingFor } from '../../rules/table/header.ts';
import { escapeControls } from '../../text/printable.ts';
import { visibleChanges } from '../changes.ts';
import { columnNames, foundValue, isPathColumn } from '../values.ts';

interface Style {
  asked: string[];
  contexts: boolean;
  headers: boolean;
  toScreen: boolean;
}

/** A table that `--table` reads back to the same values. An empty cell leaves a key alone, so it stands for an absent one. */
export function formatMatchesCsv(outcomes: Outcome[], style: Style): string {
  const names = columnNames(outcomes, style.asked);
  const rows = outcomes.map((outcome) => {
    const values = names.map((name) => (holdsSecretData(outcome.ref, name) ? null : foundValue(outcome, name)));
    return { ref: outcome.ref, cells: values.map((value) => (value === null ? '' : cellFor(value))) };
  });
  return formatRows(
    names.map((name) => (isPathColumn(name) ? name : headingFor(name))),
    rows,
    style,
  );
}

export function formatChangesCsv(outcomes: Outcome[], style: Style & { shown: string[] }): string {
  const names = columnNames(outcomes, style.shown);
  const rows = outcomes.flatMap((outcome) =>
    visibleChanges(outcome).map(({ field, key, from, to }) => ({
      ref: outcome.ref,
      cells: [outcome.result, field, key, from, to, ...names.map((name) => foundValue(outcome, name))].map(cellFor),
    })),
  );
  return formatRows(['result', 'field', 'key', 'from', 'to', ...names], rows, style);
}

function formatRows(headings: string[], rows: { ref: ObjectRef; cells: string[] }[], style: Style): string {
  const { headers, toScreen } = style;
  const contexts = style.contexts || rows[0]?.ref.context !== undefined;
  const inFiles = rows[0]?.ref.file !== undefined;
  const header = [
    ...(contexts ? ['context'] : []),
    'kind',
    'namespace',
    'name',
    ...headings,
    ...(inFiles ? ['# file'] : []),
  ];
  const cell = (text: string | undefined) => (text ? cellFor(text) : '');
  const body = rows.map(({ ref, cells }) => [
    ...[...(contexts ? [ref.context] : []), typeName(ref), ref.namespace, ref.name].map(cell),
    ...cells,
    ...(inFiles ? [cell(fileAndLine(ref))] : []),
  ]);
  // A spreadsheet may split at a semicolon or a tab too, and run what follows.
  const text = stringify(headers ? [header, ...body] : body, { quoted_match: /[\r\t;]/ });
  return toScreen ? escapeControls(text) : text;
}
