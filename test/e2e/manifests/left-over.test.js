import { expect, vi } from 'vitest';
import { test } from '../../support/fixtures.js';
import { HEAD } from '../../support/manifests.js';

const RENAME = '--match old.io/x --rename old.io/x=new.io/x';
const deployment = (entry, labels = '{}') => `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: ${labels}
  annotations:
    ${entry}
spec:
  template:
    metadata:
      annotations:
        ${entry}
`;

/** The `file:line` locations of the leftovers in stderr, grouped by the words after "lines in" in each message. */
function leftoversByGroup({ stderr }) {
  const groups = stderr
    .replaceAll('\\', '/')
    .matchAll(/not searched: .* lines? in (.*) \[left-[a-z-]+\]\n((?: {2}\S+:\d.*\n)+)/g);
  return Object.fromEntries(Array.from(groups, ([, where, rows]) => [where, rows.trim().split(/\n +/)]));
}
const leftoverLocations = (result) => Object.values(leftoversByGroup(result)).flat();

test.for(['--local', '--local --check', '--in-place --set a=b --dry-run'])(
  'with %s, a nested map that has the key is reported after "Nothing matched", without its value',
  async (flags, { local }) => {
    local.write('r/values.yaml', 'podAnnotations:\n  old.io/x: private-value\n');
    local.write('r/other.yaml', { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'other' } });
    const result = await local.run(`-f r --match old.io/x ${flags}`);
    expect(result.code).toBe(0);
    expect(result.stderr).toMatch(/Nothing matched.*\nWarning: not searched.*\n.*values.yaml:2\n.*--nested/);
    expect(result.stderr).not.toContain('private-value');
  },
);

test('line numbers refer to the edited file, even if the edit changes the label that selected the object', async ({
  local,
}) => {
  local.write('a.yaml', deployment('old.io/x: a', '{tier: old}'));
  const edit = '-f a.yaml --in-place -l tier=old --match old.io/x --remove old.io/x --set-label tier=new --overwrite';
  expect(leftoverLocations(await local.run(`${edit} --dry-run`))).toEqual(['a.yaml:12']);
  expect(leftoverLocations(await local.run(edit))).toEqual(['a.yaml:10']);
  expect(local.read('a.yaml').split('\n')[9]).toContain('old.io/x');
});

test('an object that a type or selector excludes has no leftovers, but a map outside any object is reported', async ({
  local,
}) => {
  local.write('r/a.yaml', deployment('old.io/x: a'));
  local.write('r/values.yaml', 'annotations: {old.io/x: a}\n');
  for (const scopeArgs of ['svc', '-l a=b', 'svc --nested']) {
    expect(leftoversByGroup(await local.run(`${scopeArgs} -f r --local --match old.io/x`))).toEqual({
      'annotation maps outside any object': ['r/values.yaml:1'],
    });
  }
  expect(leftoversByGroup(await local.run('-f r --local --nested --match old.io/x'))).toEqual({});
});

test.for([
  ['old.io/x', 'fieldPaths:\n  - metadata.annotations.[old.io/x]', 2],
  ['old.io/*', 'jsonPointers:\n  - /metadata/annotations/old.io~1x', 2],
  [
    'old.io/x=a',
    'parameters:\n  - {name: podAnnotations.old\\.io/x, value: b}\n  - {name: a.annotations.old\\.io/x, value: a}',
    3,
  ],
  ['owner=a', "fieldRef:\n  fieldPath: metadata.annotations['owner']", 2],
  ['owner', 'fieldref:\n  fieldpath: metadata.annotations.owner', 2],
  ['owner=a', 'target:\n  annotationSelector: tier=x,owner=a', 2],
  ['owner=a', 'annotations: |\n  note: the owner\n  owner: a\n  owner: b', 3],
  ['owner', `${HEAD}metadata: {name: a}\ndata:\n  owner: a\n  job: |\n    annotations:\n      owner: a`, 8],
  ['old.io/x', 'patches:\n  - patch: |\n      annotations:\n        old.io/x: b\n      {{ end }}', 4],
  ['old.io/x=a', 'metadata:\n  name: {{ a }}\n  annotations:\n    old.io/x: {{ b }}', 4],
])('--match %s reports a leftover in %j, even with --nested', async ([match, text, line], { local }) => {
  local.write('r/a.yaml', `${text}\n`);
  expect(leftoverLocations(await local.run(`-f r --local --nested --match ${match}`))).toEqual([`r/a.yaml:${line}`]);
});

