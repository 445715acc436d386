import { spawnSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { stringify } from 'csv-stringify/sync';
import { expect } from 'vitest';
import { uniqueName } from '../../support/fixtures.js';
import { linesOf, test } from '../../support/fleet.js';
import { workload } from '../../support/objects.js';
import { editSheet, rowsOfSheet } from '../../support/sheet.js';

const hasLibreOffice = spawnSync('sh', ['-c', 'command -v soffice']).status === 0;

/** Exports a query to s.csv and edits it. `editedCells` has the new cells for each object name. Returns the unedited text. */
async function exportAndEdit(cluster, query, editedCells = {}) {
  const { code, stdout } = await cluster.run(`${query} -o sheet`);
  expect(code).toBe(0);
  cluster.write(
    's.csv',
    editSheet(stdout, ({ name }) => editedCells[name]),
  );
  return stdout;
}

test('only edited cells are written, whatever else has changed since the export', async ({ cluster }) => {
  await cluster.seed({ a: { owner: 'x', pager: '1' }, b: { owner: 'x', empty: '' }, c: { owner: 'x' }, d: {} });
  const exported = await exportAndEdit(cluster, 'cm --show owner,pager,empty', {
    a: { owner: 'y' },
    b: { pager: "'", empty: '<none>' },
    c: { owner: '' },
  });
  expect(exported.replaceAll(cluster.namespace, 'NS').split('\n').slice(0, 3)).toEqual([
    'context,kind,namespace,name,owner,was owner,pager,was pager,empty,was empty,in map',
    "local,configmap,NS,a,x,x,'1,'1,,,metadata",
    "local,configmap,NS,b,x,x,,,',',metadata",
  ]);
  await cluster.meddle('a', { annotations: { pager: '2' } });
  await cluster.remove('d');
  const before = await cluster.annotations();
  const unedited = await cluster.records(['--table', cluster.write('same.csv', exported)]);
  expect([unedited.code, await cluster.annotations()]).toEqual([0, before]);

  // A user may sort the sheet, so the order of the rows and the columns must not matter.
  const rows = rowsOfSheet(cluster.read('s.csv')).reverse();
  cluster.write('s.csv', stringify(rows, { header: true, columns: Object.keys(rows[0]).reverse() }));
  expect(await cluster.run('--table s.csv')).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/1 cell was emptied.*\[emptied-cell\]\n {2}s.csv:3: key owner/),
  });
  expect(await cluster.annotations()).toEqual({
    a: { owner: 'y', pager: '2' },
    b: { owner: 'x', pager: '' },
    c: { owner: 'x' },
  });
  expect((await cluster.run('--table s.csv --check')).code).toBe(0);
  expect((await cluster.run('--undo last')).code).toBe(0);
  expect(await cluster.annotations()).toEqual(before);
});

test.for(['before the run', 'before the patch', 'after the plan'])(
  'an object with an edited cell fails if someone else changed that value %s',
  async (moment, { cluster }) => {
    await cluster.seed({ a: { owner: 'old' }, b: { owner: 'old' } });
    await exportAndEdit(cluster, 'cm --show owner,pager', { a: { owner: 'new', pager: 'p' }, b: { owner: 'new' } });
    const changeOwner = () => cluster.meddle('a', { annotations: { owner: 'theirs' } });
    if (moment === 'after the plan') await cluster.run('--table s.csv --save-plan p');
    if (moment === 'before the patch') await cluster.proxy((request) => request.isPatch && changeOwner());
    else await changeOwner();
    const { code, records } = await cluster.records(moment === 'after the plan' ? '--apply-plan p' : '--table s.csv');
    expect([code, records.find(({ name }) => name === 'a').reason]).toEqual([
      1,
      expect.stringMatching(/"theirs".*"old"/),
    ]);
    expect(await cluster.annotations()).toEqual({ a: { owner: 'theirs' }, b: { owner: 'new' } });
  },
);

test('the run fails if the object of an edited row was deleted, unless the command line excludes or ignores it', async ({
  cluster,
}) => {
  await cluster.seed({ a: { owner: 'old' }, b: { owner: 'old' } });
  await exportAndEdit(cluster, 'cm --show owner', { a: { owner: 'new' }, b: { owner: 'new' } });
  await cluster.remove('a');
  expect((await cluster.run('cm b --table s.csv --dry-run')).code).toBe(0);
  expect((await cluster.run('--table s.csv --dry-run --ignore-not-found')).code).toBe(0);
  expect(await cluster.run('--table s.csv')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(
      'nothing was found for 1 edited row of s.csv [edited-row-not-found]\n  s.csv:2: a\n',
    ),
  });
  expect(await cluster.owners()).toEqual({ b: 'new' });
});

