import { parse } from 'csv-parse/sync';
import { quoted } from '../text/wording.ts';
import { errorMessage, UsageError } from '../util/errors.ts';

interface Row {
  cells: string[];
  /** As it was typed. */
  raw: string;
  line: number;
}

const ONE_A_LINE = 'Write one value on each line, in double quotes if it is meant as it stands.';

/** But for the joiners within emoji and some scripts. */
const INVISIBLE = /\p{Cc}|(?!(?<=\P{ASCII})[\u200C\u200D]\P{ASCII})\p{Cf}/u;

/** What an unquoted value looks like in a file that is not a list of values. */
const misreadings: [RegExp, string][] = [
  [/^([-*] |[[{])/, 'looks like YAML, JSON or Markdown'],
  [/^['‘“].*['’”]$|"/, 'has quotes in it'],
  [/\s#/, 'seems to end in a comment'],
  [/\s\s|\|/, 'looks like several columns'],
  [/^#(N\/A|[A-Z/0]+[!?])$/, 'is a spreadsheet error'],
];

/** The first column. A value that is missed widens `notin`, so a file that can be read in two ways is refused. */
export function parseListFile(text: string, file: string): Set<string> {
  const refuse = ({ line }: Row, cause: string, fix = ONE_A_LINE) =>
    new UsageError(`${file}, line ${line}: ${cause}`, fix);
  // Beside tabs, a spreadsheet does not quote a comma.
  const hasTabs = text.includes('\t');
  const rows = readRows(text, file, hasTabs ? ['\t'] : [',', ';']);
  const [first] = rows;
  if (!first) throw new UsageError(`the list in ${file} is empty`, 'Write one value on each line.');
  if (rows.length === 1 && first.cells.filter(Boolean).length > 1) {
    throw refuse(first, 'the only row has several columns, and may be a header or a list on one line');
  }

  let separator = hasTabs ? '\t' : undefined;
  for (const row of rows) {
    const [value = ''] = row.cells;
    if (value === '') throw refuse(row, 'the first column is empty', 'Fill it in, or remove the row or the column.');
    if (INVISIBLE.test(value)) {
      throw refuse(row, `${quoted(value)} holds a line break or an invisible character`, 'Type it again.');
    }
    if (row.raw.startsWith('"')) continue;
    const misreading = misreadings.find(([pattern]) => pattern.test(value));
    if (misreading) throw refuse(row, `${quoted(value)} ${misreading[1]}`);

    const [, sign, space] = (row.cells.length > 1 && hasTabs ? undefined : /([,;])( ?)/.exec(row.raw)) ?? [];
    separator ??= sign;
    if (sign && (space || sign !== separator)) {
      throw refuse(
        row,
        `the ${quoted(sign)} after ${quoted(value)} could end a column or be part of the value`,
        'Put the value in double quotes, and use one separator throughout.',
      );
    }
  }
  return new Set(rows.map(({ cells }) => cells[0] as string));
}

function readRows(text: string, file: string, delimiter: string[]): Row[] {
  const rows: Row[] = [];
  try {
    parse(text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n'), {
      delimiter,
      trim: true,
      raw: true,
      relax_quotes: true,
      relax_column_count: true,
      on_record: (parsed, { lines }) => {
        const { record, raw } = parsed as unknown as { record: string[]; raw: string };
        const cells = record.map((cell) => cell.trim());
        // `#tax` is a channel's name, so a comment needs its space.
        if (cells.some(Boolean) && !/^#+(\s|$)/.test(cells[0] ?? ''))
          rows.push({ cells, raw: raw.trim(), line: lines });
        return null;
      },
    });
  } catch (error) {
    throw new UsageError(
      `${file} is not valid CSV: ${errorMessage(error)}`,
      'Put a value that holds a quote in quotes, and double its own.',
    );
  }
  return rows;
}