test.for([
  ['old.io/x', '# old.io/x: a\nannotations: {a: b} # old.io/x'],
  ['old.io/x', 'labels: {old.io/x: a}\nmatchExpressions: [{key: old.io/x}]\npath: metadata.labels.[old.io/x]'],
  ['old.io/x', 'annotations: {old.io/x-y: a, old.io/x.y: a, very.old.io/x: a, bold.io/x: a}'],
  ['old.io/x', 'openAPIV3Schema: {title: Set old.io/x}'],
  ['old.io/x=a', 'annotations: {old.io/x: b}'],
  ['old.io/*', 'apiVersion: old.io/v1\nhome: https://old.io/docs\nfinalizers: [old.io/x]'],
  ['owner', 'owner: a\ntext: ask the owner\nannotations: {note: "owner: a", role: owner}'],
  ['old.io/x=a', '{{- /*\nold.io/x: a\n*/}}\nlabels:\n  old.io/x: a\nannotations:\n  # old.io/x: a\n  old.io/x: "b"'],
  ['owner', '{{- if .Values.owner }}\nowner: {{ .Values.owner }}\n{{- end }}'],
])('--match %s reports no leftover in %j', async ([match, text], { local }) => {
  local.write('r/a.yaml', `${text}\n`);
  expect((await local.run(`-f r --local --match ${match}`)).stderr).toMatch(/Nothing matched.*\n$/);
});

test('a leftover in a template is an error only with --nested, and --local still prints the documents', async ({
  local,
}) => {
  local.write('r/a.yaml', deployment('old.io/x: a'));
  local.write('r/chart/Chart.yaml', 'name: a\n');
  local.write('r/chart/templates/a.yaml', '{{- if .a }}\nannotations:\n  old.io/x: a\n{{- end }}\n');
  local.write('r/chart/templates/more.txt', 'old.io/x: a\n');
  local.write('r/values.gotmpl', 'annotations:\n  old.io/x: a\n');
  expect((await local.run(`-f r -R --local ${RENAME}`)).code).toBe(0);
  const result = await local.run(`-f r -R --local --nested ${RENAME}`);
  expect(result).toMatchObject({ code: 1, stdout: deployment('new.io/x: a') });
  expect(leftoverLocations(result)).toEqual([
    'r/chart/templates/a.yaml:3',
    'r/chart/templates/more.txt:1',
    'r/values.gotmpl:2',
  ]);
});

test('only the first 30 leftovers are listed, and -v 1 lists all', async ({ local }) => {
  for (let index = 10; index < 22; index++) local.write(`r/${index}.yaml`, '- annotations: {owner: a}\n'.repeat(9));
  const { stderr } = await local.run('-f r --local --match owner');
  expect(stderr).toMatch(/108 lines[\s\S]*13.yaml:3\n {2}and 78 more/);
  expect(leftoverLocations(await local.run('-f r --local --match owner -v 1'))).toHaveLength(108);
});

test.skipIf(process.platform === 'win32')(
  '-i lists the leftovers before it asks, and again at the end',
  async ({ local }) => {
    local.write('a.yaml', deployment('owner: a'));
    const { child, output, done } = local.terminal(
      'kubectl annotate-where -f a.yaml --in-place --match owner --remove owner -i',
    );
    await vi.waitUntil(() => output.stdout.includes('[y/N]'), 30_000);
    child.stdin.write('y\n');
    expect((await done).stdout).toMatch(/a\.yaml:12[\s\S]*\[y\/N\][\s\S]*a\.yaml:10/);
  },
);

test("a key in a HelmRelease's values is a leftover, and --nested edits it", async ({ local }) => {
  const release = 'apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: a}\n';
  local.write('a.yaml', `${release}spec:\n  values:\n    annotations: {old.io/x: a}\n`);
  expect(leftoverLocations(await local.run(`-f a.yaml --in-place ${RENAME}`))).toEqual(['a.yaml:6']);
  expect(await local.run(`-f a.yaml --in-place --nested ${RENAME}`)).toMatchObject({ code: 0 });
  expect(local.read('a.yaml')).toContain('new.io/x');
});
