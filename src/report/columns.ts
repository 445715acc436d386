import { escapeForTerminal } from '../text/printable.ts';

export const MAX_COLUMN_WIDTH = 100;

/** Aligns the columns with three spaces between them, as kubectl does. */
export function formatTable(header: string[], body: string[][], { headers }: { headers: boolean }): string {
  if (body.length === 0) return '';
  const rows = (headers ? [header, ...body] : body).map((row) => row.map(escapeForTerminal));
  // The limit keeps one very long value from making every other row as wide.
  const widths = header.map((_, column) =>
    Math.min(
      MAX_COLUMN_WIDTH,
      rows.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), 0),
    ),
  );
  const padCells = (row: string[]) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0));
  return rows.map((row) => `${padCells(row).join('   ').trimEnd()}\n`).join('');
}

export function cutToWidth(text: string, width: number): string {
  return text.length > width ? `${text.slice(0, width - 1).replace(/\p{Surrogate}$/u, '')}…` : text;
}

export function fitsWidth(text: string, width: number): boolean {
  return text.split('\n').every((line) => line.length <= width);
}
