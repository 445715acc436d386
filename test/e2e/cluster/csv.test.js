import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { expect } from 'vitest';
import { test, uniqueName } from '../../support/fixtures.js';
import { service, workload } from '../../support/objects.js';

/** Values that have a special meaning in CSV, in a spreadsheet or in a table. */
const specialValues = [
  '',
  ' ',
  '=1+1',
  '-1',
  '@a',
  "'",
  "'x",
  '*',
  '<none>',
  '<NONE>',
  '#N/A',
  'match owner',
  'a\r\nb',
  '\ra',
  '\0',
  '0080',
];
const anyValue = fc.oneof(
  fc.constantFrom(...specialValues),
  fc.string({ unit: fc.constantFrom(...'=+-@\'",;\t\r\n a#\\\u00a0\ufeff\u001b😀') }),
  fc.string({ unit: 'grapheme' }),
);
const keys = ['owner', 'name', 'a.io/x'];
const annotations = fc.dictionary(fc.constantFrom(...keys), anyValue);
/** The annotations of an object, and the cells that the user edits in its row. `null` means that the user types <none>. */
const row = fc.tuple(annotations, fc.dictionary(fc.constantFrom(...keys), fc.option(anyValue), { maxKeys: 2 }));

test('applying an edited CSV export with --table changes only the edited cells, for any values', async ({
  cluster,
}) => {
  const collection = `/api/v1/namespaces/${cluster.namespace}/configmaps`;
  const property = fc.asyncProperty(fc.array(row, { minLength: 40, maxLength: 40 }), async (rows) => {
    const nameOf = (index) => `item-${String(index).padStart(2, '0')}`;
    await cluster.api('DELETE', collection);
    await cluster.seed(Object.fromEntries(rows.map(([original], index) => [nameOf(index), original])));
    const { stdout } = await cluster.run(`cm --show ${keys} -o csv`);
    const [header, ...cells] = parse(stdout, { record_delimiter: '\n' });
    expect(header).toEqual(['kind', 'namespace', 'name', 'owner', 'set name', 'a.io/x']);
    expect(cells.flat().filter((cell) => /^[=+\-@\t\r]/.test(cell))).toEqual([]);
    expect((await cluster.run(['--table', cluster.write('same.csv', stdout), '--check'])).code).toBe(0);

    for (const [index, [, editedCells]] of rows.entries()) {
      for (const [key, text] of Object.entries(editedCells))
        cells[index][3 + keys.indexOf(key)] = text === null ? '<none>' : `'${text}`;
    }
    const saved = stringify([header, ...cells], { bom: true, record_delimiter: '\r\n', quoted_match: /[\r\n]/ });
    const { code, results } = await cluster.records(['--table', cluster.write('edited.csv', saved)]);
    const after = rows.map(([original, editedCells]) =>
      Object.fromEntries(Object.entries({ ...original, ...editedCells }).filter(([, text]) => text !== null)),
    );
    const { items } = await cluster.api('GET', collection);
    expect([code, items.map(({ metadata }) => ({ ...metadata.annotations }))]).toEqual([0, after]);
    const differs = (index) => keys.some((key) => rows[index][0][key] !== after[index][key]);
    expect(Object.values(results)).toEqual(rows.map((_, index) => (differs(index) ? 'changed' : 'unchanged')));
  });
  await fc.assert(property, { numRuns: Math.ceil(fc.readConfigureGlobal().numRuns / 60), endOnFailure: true });
});

test('applying an unedited CSV export changes nothing, even with several kinds, field paths and cluster-scoped objects', async ({
  cluster,
}) => {
  const key = uniqueName();
  await cluster.create(workload('Deployment', 'web', { annotations: { [key]: 'a' } }), service('web', { [key]: 'b' }));
  await cluster.kubectl(`annotate ns ${cluster.namespace} ${key}=c`);
  const { stdout } = await cluster.run(`deploy,svc,ns --match ${key} --show .spec.replicas -o csv`);
  expect(stdout.replaceAll(cluster.namespace, 'NS')).toBe(
    `kind,namespace,name,${key},.spec.replicas\ndeployment.apps,NS,web,a,1\nservice,NS,web,b,\nnamespace,,NS,c,\n`,
  );
  const { code, records } = await cluster.records(['--table', cluster.write('t.csv', stdout)]);
  expect([code, records.map(({ result }) => result)]).toEqual([0, ['unchanged', 'unchanged', 'unchanged']]);
});

test('the CSV output of an edit has one row for each change, and --table refuses it as input', async ({ cluster }) => {
  await cluster.seed({ a: { owner: 'x' } });
  const { stdout } = await cluster.run('cm a --remove owner --set total==1 -o csv');
  expect(stdout.replaceAll(`configmap,${cluster.namespace},a,`, '')).toBe(
    "kind,namespace,name,result,field,key,from,to\nchanged,annotations,owner,x,<none>\nchanged,annotations,total,<none>,'=1\n",
  );
  expect((await cluster.run(['--table', cluster.write('t.csv', stdout)])).code).toBe(2);
});
