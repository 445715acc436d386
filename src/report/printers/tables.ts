import { type Outcome, ruleNames } from '../../model/decision.ts';
import { isAnnotations } from '../../model/field.ts';
import { isPrefixPattern } from '../../model/keys.ts';
import { fileAndLine, fullName, shortName, typeName } from '../../model/object.ts';
import { printable } from '../../text/printable.ts';
import { compareText } from '../../text/wording.ts';
import { describeFindings, visibleChanges } from '../changes.ts';
import { cut, fits, formatTable, WIDEST_COLUMN } from '../columns.ts';
import type { ResultLayout } from '../output-options.ts';
import { columnNames, formatValue, foundValue, isPathColumn, NONE } from '../values.ts';

interface Style extends ResultLayout {
  headers: boolean;
  /** The screen's width, where the results go to one. */
  width?: number;
}

type Column = [header: string, cell: (outcome: Outcome) => string];

/** Too wide for its screen, a table names the keys' prefix only once, or gives way to a block for each object. */
export function formatMatches(outcomes: Outcome[], style: Style): string {
  const names = columnNames(outcomes, style.asked);
  const { ref, steps } = outcomes[0] ?? {};
  const others: (Column | false)[] = [
    steps?.[0]?.name !== undefined && ['RULES', (outcome) => ruleNames(outcome.steps).join(', ')],
    ref?.file !== undefined && ['FILE', (outcome) => fileAndLine(outcome.ref) ?? ''],
    ref?.path !== undefined && ['PATH', (outcome) => outcome.ref.path ?? ''],
  ];
  const tableWithout = (prefix: string) =>
    formatColumns(
      outcomes,
      [
        ...nameColumns(outcomes, style),
        ...valueColumns(names, style, prefix),
        ...others.filter((one) => one !== false),
      ],
      style,
    );

  const table = tableWithout('');
  const { width, headers } = style;
  if (width === undefined || !headers || names.length === 0 || fits(table, width)) return table;
  const prefix = names
    .map((name) => /^[^.].*\//.exec(name)?.[0])
    .find((one) => one && names.filter((name) => name.startsWith(one)).length > 1);
  const narrower = prefix && `* is ${printable(prefix)}\n${tableWithout(prefix)}`;
  if (narrower && fits(narrower, width)) return narrower;
  return outcomes.map((outcome) => formatBlock(outcome, names, style.namespaces, width)).join('');
}

/** One table for each kind, with the columns that the server gives it. */
export function formatWide(outcomes: Outcome[], style: Style, withResults: boolean): string {
  const kinds = [...new Set(outcomes.map(({ ref }) => typeName(ref)))];
  const tables = kinds.map((kind) => {
    const ofKind = outcomes.filter(({ ref }) => typeName(ref) === kind);
    const served = (ofKind.find(({ row }) => row)?.row?.columns ?? []).flatMap((name, index): Column[] =>
      name.toLowerCase() === 'name' ? [] : [[name.toUpperCase(), ({ row }) => formatCell(row?.cells[index])]],
    );
    const values = valueColumns(columnNames(ofKind, style.asked), style);
    const results: Column[] = withResults ? [['RESULT', ({ result }) => result]] : [];
    return formatColumns(ofKind, [...nameColumns(ofKind, style), ...served, ...values, ...results], style);
  });
  return tables.join('\n');
}

/** The matches by their values or, for a lone prefix, by the keys that they hold. */
export function formatCounts(outcomes: Outcome[], patterns: string[], style: Style): string {
  const [first = ''] = patterns;
  const countsKeys = patterns.length === 1 && isPrefixPattern(first) && !isPathColumn(first);
  const names = countsKeys ? ['key'] : columnNames(outcomes, patterns);
  const counts = new Map<string, { cells: string[]; count: number }>();
  for (const outcome of outcomes) {
    const rows = countsKeys
      ? Object.keys(outcome.shown ?? {}).map((key) => [key])
      : [names.map((name) => formatValue(foundValue(outcome, name)))];
    for (const cells of rows)
      counts.set(cells.join('\0'), { cells, count: (counts.get(cells.join('\0'))?.count ?? 0) + 1 });
  }
  const sorted = [...counts].sort(([a, one], [b, other]) => other.count - one.count || compareText(a, b));
  return formatTable(
    [...names.map((name) => name.toUpperCase()), 'COUNT'],
    sorted.map(([, { cells, count }]) => [...cells, String(count)]),
    style,
  );
}

function nameColumns([first]: Outcome[], { namespaces, kinds }: Style): Column[] {
  const columns: (Column | false)[] = [
    first?.ref.context !== undefined && ['CONTEXT', ({ ref }) => ref.context ?? ''],
    namespaces && ['NAMESPACE', ({ ref }) => ref.namespace ?? NONE],
    ['NAME', ({ ref }) => (kinds && ref.kind ? shortName(ref) : ref.name || NONE)],
  ];
  return columns.filter((column) => column !== false);
}

function valueColumns(names: string[], { width }: Style, prefix = ''): Column[] {
  return names.map((name) => [
    (prefix && name.startsWith(prefix) ? `*${name.slice(prefix.length)}` : name).toUpperCase(),
    (outcome) => cut(formatValue(valueAsEdited(outcome, name)), width ? WIDEST_COLUMN : Number.POSITIVE_INFINITY),
  ]);
}

/** A value that does not fit beside its key gets a line of its own. */
function formatBlock(outcome: Outcome, names: string[], withNamespace: boolean, width: number): string {
  const lines = names.flatMap((name) => {
    const value = foundValue(outcome, name);
    if (value === null) return [];
    const [key, text] = [`  ${printable(name)}:`, formatValue(value)];
    return key.length + text.length < width ? `${key} ${text}` : [key, cut(`    ${text}`, width)];
  });
  return `${[printable(fullName(outcome.ref, withNamespace) + describeFindings(outcome)), ...lines].join('\n')}\n`;
}

function valueAsEdited(outcome: Outcome, name: string): string | null {
  const takesEffect = outcome.result === 'planned' || outcome.result === 'changed';
  const change = takesEffect && visibleChanges(outcome).find(({ key, field }) => key === name && isAnnotations(field));
  return change ? change.to : foundValue(outcome, name);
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
