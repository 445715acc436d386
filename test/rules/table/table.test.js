import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { compileRule } from '../../../src/rules/compile.ts';
import { formatTableCell } from '../../../src/rules/table/cell.ts';
import { headingForAnnotation } from '../../../src/rules/table/header.ts';
import { parseTable } from '../../../src/rules/table/read.ts';
import { RowIndex } from '../../../src/rules/table/row-index.ts';
import { evaluatorOf } from '../../support/options.js';
import { thrownMessage } from '../../support/sheet.js';
import '../../support/seed.js';

const folder = mkdtempSync(path.join(tmpdir(), 'table-'));
afterAll(() => rmSync(folder, { recursive: true }));

function evaluatorForTable(text, ...flags) {
  writeFileSync(path.join(folder, 't.csv'), text);
  return evaluatorOf(['cm', '--table', path.join(folder, 't.csv'), ...flags]);
}
const objectWith = (annotations, labels, kind = 'ConfigMap') => ({
  apiVersion: 'v1',
  kind,
  metadata: { name: 'a', annotations, labels },
});
const rowsOf = (text) => parseTable(text, 't.csv').rows;

test.for(
  Object.entries({
    plain: 'match owner,owner\na,0080\n<none>,b\n',
    'a BOM and CRLF': '\uFEFFmatch owner,owner\r\na,0080\r\n<none>,b\r\n',
    'a separator line': 'sep=;\nmatch owner;owner\na;0080\n<none>;b',
    tabs: 'match owner\towner\na\t0080\n<none>\tb\n',
    'capitals and odd spaces': 'MATCH\u00a0owner , Set owner\n"a" ,0080\u00a0\n<None>, "b"\n',
    margins: ',,,\n,match owner,owner,\n\n,a,0080,\n,<none>,b,\n,,,\n',
    'titles that could be headings': 'Name\nMatch owners,\nOwners, Q3\nmatch owner,owner\na,0080\n<none>,b\n',
    notes: 'match owner,# why,owner,.spec.x\na,#N/A,0080,1\n,a remark,,\n<none>,,b\n',
    'a repeated row': 'match owner,owner\na,0080\n<none>,b\na,0080\n',
  }),
)('a table with %s gives the same rows', ([, text]) => {
  expect(rowsOf(text).map(({ matchValues, newValues }) => [...matchValues, ...newValues])).toEqual([
    ['a', '0080'],
    [null, 'b'],
  ]);
});

test.for([
  ['match owner,owner\na,"b\r\nc"\n\n,d\n', 'line 5, column A: the match cell is empty'],
  ['namespace,owner\n,b\n', 'line 2, column A: the namespace cell is empty'],
  ['namespace,name,owner\n,*,b\n', 'line 2, column A: the namespace cell is empty'],
  ['selector,owner\n,b\n', 'line 2, column A: the row has no condition'],
  ['selector,owner\napp!=,b\n', 'line 2, column A: the selector has an empty value'],
  ['selector,x\n"a=1,b",b\n"b, a == 1",c\n', 'line 3, column B: line 2 has the same conditions'],
  ['name,New owner\na,b\n', 'line 1, column B: "New owner" is not a heading'],
  ['name,namepsace,owner\na,b,c\n', 'column B: the heading "namepsace" could be meant as "namespace"'],
  ['name,match_owner,owner\na,b,c\n', 'column B: the heading "match_owner" could be meant as "match KEY"'],
  ['name,match a/*\na,b\n', 'column B: match takes one exact key'],
  ['name,#REF!,owner\na,b,c\n', 'column B: the heading is the spreadsheet error'],
  ['name,owner,set owner\na,b,c\n', 'column C: the heading "set owner" repeats column B'],
  ['name,owner\na,b,c\n', 'line 2, column C: "c" is in a column with no heading'],
  ['name,,owner\na,b,c\n', 'line 2, column B: "b" is in a column with no heading'],
  ['name,label team\na,b c\n', 'line 2, column B: label team "b c"'],
  ['name,owner\na,#N/A\n', 'line 2, column B: the cell is the spreadsheet error'],
  ['kind,owner\nsvc/a,b\n', 'line 2, column A: "svc/a" names an object'],
  ['name,owner\n<none>,b\n', 'line 2, column A: a name cannot be'],
  ['Name,Reorg\nmatch owner,owner\na,b\n', 'line 2: this row looks like a header'],
  ['Context,prod\nnamespace,owner\na,b\n', 'line 2: this row looks like a header'],
  ['mach owner,scope\na,namespace\nb,cluster\n', 'line 1: the table has no header: the row "mach owner", "scope"'],
  ['name,owner\n', 'no row under its header'],
  ['name,owner\na,"b\n', 'not valid CSV'],
  ['', 'is empty'],
])('%j is refused', ([text, expectedMessage]) => {
  expect(thrownMessage(() => rowsOf(text))).toContain(expectedMessage);
});

