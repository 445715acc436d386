import { expect, test } from 'vitest';
import { parseValueMap } from '../../src/edit/value-map.ts';
import { thrownMessage } from '../support/sheet.js';

const pairsOf = (text) =>
  Object.fromEntries([...parseValueMap(text, 'map.csv').map].map(([oldValue, { value }]) => [oldValue, value]));

test.for(
  Object.entries({
    plain: 'a,b\n007,1.10\n',
    'a BOM and CRLF': '\uFEFFa,b\r\n007,1.10\r\n',
    'mixed line ends': 'a,b\r007,1.10\n',
    semicolons: 'a;b\n007;1.10',
    tabs: 'a\tb\n007\t1.10\n',
    quotes: '"a","b"\n"007", "1.10"\n',
    spaces: ' a , b \n007\u00a0,  1.10\n',
    'empty rows and columns': '\n,,\na,b,\n  \n007,1.10,\n,,\n',
    'a title': 'Owners, 2027\na;b\n007;1.10\n',
    'a padded title': 'Owners\t\n\t\na\tb\n007\t1.10\n',
    "Excel's separator line": 'sep=;\na;b\n007;1.10\n',
    'a title with quotes': 'The "big" move\na,b\n007,1.10\n',
    'an empty first column': ',a,b\n,007,1.10\n',
    'a repeated row': 'a,b\n007,1.10\na,b\n',
  }),
)('a map with %s gives the same result', ([, text]) => {
  expect(pairsOf(text)).toEqual({ a: 'b', '007': '1.10' });
});

test('a value may hold a separator that the file does not use', () => {
  expect(pairsOf('old\tnew\na,b\tc;d\n')).toEqual({ old: 'new', 'a,b': 'c;d' });
  expect(pairsOf('Owners, Q3\na;b\n')).toEqual({ a: 'b' });
  expect(pairsOf('a\tb,c\n')).toEqual({ a: 'b,c' });
  expect(pairsOf('"a";"b,c"\n')).toEqual({ a: 'b,c' });
  expect(pairsOf('"a,b",c\n')).toEqual({ 'a,b': 'c' });
});

test('a header with the columns the other way round gets a warning', () => {
  expect(parseValueMap('New owner,Old owner\nb,a\n', 'map.csv').warnings).toMatchObject([
    { code: 'reversed-map-columns', locations: [{ file: 'map.csv', line: 1 }] },
  ]);
});

test('a row with no new value is skipped with a warning', () => {
  const { map, warnings } = parseValueMap('a,b\nc,\n', 'map.csv');
  expect([...map.keys()]).toEqual(['a']);
  expect(warnings).toMatchObject([{ code: 'incomplete-map-row', details: { cell: 'c' }, locations: [{ line: 2 }] }]);
});

test.for([
  ['a,b\n\na,c\n', /line 3: this row changes "a" to "c", but line 1 changes it to "b"/],
  ['a,b\nc,d,note\n', /line 2: a third column holds "note"/],
  ['a,b\n"c,d\n', /not valid CSV.*line 2/],
  ['a,b;c\n', /could separate its columns/],
  ['a,#N/A\n', /line 1: .*spreadsheet error/],
  ['a b\n', /no row with an old and a new value/],
  ['', /no row/],
])('%j is refused', ([text, expectedMessage]) => {
  expect(thrownMessage(() => pairsOf(text))).toMatch(expectedMessage);
});
