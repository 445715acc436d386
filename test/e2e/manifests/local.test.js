import { lstatSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { expect } from 'vitest';
import { HANDOVER, test } from '../../support/fixtures.js';
import { HEAD } from '../../support/manifests.js';
import { configMap } from '../../support/objects.js';

const manifest = (name, owner = 'old', extra = '') =>
  `${HEAD}metadata:\n  name: ${name}\n${extra}  annotations:\n    owner: ${owner} # why\n`;
const withNewOwner = (text) => text.replaceAll('owner: old', 'owner: new');

test('--local prints every document, matched or not, byte for byte', async ({ local }) => {
  const input =
    `\uFEFF# Source: chart\n---\n${manifest('a')}---\n# empty\n--- # next\n${manifest('b', 'other')}---\nreplicas: 3\n---\n\uFEFF${manifest('c')}`.replaceAll(
      '\n',
      '\r\n',
    );
  expect(await local.run(`-f - --local ${HANDOVER}`, { input })).toMatchObject({
    code: 0,
    stdout: withNewOwner(input),
    stderr: expect.stringContaining('2 changed, of 3 objects'),
  });
  const { items } = JSON.parse((await local.run(`-f - --local ${HANDOVER} -o json`, { input })).stdout);
  expect(items.map(({ metadata }) => metadata.annotations.owner)).toEqual(['new', 'other', 'new']);
});

test('--local reads Lists, and JSON objects one after another', async ({ local }) => {
  const [a, b, c] = ['a', 'b', 'c'].map((name) => configMap(name, { owner: 'old', note: '}{' }));
  const input = `${JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [a, b] }, null, 2)}\n${JSON.stringify(c)}\n`;
  expect((await local.run(`-f - --local ${HANDOVER}`, { input })).stdout).toBe(input.replaceAll('"old"', '"new"'));
});

test('a query, a preview and -o jsonl show the file of each object', async ({ local }) => {
  local.write('a.yaml', manifest('a'));
  expect((await local.run('-f a.yaml --local --match owner')).stdout).toBe(
    'NAME          OWNER   FILE\nconfigmap/a   old     a.yaml:6\n',
  );
  expect((await local.run(`-f a.yaml --in-place ${HANDOVER} --dry-run`)).stdout).toBe(
    'configmap/a (a.yaml:6)\n  - owner: old\n  + owner: new\n',
  );
  expect((await local.run(`-f a.yaml --local ${HANDOVER} -o name`)).stdout).toBe('configmap/a\n');
  expect((await local.records(`-f a.yaml --local ${HANDOVER}`)).records).toMatchObject([
    { file: 'a.yaml', result: 'changed' },
  ]);
  expect((await local.run(`-f a.yaml --in-place ${HANDOVER} --max-matches 0`)).code).toBe(3);
  expect(local.read('a.yaml')).toBe(manifest('a'));
});

test('a match has the line of its key, or the line of the nearest parent map if the key is absent', async ({
  local,
}) => {
  const item = (name, more) => `- apiVersion: v1\n  kind: ConfigMap\n  metadata:\n    name: ${name}\n${more}`;
  const items = [
    item('a', '    annotations:\n      note: |\n        k: only text\n      "k": v\n'),
    item('b', '    annotations: {j: v}\n'),
    item('c', ''),
  ];
  local.write('a.yaml', `# first\n---\napiVersion: v1\nkind: List\nitems:\n${items.join('')}`);
  const linesOf = async (args) => (await local.records(`-f a.yaml --local ${args}`)).records.map(({ line }) => line);
  expect(await linesOf('--match k')).toEqual([13]);
  expect(await linesOf('--set k=w --overwrite')).toEqual([13, 18, 21]);
});

test('a type, a name, -n and -l select among the manifests', async ({ local }) => {
  const documents = [
    manifest('a', 'x', '  namespace: shop\n'),
    manifest('b', 'x', '  namespace: other\n  labels: {app: web}\n'),
    manifest('c').replace('ConfigMap', 'Service'),
  ];
  const names = async (args) =>
    Object.keys((await local.records(`-f - --local ${args}`, { input: documents.join('---\n') })).results).join('');
  expect(
    await Promise.all(['cm', 'all', 'Service,configmaps', 'cm/b', '-n shop', '-l app=web', '-l app!=web'].map(names)),
  ).toEqual(['ab', 'c', 'abc', 'b', 'ac', 'b', 'ac']);
});

test('--in-place rewrites only the files that change, keeping modes and links', async ({ local }) => {
  local.write('deploy/a.yaml', manifest('a'), 0o640);
  local.write('deploy/sub/b.yml', manifest('b', 'other'));
  local.write('outside.yaml', manifest('c'));
  symlinkSync('../outside.yaml', local.path('deploy/link.yaml'));
  symlinkSync('a.yaml', local.path('deploy/twice.yaml'));
  symlinkSync('an-editor', local.path('deploy/.#a.yaml'));
  const inodeBefore = statSync(local.path('deploy/sub/b.yml')).ino;

  expect(await local.run(`-f deploy -R --in-place ${HANDOVER}`)).toMatchObject({
    code: 0,
    stderr: '2 changed, of 3 objects (in deploy).\nRewrote 2 files.\n',
  });
  expect([local.read('deploy/a.yaml'), local.read('outside.yaml')]).toEqual([
    manifest('a', 'new'),
    manifest('c', 'new'),
  ]);
  expect([
    statSync(local.path('deploy/a.yaml')).mode & 0o777,
    lstatSync(local.path('deploy/link.yaml')).isSymbolicLink(),
  ]).toEqual([0o640, true]);
  expect([
    statSync(local.path('deploy/sub/b.yml')).ino,
    readdirSync(local.path('deploy')).length,
    local.journals(),
  ]).toEqual([inodeBefore, 5, []]);
});

test('a file that changes during the run is not overwritten', async ({ local }) => {
  local.write('a.yaml', manifest('a'));
  // The pipe is opened after a.yaml has been read, and closed after it has been changed.
  const script = `mkfifo later; kubectl-annotate_where -f a.yaml -f later --in-place ${HANDOVER} & exec 3>later; echo '# theirs' >>a.yaml; exec 3>&-; wait $!`;
  expect(await local.shell(script)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('changed during the run'),
  });
  expect(local.read('a.yaml')).toBe(`${manifest('a')}# theirs\n`);
});