test('too many rows are refused', { timeout: 30_000 }, () => {
  expect(() => rowsOf(`name\n${'a\n'.repeat(200_001)}`)).toThrow('limit of 200000 rows');
});

test('a rounded number stays text, with a warning', () => {
  const { rows, warnings } = parseTable('kind,id\nNamespace,1.23E+11\n', 't.csv');
  expect(rows[0].newValues).toEqual(['1.23E+11']);
  expect(warnings).toMatchObject([
    { code: 'rounded-number', details: { cell: '1.23E+11' }, locations: [{ file: 't.csv', line: 2, column: 'B' }] },
  ]);
});

test('a heading that looks like a column of notes gets a warning', () => {
  expect(parseTable('Name,owner,set Id,Remarks\na,b,c,d\n', 't.csv').warnings).toMatchObject([
    { code: 'heading-like-notes', details: { key: 'Remarks' }, locations: [{ line: 1, column: 'D' }] },
  ]);
});

test('any value can be written as a cell and read back, and the cell is never a formula', () => {
  const pieces = [...`'*=+-@ \t\r\n",;a\u00a0\uFEFF`, '<none>', '<NONE>', '#N/A', 'match a', 'name'];
  const value = fc.option(
    fc.oneof(fc.string({ unit: fc.constantFrom(...pieces), maxLength: 4 }), fc.string({ unit: 'grapheme' })),
  );
  fc.assert(
    fc.property(value, value, fc.constantFrom(',', ';', '\t'), (oldValue, newValue, delimiter) => {
      const cells = [oldValue, newValue].map(formatTableCell);
      const saved = cells.map((cell) =>
        /["\r\n]/.test(cell) || cell.includes(delimiter) ? `"${cell.replaceAll('"', '""')}"` : cell,
      );
      expect(rowsOf(`match a${delimiter}b\r\n${saved.join(delimiter)}\r\n`)).toMatchObject([
        { matchValues: [oldValue], newValues: [newValue] },
      ]);
      expect(cells[0]).not.toMatch(/^[=+\-@\t\r]/);
    }),
  );
});

test.for(['owner', 'name', 'Kinds', 'label', 'match-id'])('the heading for %s sets that annotation', (key) => {
  expect(parseTable(`name,${headingForAnnotation(key)}\na,b\n`, 't.csv').columns[1]).toMatchObject({ is: 'set', key });
});

test('the index finds the same row as a search through all the rows', () => {
  const selectors = {
    '': () => true,
    'x=1': ({ x }) => x === '1',
    'x=1,y': ({ x, y }) => x === '1' && y !== undefined,
    'y!=1,x in (1,2)': ({ x, y }) => y !== '1' && x !== undefined,
    '!y': ({ y }) => y === undefined,
  };
  const oneOf = fc.constantFrom;
  const match = oneOf('1', '2', '<none>', '*');
  const row = fc
    .tuple(
      oneOf('cm', 'svc', '*'),
      oneOf('n', 'm', '', '*'),
      oneOf('a', 'b', '*'),
      match,
      match,
      oneOf(...Object.keys(selectors)),
    )
    .filter(([, namespace, name]) => namespace !== '' || name !== '*');
  const strings = fc.record({ x: oneOf('1', '2'), y: oneOf('1', '2') }, { requiredKeys: [] });
  const metadata = fc.record({
    namespace: oneOf('n', 'm', undefined),
    name: oneOf('a', 'b'),
    annotations: strings,
    labels: strings,
  });
  fc.assert(
    fc.property(
      fc.array(row, { minLength: 1, maxLength: 40, size: 'max' }),
      fc.array(metadata, { minLength: 5 }),
      (rows, objects) => {
        const text = ['kind;namespace;name;match x;match y;selector', ...rows.map((cells) => cells.join(';'))].join(
          '\n',
        );
        const index = new RowIndex(
          rowsOf(text),
          ['x', 'y'].map((key) => ({ field: 'annotations', key })),
        );
        for (const objectMetadata of objects) {
          const objectCells = [
            'cm',
            objectMetadata.namespace ?? '',
            objectMetadata.name,
            objectMetadata.annotations.x ?? '<none>',
            objectMetadata.annotations.y ?? '<none>',
          ];
          const first = rows.findIndex(
            (cells) =>
              objectCells.every((value, column) => ['*', value].includes(cells[column])) &&
              selectors[cells[5]](objectMetadata.labels),
          );
          const found = index.find({ metadata: objectMetadata }, objectMetadata, ({ types }) => types?.[0] !== 'svc');
          expect(found?.line).toBe(first < 0 ? undefined : first + 2);
        }
      },
    ),
  );
});

test('a row replaces the keys of its columns, and other edits keep the overwrite rule', async () => {
  const text = 'match owner,slack,label team\na,new,new\nb,,\n';
  const object = objectWith({ owner: 'a', slack: 'old', tier: '1' }, { team: 'old' });
  const resultOf = async (candidate, ...flags) => (await evaluatorForTable(text, ...flags)).evaluate(candidate)?.result;
  expect(await resultOf(object)).toBe('planned');
  expect(await resultOf(object, '--overwrite=false')).toBe('failed');
  expect(await resultOf(object, '--set', 'tier=2')).toBe('failed');
  expect(await resultOf(object, '--match', 'tier=2')).toBeUndefined();
  expect(await resultOf(objectWith({ owner: 'b' }))).toBe('unchanged');
  expect(await resultOf(objectWith({ owner: 'c' }), '--set', 'x=y')).toBeUndefined();
  await expect(resultOf(object, '--remove', 'slack')).rejects.toThrow('both write slack');
  await expect(resultOf(object, '--match', 'tier!=')).rejects.toThrow('empty value');
});

test('a table with no edit column is a query', async () => {
  expect((await evaluatorForTable('name\na\n')).evaluate(objectWith()).result).toBe('matched');
});

test('with --pod-template, a table reads and writes the annotations of the pod template', async () => {
  const { evaluate } = await evaluatorForTable('match owner,owner\na,b\n', '--pod-template');
  const spec = { template: { metadata: { annotations: { owner: 'a' } } } };
  expect(evaluate({ ...objectWith({ owner: 'c' }, {}, 'Deployment'), spec }).changes).toMatchObject([
    { field: 'template.annotations', from: 'a', to: 'b' },
  ]);
});

test('in a rules file, the path is relative to it and the rule keeps its name', async () => {
  writeFileSync(path.join(folder, 'owners.csv'), 'name,owner\na,b\n');
  const location = { file: path.join(folder, 'rules.yaml'), line: 3 };
  const { table } = await compileRule({
    name: 'reorg',
    location,
    clauses: [{ key: 'table', value: 'owners.csv', location }],
  });
  expect(table.matchingRowRule(objectWith(), { name: 'a' }, () => true)).toMatchObject({
    name: 'reorg',
    edits: [{ value: 'b' }],
  });
});

test('a result records the keys that its row and the rows above read, without Secret data', async () => {
  const copy = 'kubectl.kubernetes.io/last-applied-configuration';
  const { evaluate } = await evaluatorForTable(`match ${copy},selector,owner\n<none>,x=1,a\n*,,b\n*,y=1,c\n`);
  expect(evaluate(objectWith({ [copy]: 'hunter2' }, {}, 'Secret')).ruleResults[0].pins).toEqual([
    { field: 'annotations', key: copy, value: '<redacted>' },
    { field: 'labels', key: 'x', value: null },
  ]);
});
