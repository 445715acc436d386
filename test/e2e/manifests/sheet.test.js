import { rmSync } from 'node:fs';
import { expect } from 'vitest';
import { test } from '../../support/fixtures.js';
import { editSheet, rowsOfSheet } from '../../support/sheet.js';

const deployment = (owner, templateOwner = 'old') => `apiVersion: apps/v1
kind: Deployment
metadata:
  name: a
  annotations:
    owner: ${owner}
spec:
  template:
    metadata:
      annotations:
        owner: ${templateOwner}
`;
const helmValues = (owner) => `ingress:\n  annotations:\n    owner: ${owner}\n`;

/** Exports to s.csv, and sets a new owner in the rows for which `isEdited` is true. */
async function exportAndEdit(local, query, isEdited) {
  const { stdout } = await local.run(`${query} --local -o sheet`);
  local.write(
    's.csv',
    editSheet(stdout, (row) => isEdited(row) && { owner: 'new' }),
  );
  return stdout;
}

test.for(['--in-place', '-f . -R --in-place'])(
  'with %s, a row edits only the file that it was exported from',
  async (flags, { local }) => {
    for (const folder of ['prod', 'staging']) local.write(`${folder}/a.yaml`, deployment('old'));
    await exportAndEdit(local, '-f . -R --show owner', (row) => row['in file'] === 'staging/a.yaml');
    expect((await local.run(`--table s.csv ${flags}`)).code).toBe(0);
    expect([local.read('prod/a.yaml'), local.read('staging/a.yaml')]).toEqual([deployment('old'), deployment('new')]);
  },
);

test('a file that holds one object twice has a row for each', async ({ local }) => {
  local.write('a.yaml', `${deployment('old')}---\n${deployment('old')}`);
  await exportAndEdit(local, '-f a.yaml --show owner', (row) => row['in map'] === 'metadata #2');
  expect(await local.run('--table s.csv --local')).toMatchObject({
    code: 0,
    stdout: `${deployment('old')}---\n${deployment('new')}`,
  });
});

test.for(['--pod-template', '--nested'])(
  'a row exported with %s edits the map that it came from',
  async (flag, { local }) => {
    local.write('a.yaml', deployment('old'));
    const exported = await exportAndEdit(local, `-f a.yaml ${flag} --match owner`, (row) =>
      /template/.test(row['in map']),
    );
    expect((await local.run(['--table', local.write('same.csv', exported), '--local', '--check'])).code).toBe(0);
    expect((await local.run('--table s.csv --in-place')).code).toBe(0);
    expect(local.read('a.yaml')).toBe(deployment('old', 'new'));
  },
);

test('a nested map outside any object has a row with no kind and no name', async ({ local }) => {
  for (const name of ['one', 'two']) local.write(`${name}.yaml`, helmValues('old'));
  const exported = await exportAndEdit(local, '-f . --nested --match owner', (row) => row['in file'] === 'two.yaml');
  expect(rowsOfSheet(exported)[0]).toMatchObject({ kind: '', name: '', 'in map': '.ingress.annotations' });
  expect((await local.run('--table s.csv --in-place')).code).toBe(0);
  expect([local.read('one.yaml'), local.read('two.yaml')]).toEqual([helmValues('old'), helmValues('new')]);
});

test('a row for a kustomize patch can add a key to it', async ({ local }) => {
  local.write('o/kustomization.yaml', 'patches:\n  - path: patch.yaml\n');
  local.write('o/patch.yaml', deployment('old').replace('owner', 'tier'));
  await exportAndEdit(local, '-f o --show owner', () => true);
  expect(await local.records('--table s.csv --in-place')).toMatchObject({ code: 0, results: { a: 'changed' } });
});

test('a file or an object that no longer exists is an error only for an edited row', async ({ local }) => {
  for (const name of ['a', 'b']) local.write(`${name}.yaml`, deployment('old'));
  local.write('same.csv', await exportAndEdit(local, '-f . --show owner', (row) => row['in file'] === 'b.yaml'));
  expect((await local.run('-f a.yaml --table s.csv --in-place')).code).toBe(0);
  local.write('b.yaml', deployment('old').replace('name: a', 'name: renamed'));
  expect((await local.run('--table s.csv --in-place')).code).toBe(1);
  rmSync(local.path('b.yaml'));
  expect((await local.run('--table same.csv --in-place')).code).toBe(0);
  expect((await local.run('--table s.csv --in-place')).code).toBe(2);
  expect((await local.run('-f . --table s.csv --in-place')).code).toBe(1);
});

test.for([
  ['--table s.csv', /exported from files/],
  ['--table s.csv -f a.yaml', /exported from files/],
  ['--table s.csv --in-place --nested', /without --nested/],
  ['--table s.csv --in-place -o sheet', /is for a query/],
  ['--table plain.csv --in-place', /needs manifests/],
  ['--table sorted.csv --in-place', /line 1: this row is above the header/],
  ['--table alone.csv -f a.yaml --in-place', /column B: "was owner" has no column/],
  ['-f a.yaml --local -o sheet --no-headers', /needs the header/],
])('%s is refused', async ([args, cause], { local }) => {
  local.write('a.yaml', deployment('old'));
  const [header, row] = (await exportAndEdit(local, '-f a.yaml --show owner', () => true)).split('\n');
  local.write('sorted.csv', [row, header, row].join('\n'));
  local.write('plain.csv', 'kind,name,owner\ndeploy,a,new\n');
  local.write('alone.csv', 'name,was owner\na,old\n');
  expect(await local.run(args)).toMatchObject({ code: 2, stderr: expect.stringMatching(cause) });
  expect(local.read('a.yaml')).toBe(deployment('old'));
});

test('a plain table warns of a value that a spreadsheet may have reformatted', async ({ local }) => {
  local.write('a.yaml', deployment('"1.10"'));
  local.write('t.csv', 'name,owner\na,1.1\n');
  expect((await local.run('-f a.yaml --local --table t.csv')).stderr).toMatch(
    /\[respelled-value\].*owner from "1.10" to "1.1"/s,
  );
});
