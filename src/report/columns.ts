import { printable } from '../text/printable.ts';

export const WIDEST_COLUMN = 100;

/** Columns with three spaces between, as kubectl prints them. */
export function formatTable(header: string[], body: string[][], { headers }: { headers: boolean }): string {
  if (body.length === 0) return '';
  const rows = (headers ? [header, ...body] : body).map((row) => row.map(printable));
  // One huge value must not pad every other row to its width.
  const widths = header.map((_, column) =>
    Math.min(
      WIDEST_COLUMN,
      rows.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), 0),
    ),
  );
  const padded = (row: string[]) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0));
  return rows.map((row) => `${padded(row).join('   ').trimEnd()}\n`).join('');
}

export function cut(text: string, width: number): string {
  return text.length > width ? `${text.slice(0, width - 1).replace(/\p{Surrogate}$/u, '')}…` : text;
}

export function fits(table: string, width: number): boolean {
  return table.split('\n').every((line) => line.length <= width);
}
