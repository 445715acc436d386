import { expect, test } from 'vitest';
import { parseTable } from '../../../src/rules/table/read.ts';
import { RowIndex } from '../../../src/rules/table/row-index.ts';

test.for([
  (number) => `env=prod,app=a${number}`,
  (number) => `app=a${number},env=prod`,
  (number) => `env in (prod,stage),app in (a${number},b${number})`,
  (number) => `env=prod,row=r${Math.floor(number / 50)},column=c${number % 50}`,
])('only one row is tried for each object, even if many rows share a label: selector form %#', (selectorOf) => {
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
