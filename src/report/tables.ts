import { isAnnotations } from '../model/field.ts';
import { covers, isPrefix } from '../model/keys.ts';
import { placeInFile, shortName, typeName, valueAt } from '../model/object.ts';
import { type Outcome, ruleNames } from '../model/verdict.ts';
import { printable } from '../printable.ts';
import { compareText } from '../wording.ts';
import { formatValue, visibleChanges } from './changes.ts';
import type { Layout } from './format.ts';

const NONE = '<none>';
const WIDEST_COLUMN = 100;

interface Style extends Layout {
  headers: boolean;
  /** Whether long values are cut short, as they are on a screen. */
  shorten: boolean;
}

type Column = [header: string, cell: (outcome: Outcome) => string];

export function formatMatches(outcomes: Outcome[], style: Style): string {
  const files: Column[] = outcomes[0]?.ref.file ? [['FILE', ({ ref }) => placeInFile(ref) ?? '']] : [];
  if (outcomes[0]?.ref.path) files.push(['PATH', ({ ref }) => ref.path ?? '']);
  const rules: Column[] = outcomes[0]?.steps[0]?.name ? [['RULES', ({ steps }) => ruleNames(steps).join(', ')]] : [];
  const columns = [...nameColumns(outcomes, style), ...annotationColumns(outcomes, style), ...rules, ...files];
  return formatColumns(outcomes, columns, style);
}

/** One table for each kind, with the columns that the server gives it. */
export function formatWide(outcomes: Outcome[], style: Style, withResults: boolean): string {
  const kinds = [...new Set(outcomes.map(({ ref }) => typeName(ref)))];
  const tables = kinds.map((kind) => {
    const ofKind = outcomes.filter(({ ref }) => typeName(ref) === kind);
    const served = (ofKind.find(({ row }) => row)?.row?.columns ?? []).flatMap((name, index): Column[] =>
      name.toLowerCase() === 'name' ? [] : [[name.toUpperCase(), ({ row }) => formatCell(row?.cells[index])]],
    );
    const results: Column[] = withResults ? [['RESULT', ({ result }) => result]] : [];
    return formatColumns(
      ofKind,
      [...nameColumns(ofKind, style), ...served, ...annotationColumns(ofKind, style), ...results],
      style,
    );
  });
  return tables.join('\n');
}

export function formatCounts(outcomes: Outcome[], key: string, style: Style): string {
  const counts = new Map<string, number>();
  for (const { annotations } of outcomes) {
    const value = formatAnnotation(valueAt(annotations, key), false);
    counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  const rows = [...counts].sort(([a, first], [b, second]) => second - first || compareText(a, b));
  return formatTable(
    [key.toUpperCase(), 'COUNT'],
    rows.map(([value, count]) => [value, String(count)]),
    style,
  );
}

function nameColumns(outcomes: Outcome[], { namespaces, kinds }: Style): Column[] {
  const context: Column[] = outcomes[0]?.ref.context ? [['CONTEXT', ({ ref }) => ref.context ?? '']] : [];
  const name: Column = ['NAME', ({ ref }) => (kinds && ref.kind ? shortName(ref) : ref.name || NONE)];
  return namespaces ? [...context, ['NAMESPACE', ({ ref }) => ref.namespace ?? NONE], name] : [...context, name];
}

function annotationColumns(outcomes: Outcome[], { asked, shorten }: Style): Column[] {
  const found = [...new Set(outcomes.flatMap(({ annotations }) => Object.keys(annotations)))].sort(compareText);
  const keys = asked.flatMap((pattern) => (isPrefix(pattern) ? found.filter((key) => covers(pattern, key)) : pattern));
  return [...new Set(keys)].map((key) => [
    key.toUpperCase(),
    (outcome) => formatAnnotation(valueAsEdited(outcome, key), shorten),
  ]);
}

function valueAsEdited(outcome: Outcome, key: string): string | null {
  const takesEffect = outcome.result === 'planned' || outcome.result === 'changed';
  const change = takesEffect && visibleChanges(outcome).find((one) => one.key === key && isAnnotations(one.field));
  return change ? change.to : valueAt(outcome.annotations, key);
}

function formatAnnotation(value: string | null, shorten: boolean): string {
  const text = value === null ? NONE : formatValue(value);
  return shorten && text.length > WIDEST_COLUMN ? `${text.slice(0, WIDEST_COLUMN - 1)}…` : text;
}

function formatCell(cell: unknown): string {
  if (cell === null || cell === undefined) return NONE;
  return typeof cell === 'object' ? JSON.stringify(cell) : String(cell);
}

function formatColumns(outcomes: Outcome[], columns: Column[], style: Style): string {
  const rows = outcomes.map((outcome) => columns.map(([, cell]) => cell(outcome)));
  return formatTable(
    columns.map(([header]) => header),
    rows,
    style,
  );
}

export function formatTable(header: string[], body: string[][], { headers }: Pick<Style, 'headers'>): string {
  if (body.length === 0) return '';
  const rows = (headers ? [header, ...body] : body).map((row) => row.map(printable));
  // One huge value must not pad every other row to its width.
  const widths = header.map((_, column) =>
    Math.min(
      WIDEST_COLUMN,
      rows.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), 0),
    ),
  );
  return rows
    .map(
      (row) =>
        `${row
          .map((cell, column) => cell.padEnd(widths[column] ?? 0))
          .join('   ')
          .trimEnd()}\n`,
    )
    .join('');
}
