import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseTable } from '../../../src/rules/table/read.ts';
import { formatSheetCell } from '../../../src/rules/table/sheet-cell.ts';
import '../../support/seed.js';

test('a sheet cell is read back as its value, and has no formula and no control character', () => {
  const value = fc.oneof(
    fc.constantFrom('<none>', '*', '#N/A', 'match a', 'json:"a"', 'json:"'),
    fc.string({ unit: fc.constantFrom(...'=+-@\'",;\t\r\n a1#\\\u00a0\ufeff\u001b😀') }),
  );
  fc.assert(
    fc.property(value, value, (was, typed) => {
      const cells = [formatSheetCell(typed), formatSheetCell(was)];
      for (const cell of cells) expect(cell).not.toMatch(/^[=+\-@]|[^\P{Cc}\n]/u);
      const [row] = parseTable(
        stringify([
          ['kind', 'name', 'k', 'was k'],
          ['cm', 'a', ...cells],
        ]),
        't.csv',
      ).rows;
      expect([...row.newValues, ...row.oldValues]).toEqual(was === typed ? [undefined, undefined] : [typed, was]);
    }),
  );
});

test('a label column is paired with "was label KEY"', () => {
  const [row] = parseTable('name,k,label k,was label k\na,1,2,3\n', 't.csv').rows;
  expect(row).toMatchObject({ newValues: ['1', '2'], oldValues: [undefined, '3'] });
});

test('an emptied cell changes nothing, and gets a warning if the key had a value', () => {
  const { rows, warnings } = parseTable('name,k,was k\na,,1\nb,,<none>\n', 't.csv');
  expect(rows.map(({ newValues }) => newValues)).toEqual([[undefined], [undefined]]);
  expect(warnings).toMatchObject([
    { code: 'emptied-cell', details: { key: 'k' }, locations: [{ line: 2, column: 'B' }] },
  ]);
});
