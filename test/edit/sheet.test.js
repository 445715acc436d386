import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { looksRespelled } from '../../src/advisors/respelling.ts';
import { RowIndex } from '../../src/rules/table/look-up.ts';
import { parseTable } from '../../src/rules/table/read.ts';
import { sheetCellFor } from '../../src/rules/table/sheet-cell.ts';
import '../support/seed.js';

test('a cell reads back as its value, and holds no formula and no control character', () => {
  const value = fc.oneof(
    fc.constantFrom('<none>', '*', '#N/A', 'match a', 'json:"a"', 'json:"'),
    fc.string({ unit: fc.constantFrom(...'=+-@\'",;\t\r\n a1#\\\u00a0\ufeff\u001b😀') }),
  );
  fc.assert(
    fc.property(value, value, (was, typed) => {
      const cells = [sheetCellFor(typed), sheetCellFor(was)];
      for (const cell of cells) expect(cell).not.toMatch(/^[=+\-@]|[^\P{Cc}\n]/u);
      const [row] = parseTable(
        stringify([
          ['kind', 'name', 'k', 'was k'],
          ['cm', 'a', ...cells],
        ]),
        't.csv',
      ).rows;
      expect([...row.values, ...row.oldValues]).toEqual(was === typed ? [undefined, undefined] : [typed, was]);
    }),
  );
});

test('a label column has a was column of its own', () => {
  const [row] = parseTable('name,k,label k,was label k\na,1,2,3\n', 't.csv').rows;
  expect(row).toMatchObject({ values: ['1', '2'], oldValues: [undefined, '3'] });
});

test.for([
  ['true', 'TRUE'],
  ['80,443', '80443'],
  ['1.10', '1.1'],
  ['50%', '50.00%'],
  ['10:30', '10:30:00 AM'],
  ['22:30', '10:30:00 PM'],
  ['007', '7'],
  ['1e3', '1.00E+03'],
  ['123456789012', '1.23457E+11'],
  ['+1', '1'],
  ['2024-01-02', '1/2/2024'],
  ['2024-01-02', '02.01.24'],
  ['1/2', '01/02/26'],
  ['mar-1', '1-Mar'],
])('%s to %s looks like a respelling', ([from, to]) => {
  expect(looksRespelled(from, to)).toBe(true);
});

test.for([
  ['true', 'false'],
  ['80', '443'],
  ['1.10', '1.11'],
  ['10:30', '11:30'],
  ['2024-01-02', '2024-02-01'],
  ['2024-01-02', '3/4/2024'],
  ['team', 'Team'],
  ['1.2.3', '1.2.4'],
  ['10.0.0.1', '10.0.0.10'],
])('%s to %s is an ordinary edit', ([from, to]) => {
  expect(looksRespelled(from, to)).toBe(false);
});

test.for([
  (number) => `env=prod,app=a${number}`,
  (number) => `app=a${number},env=prod`,
  (number) => `env in (prod,stage),app in (a${number},b${number})`,
  (number) => `env=prod,row=r${Math.floor(number / 50)},column=c${number % 50}`,
])('one row is tried for each object, however many share a label: form %#', (selectorOf) => {
  const numbers = [...Array(2000).keys()];
  const text = `selector,owner\n${numbers.map((number) => `"${selectorOf(number)}",x\n`).join('')}`;
  const index = new RowIndex(parseTable(text, 't.csv').rows, []);
  let tried = 0;
  const lines = numbers.map((number) => {
    const labels = { env: 'prod', app: `a${number}`, row: `r${Math.floor(number / 50)}`, column: `c${number % 50}` };
    return index.find({ metadata: { labels } }, { name: 'a' }, () => ++tried > 0)?.line;
  });
  expect([tried, lines]).toEqual([numbers.length, numbers.map((number) => number + 2)]);
});