test('a row that was exported from a pod template edits that pod template, and cannot edit a manifest', async ({
  cluster,
}) => {
  await cluster.create(workload('Deployment', 'web', { annotations: { owner: 'old' }, template: { owner: 'old' } }));
  await exportAndEdit(cluster, 'deploy --pod-template --show owner', { web: { owner: 'new' } });
  cluster.write('m.json', await cluster.get('deploy web'));
  expect((await cluster.run('-f m.json --in-place --table s.csv')).code).toBe(2);
  expect((await cluster.run('--table s.csv')).code).toBe(0);
  const { metadata, spec } = await cluster.get('deploy web');
  expect([metadata.annotations.owner, spec.template.metadata.annotations.owner]).toEqual(['old', 'new']);

  await exportAndEdit(cluster, 'deploy --show owner', { web: { owner: 'new' } });
  expect((await cluster.run('--table s.csv --pod-template')).code).toBe(2);
});

test('a row is applied in the context that it was exported from, not in the current context', async ({ fleet }) => {
  await Promise.all([fleet.east.seed({ a: { owner: 'old' } }), fleet.west.seed({ a: { owner: 'old' } })]);
  await exportAndEdit(fleet, 'cm --context west --show owner', { a: { owner: 'new' } });
  expect((await fleet.run('--table s.csv --context east')).code).toBe(2);
  expect(linesOf(await fleet.records('--table s.csv'))).toEqual(['west a changed']);

  await exportAndEdit(fleet, 'cm --contexts * --show owner', { a: { owner: 'newer' } });
  const narrowed = await fleet.records('--table s.csv --contexts east --dry-run');
  expect([narrowed.code, linesOf(narrowed)]).toEqual([0, ['east a planned']]);
  expect(linesOf(await fleet.records('--table s.csv'))).toEqual(['east a changed', 'west a changed']);
});

test("a Secret's data is neither exported nor shown by a failure", async ({ cluster }) => {
  const key = 'kubectl.kubernetes.io/last-applied-configuration';
  await cluster.create({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 's', annotations: { [key]: 'hunter2' } },
  });
  const exported = await exportAndEdit(cluster, `secret --show ${key}`, { s: { [key]: 'x' } });
  expect((await cluster.run(['--table', cluster.write('same.csv', exported), '--check'])).code).toBe(0);
  const { code, stdout, stderr } = await cluster.run('--table s.csv --no-journal');
  expect(code).toBe(1);
  expect(exported + stdout + stderr).not.toContain('hunter2');
});

/** Values that a spreadsheet program might reformat, or read as a number, a date or a formula. */
const trickyValues = [
  ...'true False 80,443 1.10 50% 10:30 007 1e3 -1 +1 $5 (5) 1/2 2024-01-02 2024-01-02T10:30:00Z mar-1 may1'.split(' '),
  ...`=1+1 @a #N/A #tax * <none> ' 'x " a"b a;=1 json:"a" 12345678901234567890 .5 e1 café 日本語😀 １２`.split(' '),
  ...[
    '',
    ' ',
    ' a ',
    'Jan 5',
    'a\nb',
    '1\n2',
    'a\n\nb',
    'a\n',
    'a\r\nb',
    'a\tb',
    '\0',
    '\u001b[0m',
    'a\u00a0',
    '{"a": 1}',
  ],
];

test.skipIf(!hasLibreOffice)(
  'opening and saving a sheet in LibreOffice with default settings changes no cell',
  { timeout: 240_000 },
  async ({ cluster }) => {
    const key = uniqueName();
    const names = trickyValues.map((_, index) => ['007', '1e3', 'true', '1.10', 'dec-1'][index] ?? `item-${index}`);
    await cluster.seed(
      Object.fromEntries(names.map((name, index) => [name, { [key]: trickyValues[index], '1e3': 'x' }])),
    );
    const namespace = `00${Date.now()}`;
    await cluster.api('POST', '/api/v1/namespaces', { metadata: { name: namespace } });
    await cluster.api('POST', `/api/v1/namespaces/${namespace}/configmaps`, {
      metadata: { name: 'other', annotations: { [key]: 'x' } },
    });
    const { stdout } = await cluster.run(`cm -A --match ${key} --show 1e3 -o sheet`);
    cluster.write('s.csv', stdout);
    const profile = `-env:UserInstallation=${pathToFileURL(cluster.path('profile'))}`;
    await cluster.exec(['soffice', profile, '--headless', '--convert-to', 'csv', '--outdir', 'saved', 's.csv']);
    const saved = cluster.read('saved/s.csv');
    expect(rowsOfSheet(saved)).toEqual(rowsOfSheet(stdout));
    expect((await cluster.run('--table saved/s.csv --check')).code).toBe(0);

    // An edit succeeds only if the "name" and "was" cells are still exact, so this checks that they were kept.
    cluster.write(
      'edited.csv',
      editSheet(saved, () => ({ [key]: 'new' })),
    );
    const { code, records } = await cluster.records('--table edited.csv');
    expect([code, records.map(({ changes }) => changes[0].from).sort()]).toEqual([0, [...trickyValues, 'x'].sort()]);
  },
);
