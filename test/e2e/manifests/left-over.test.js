import path from 'node:path';
import { expect, vi } from 'vitest';
import { root } from '../../../scripts/lib/paths.js';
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

/** The places that a run names, by the end of each group's heading. */
function leftIn({ stderr }) {
  const groups = stderr.replaceAll('\\', '/').matchAll(/not searched: .* lines? in (.*)\n((?: {2}\S+:\d.*\n)+)/g);
  return Object.fromEntries(Array.from(groups, ([, where, rows]) => [where, rows.trim().split(/\n +/)]));
}
const placesIn = (result) => Object.values(leftIn(result)).flat();

test.for(['--local', '--local --check', '--in-place --set a=b --dry-run'])(
  '%s ends by naming a nested map, after "Nothing matched"',
  async (flags, { local }) => {
    local.write('r/values.yaml', 'podAnnotations:\n  old.io/x: hush\n');
    local.write('r/other.yaml', { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'other' } });
    const result = await local.run(`-f r --match old.io/x ${flags}`);
    expect(result.code).toBe(0);
    expect(result.stderr).toMatch(/Nothing matched.*\nWarning: not searched.*\n.*values.yaml:2\n.*--nested/);
    expect(result.stderr).not.toContain('hush');
  },
);

test('lines are those of the file as the run leaves it, though the edit changes the selecting label', async ({
  local,
}) => {
  local.write('a.yaml', deployment('old.io/x: a', '{tier: old}'));
  const edit = '-f a.yaml --in-place -l tier=old --match old.io/x --remove old.io/x --set-label tier=new --overwrite';
  expect(placesIn(await local.run(`${edit} --dry-run`))).toEqual(['a.yaml:12']);
  expect(placesIn(await local.run(edit))).toEqual(['a.yaml:10']);
  expect(local.read('a.yaml').split('\n')[9]).toContain('old.io/x');
});

test('what the user left out is not left over, but a map outside any object is', async ({ local }) => {
  local.write('r/a.yaml', deployment('old.io/x: a'));
  local.write('r/values.yaml', 'annotations: {old.io/x: a}\n');
  for (const narrowing of ['svc', '-l a=b', 'svc --nested']) {
    expect(leftIn(await local.run(`${narrowing} -f r --local --match old.io/x`))).toEqual({
      'annotation maps outside any object': ['r/values.yaml:1'],
    });
  }
  expect(leftIn(await local.run('-f r --local --nested --match old.io/x'))).toEqual({});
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
])('%s is named even with --nested: %j', async ([match, text, line], { local }) => {
  local.write('r/a.yaml', `${text}\n`);
  expect(placesIn(await local.run(`-f r --local --nested --match ${match}`))).toEqual([`r/a.yaml:${line}`]);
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
])('%s is not named in %j', async ([match, text], { local }) => {
  local.write('r/a.yaml', `${text}\n`);
  expect((await local.run(`-f r --local --match ${match}`)).stderr).toMatch(/Nothing matched.*\n$/);
});

test('a template is a warning, and with --nested an error that still lets --local print', async ({ local }) => {
  local.write('r/a.yaml', deployment('old.io/x: a'));
  local.write('r/chart/Chart.yaml', 'name: a\n');
  local.write('r/chart/templates/a.yaml', '{{- if .a }}\nannotations:\n  old.io/x: a\n{{- end }}\n');
  local.write('r/chart/templates/more.txt', 'old.io/x: a\n');
  local.write('r/values.gotmpl', 'annotations:\n  old.io/x: a\n');
  expect((await local.run(`-f r -R --local ${RENAME}`)).code).toBe(0);
  const result = await local.run(`-f r -R --local --nested ${RENAME}`);
  expect(result).toMatchObject({ code: 1, stdout: deployment('new.io/x: a') });
  expect(placesIn(result)).toEqual(['r/chart/templates/a.yaml:3', 'r/chart/templates/more.txt:1', 'r/values.gotmpl:2']);
});

test('a long list is cut short, unless -v 1', async ({ local }) => {
  for (let index = 10; index < 22; index++) local.write(`r/${index}.yaml`, '- annotations: {owner: a}\n'.repeat(9));
  const { stderr } = await local.run('-f r --local --match owner');
  expect(stderr).toMatch(/108 lines[\s\S]*13.yaml:3\n {2}and 78 more/);
  expect(placesIn(await local.run('-f r --local --match owner -v 1'))).toHaveLength(108);
});

test.skipIf(process.platform === 'win32')('-i names them before it asks, and again at the end', async ({ local }) => {
  local.write('a.yaml', deployment('owner: a'));
  const { child, output, done } = local.terminal(
    'kubectl annotate-where -f a.yaml --in-place --match owner --remove owner -i',
  );
  await vi.waitUntil(() => output.stdout.includes('[y/N]'), 30_000);
  child.stdin.write('y\n');
  expect((await done).stdout).toMatch(/a\.yaml:12[\s\S]*\[y\/N\][\s\S]*a\.yaml:10/);
});

const ingress = (name, rest) =>
  `apiVersion: networking.k8s.io/v1\nkind: Ingress\nmetadata:\n  name: ${name}\n${rest}\n`;
const login = (name) => ingress(name, '  annotations: {nginx.ingress.kubernetes.io/auth-url: a}');
const operation = { op: 'add', path: '/metadata/annotations/nginx.ingress.kubernetes.io~1auth-url', value: 'a' };

test.for([
  ['a file', (name) => ({ path: `${name}.yaml` }), 'web.yaml'],
  ['a file of operations', (name) => ({ path: 'add.json', target: { kind: 'Ingress', name } }), 'add.json'],
  ['an inline patch', (name) => ({ patch: login(name) }), 'kustomization.yaml at .patches[0].patch'],
  [
    'an operation',
    (name) => ({ patch: JSON.stringify([operation]), target: { kind: 'Ingress', name } }),
    '.patches[0]',
  ],
])('a base that rules edit gets a warning if %s adds what they look out for', async ([, entry, place], { local }) => {
  local.write('r/base/a.yaml', ingress('web', 'spec: {ingressClassName: nginx}'));
  const run = (name) => {
    const file = entry(name).path;
    if (file) local.write(`r/prod/${file}`, file.endsWith('.json') ? JSON.stringify([operation]) : login(name));
    local.write('r/prod/kustomization.yaml', JSON.stringify({ patches: [entry(name)] }));
    return local.run(['-f', 'r', '-R', '--in-place', '--dry-run', '--rules', path.join(root, 'examples/haproxy.yaml')]);
  };
  expect((await run('other')).stderr).not.toContain('without regard');
  const [example] = /(?<=without regard.*\n).*/.exec((await run('web')).stderr);
  expect(example).toMatch(/web .*a\.yaml.*auth-url/);
  expect(example).toContain(place);
});

test("a HelmRelease's values are named, and then reached", async ({ local }) => {
  const release = 'apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: a}\n';
  local.write('a.yaml', `${release}spec:\n  values:\n    annotations: {old.io/x: a}\n`);
  expect(placesIn(await local.run(`-f a.yaml --in-place ${RENAME}`))).toEqual(['a.yaml:6']);
  expect(await local.run(`-f a.yaml --in-place --nested ${RENAME}`)).toMatchObject({ code: 0 });
  expect(local.read('a.yaml')).toContain('new.io/x');
});
