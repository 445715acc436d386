import { type CsvRow, readCsv } from '../formats/csv.ts';
import { quoted } from '../text/wording.ts';
import { UsageError } from '../util/errors.ts';

const LIST_FORMAT_HINT =
  'Write one value on each line. To use a value exactly as it is written, put it in double quotes.';

/** Control and format characters. Zero-width joiners are allowed inside emoji and the scripts that need them. */
const INVISIBLE_CHARACTER = /\p{Cc}|(?!(?<=\P{ASCII})[\u200C\u200D]\P{ASCII})\p{Cf}/u;

/** Patterns in an unquoted value which suggest that the file is not a plain list of values. */
const suspiciousPatterns = [
  { pattern: /^([-*] |[[{])/, problem: 'looks like YAML, JSON or Markdown' },
  { pattern: /^['‘“].*['’”]$|"/, problem: 'has quotes in it' },
  { pattern: /\s#/, problem: 'seems to end in a comment' },
  { pattern: /\s\s|\|/, problem: 'looks like several columns' },
  { pattern: /^#(N\/A|[A-Z/0]+[!?])$/, problem: 'is a spreadsheet error' },
];

/**
 * Returns the values in the first column of the file of `KEY in @FILE`. If a value were misread, `notin` would select too
 * many objects. So a file that can be read in two ways is refused.
 */
export function parseValueListFile(text: string, file: string): Set<string> {
  const errorAt = ({ line }: CsvRow, message: string, hint = LIST_FORMAT_HINT) =>
    new UsageError(message, hint).at({ file, line });
  // When a spreadsheet separates columns with tabs, it does not quote the commas in values.
  const hasTabs = text.includes('\t');
  const csv = readCsv(text.replace(/\r\n?/g, '\n'), file, { delimiters: [hasTabs ? '\t' : ',;'], keepsRawText: true });
  const rows = csv.rows.filter((row) => !isComment(row));
  const [firstRow] = rows;
  if (!firstRow) throw new UsageError(`the list in ${file} is empty`, 'Write one value on each line.');
  if (rows.length === 1 && firstRow.cells.filter(Boolean).length > 1) {
    throw errorAt(firstRow, 'the only row has several columns, so it may be a header, or a whole list on one line');
  }

  let fileSeparator = hasTabs ? '\t' : undefined;
  for (const row of rows) {
    const { cells, rawText = '' } = row;
    const [value = ''] = cells;
    if (value === '') throw errorAt(row, 'the first column is empty', 'Fill it in, or remove the row or the column.');
    if (INVISIBLE_CHARACTER.test(value)) {
      throw errorAt(row, `${quoted(value)} contains a line break or an invisible character`, 'Write the value again.');
    }
    if (rawText.startsWith('"')) continue;
    const suspicious = suspiciousPatterns.find(({ pattern }) => pattern.test(value));
    if (suspicious) throw errorAt(row, `the value ${quoted(value)} ${suspicious.problem}`);

    if (hasTabs && cells.length > 1) continue;
    const [, separator, spaceAfterSeparator] = /([,;])( ?)/.exec(rawText) ?? [];
    fileSeparator ??= separator;
    if (separator && (spaceAfterSeparator || separator !== fileSeparator)) {
      throw errorAt(
        row,
        `the ${quoted(separator)} after ${quoted(value)} could end a column or be part of the value`,
        'Put the value in double quotes, and use the same separator in the whole file.',
      );
    }
  }
  return new Set(rows.map(({ cells }) => cells[0] as string));
}

/** A comment needs a space after its `#`, because a value such as the Slack channel `#tax` begins with `#` too. */
function isComment({ cells }: CsvRow): boolean {
  return /^#+(\s|$)/.test(cells[0] ?? '');
}