test('in a folder, files with no object are skipped and counted, and files that do not parse are listed', async ({
  local,
}) => {
  const others = {
    'values.yaml': 'annotations:\n  owner: old\n',
    'kustomization.yaml': manifest('k').replace('v1', 'kustomize.config.k8s.io/v1beta1'),
    'parses.yaml': `${manifest('t')}data:\n  a: {{ .Values.a }}\n`,
    'template.yaml': `{{- if .Values.on }}\n${manifest('t')}{{- end }}\n`,
  };
  for (const [name, text] of Object.entries({ ...others, 'a.yaml': manifest('a') })) local.write(`chart/${name}`, text);
  const { code, stderr } = await local.run(`-f chart --in-place ${HANDOVER}`);
  expect([code, stderr]).toEqual([
    0,
    expect.stringMatching(
      /1 template.*\[unparsed-file\]\n.*chart.template.yaml.*\n1 changed.*4 files with no Kubernetes object/,
    ),
  ]);
  expect(Object.keys(others).map((name) => local.read(`chart/${name}`))).toEqual(Object.values(others));
});

test('an unquoted value gets quotes when it is set to the same text', async ({ local }) => {
  const input = `${HEAD}metadata:\n  name: a\n  labels: {port: 80}\n  annotations:\n    scrape: true\n    empty:\n`;
  const run = (edits) => local.run(`-f - --local ${edits}`, { input });
  expect(await run('--set scrape=true --set empty= --allow-empty --set-label port=80')).toEqual({
    code: 0,
    stdout: input.replace(/true|80/g, '"$&"').replace('empty:', 'empty: ""'),
    stderr: '1 changed, of 1 object (in standard input).\n',
  });
  expect((await run('--set scrape=true')).stderr).toContain('key port');
  expect((await run('--copy empty=other')).stderr).toContain('null is carried over as an empty string');
});

test('an aliased map can be edited if the output format does not keep anchors', async ({ local }) => {
  const input = `${HEAD}metadata:\n  name: a\n  annotations: &l {owner: old}\n  labels: *l\n`;
  const run = (format, text = input) => local.run(`-f - --local ${HANDOVER} ${format}`, { input: text });
  const results = await Promise.all(['-o json', '-o yaml', '-o name', ''].map((format) => run(format)));
  expect(results.map(({ code }) => code)).toEqual([0, 0, 0, 1]);
  expect(JSON.parse(results[0].stdout).items[0].metadata).toEqual({
    name: 'a',
    labels: { owner: 'old' },
    annotations: { owner: 'new' },
  });
  expect((await run('-o json --set-label a=b', manifest('a', 'old', '  labels: [a]\n'))).stderr).toContain(
    'labels is not a map',
  );
});

const exponentialAliases = Array.from(
  { length: 12 },
  (_, level) => `l${level + 1}: &l${level + 1} [${Array(9).fill(`*l${level}`)}]\n`,
).join('');

test.for([
  ['does not parse', () => `${manifest('b')}---\na: b\n  c: hunter2\n`, /bad\.yaml, line 9/],
  ['has aliases that expand exponentially', () => `l0: &l0 x\n${exponentialAliases}`, /aliases expand past the limit/],
  ['has an alias to itself', () => 'a: &a [*a]\n', /aliases expand past the limit/],
  ['is nested too deeply', () => '['.repeat(100_000), /nesting/],
  ['is too large', () => Buffer.alloc(17 * 2 ** 20, '#\n'), /limit of 16 MiB/],
  ['has millions of items', () => `{"a":[${'1,'.repeat(7_500_000)}1]}`, /limit of 1500000 lines and items/],
  ['is not UTF-8', () => Buffer.from(`# é\n${manifest('b')}`, 'latin1'), /not UTF-8/],
])('if -f names a file that %s, the run exits 2 and writes nothing', async ([, content, cause], { local }) => {
  local.write('a.yaml', manifest('a'));
  local.write('bad.yaml', content());
  const { code, stderr } = await local.run(`-f a.yaml -f bad.yaml --in-place ${HANDOVER}`);
  expect([code, stderr, local.read('a.yaml')]).toEqual([2, expect.stringMatching(cause), manifest('a')]);
  expect(stderr).not.toContain('hunter2');
});

test('a glob after -f, or a folder with no manifests, is a usage error', async ({ local }) => {
  local.write('deploy/sub/a.yaml', manifest('a'));
  expect(await local.run(`-f a.yaml b.yaml --in-place ${HANDOVER}`)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('its own -f'),
  });
  expect(await local.run(`-f deploy --in-place ${HANDOVER}`)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('add -R'),
  });
});
