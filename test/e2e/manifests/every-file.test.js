import { symlinkSync } from 'node:fs';
import { expect } from 'vitest';
import { test } from '../../support/fixtures.js';
import { HEAD } from '../../support/manifests.js';

const RENAME = '--match old.io/x --rename old.io/x=new.io/x';
const manifest = (name, key = 'old.io/x') => `${HEAD}metadata:\n  name: ${name}\n  annotations:\n    ${key}: a\n`;
const TERRAFORM = 'annotations = {\n  "old.io/x" = "private-value"\n}\n';

/** The `file:line` locations that are listed under the message with this code. */
function locationsOf({ stderr }, code) {
  const [, rows = ''] = new RegExp(`\\[${code}\\]\\n((?: {2}\\S+:\\d.*\\n)+)`).exec(stderr.replaceAll('\\', '/')) ?? [];
  return rows.match(/(?<=^ {2})\S+?:\d+/gm) ?? [];
}

test.for(['', ' --nested'])('a key in any text file is a warning, with "--in-place%s"', async (flag, { local }) => {
  local.write('r/a.yaml', manifest('a'));
  local.write('r/infra/main.tf', TERRAFORM);
  local.write('r/latin1.md', Buffer.from('# Café\n\nSet `old.io/x`.\n', 'latin1'));
  local.write('r/run', 'kubectl annotate cm a old.io/x=private-value\n');
  local.write('r/utf16.ps1', Buffer.from(`\uFEFF${TERRAFORM}`, 'utf16le'));
  local.write('r/binary', `\0${TERRAFORM}`);
  local.write('r/.git/config', TERRAFORM);
  local.write('r/.terraform/main.tf', TERRAFORM);
  symlinkSync('run', local.path('r/same-file'));
  symlinkSync('gone', local.path('r/broken-link'));

  const result = await local.run(`-f r -R --in-place ${RENAME}${flag}`);
  expect(result.code).toBe(0);
  expect(locationsOf(result, 'left-in-text-file')).toEqual([
    'r/infra/main.tf:2',
    'r/latin1.md:3',
    'r/run:1',
    'r/utf16.ps1:2',
  ]);
  expect(result.stderr).not.toMatch(/private-value|text-file-not-searched/);
  expect(local.read('r/infra/main.tf')).toBe(TERRAFORM);
});

test('a text file over the size limit gets a warning, and a binary file does not', async ({ local }) => {
  local.write('r/a.yaml', manifest('a'));
  local.write('r/large.log', Buffer.alloc(17 * 2 ** 20, 'a\n'));
  local.write('r/large.bin', Buffer.alloc(17 * 2 ** 20));
  const { code, stderr } = await local.run('-f r --local --match old.io/x');
  expect(code).toBe(0);
  expect(stderr).toMatch(/in 1 file \[text-file-not-searched\]\n.*large\.log.*16 MiB/);
  expect((await local.run('-f r --local --match !old.io/y')).stderr).not.toContain('large');
});

test('every file that a kustomization lists is edited, whatever its name', async ({ local }) => {
  const operation = (key) => `- op: add\n  path: /metadata/annotations/${key.replace('/', '~1')}\n  value: a\n`;
  const object = (key) => manifest('a', key);
  const listed = {
    object,
    'p.patch': object,
    'sub/merge.txt': object,
    'by-file.patch': object,
    'by-inline.patch': object,
    'ops.6902': operation,
    'values.prod': (key) => `podAnnotations:\n  ${key}: a\n`,
    'annotate.conf': (key) => `apiVersion: builtin\nkind: AnnotationsTransformer\nannotations:\n  ${key}: a\n`,
  };
  for (const [name, textWith] of Object.entries(listed)) local.write(`r/${name}`, textWith('old.io/x'));
  const transformer = (path) => `apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: a}\npath: ${path}\n`;
  local.write('r/patch.conf', transformer('by-file.patch'));
  const notEdited = ['r/data.txt', 'r/unlisted.patch', 'outside.patch'];
  for (const name of notEdited) local.write(name, manifest('a'));
  local.write('r/Kustomization', {
    resources: ['object'],
    patches: [{ path: 'p.patch' }, { path: '../outside.patch' }],
    patchesStrategicMerge: ['sub/merge.txt'],
    patchesJson6902: [{ path: 'ops.6902', target: { kind: 'ConfigMap', name: 'a' } }],
    transformers: ['annotate.conf', 'patch.conf', transformer('by-inline.patch')],
    helmCharts: [{ name: 'a', valuesFile: 'values.prod' }],
    configMapGenerator: [{ name: 'b', files: ['data.txt'] }],
  });

  const result = await local.run(`-f r -R --in-place --nested ${RENAME}`);
  expect(result.code).toBe(0);
  for (const [name, textWith] of Object.entries(listed))
    expect(local.read(`r/${name}`), name).toBe(textWith('new.io/x'));
  for (const name of notEdited) expect(local.read(name), name).toBe(manifest('a'));
  expect(locationsOf(result, 'left-in-text-file')).toEqual(['r/data.txt:6', 'r/unlisted.patch:6']);
});

test.for([
  ['two objects', manifest('a') + manifest('b'), 7],
  ['two objects after a separator, with CRLF', `---\n${manifest('a')}${manifest('b')}`.replaceAll('\n', '\r\n'), 8],
  ['two objects with {{ }} in a string', `${manifest('a')}data: {a: "{{ b }}"}\n${manifest('b')}`, 8],
  ['an object with two metadata keys', `${manifest('a')}"metadata" :\n  name: b\n`, 7],
])('a file with %s and no --- between them cannot be read', async ([, text, line], { local }) => {
  local.write('r/a.yaml', text);
  const stderr = expect.stringMatching(
    new RegExp(`a\\.yaml(:|, line )${line}\\b.*top-level key is repeated.*\\n.*Put a line with ---`),
  );
  expect(await local.run(`-f r/a.yaml --in-place ${RENAME}`)).toMatchObject({ code: 2, stderr });
  expect(await local.run(`-f r --in-place ${RENAME}`)).toMatchObject({ code: 1, stderr });
  expect(local.read('r/a.yaml')).toBe(text);
});

test('a key that is repeated deeper down, in Helm values or in a template is no error', async ({ local }) => {
  local.write('r/a.yaml', `${manifest('a')}data:\n  kind: a\n  kind: b\n`);
  local.write('r/values.yaml', 'kind: Deployment\nimage: a\nimage: b\n');
  local.write('r/template.yaml', `  {{- if .a }}\nkind: A\n  {{- else }}\n${manifest('t', 'a')}  {{- end }}\n`);
  expect(await local.run(`-f r --in-place ${RENAME}`)).toMatchObject({ code: 0 });
  expect(local.read('r/a.yaml')).toContain('new.io/x');
});

test('two objects in one inline patch are named, and not edited', async ({ local }) => {
  const text = `patches:\n- patch: |\n${(manifest('a') + manifest('b')).replace(/^(?=.)/gm, '    ')}`;
  local.write('r/kustomization.yaml', text);
  const result = await local.run(`-f r --in-place --nested ${RENAME}`);
  expect(result.code).toBe(1);
  expect(locationsOf(result, 'left-in-embedded-yaml')).toEqual(['r/kustomization.yaml:8', 'r/kustomization.yaml:14']);
  expect(local.read('r/kustomization.yaml')).toBe(text);
});

test('in a rules file, a nested map counts as searched only for the keys of a nested rule', async ({ local }) => {
  local.write('rules.yaml', { rules: [{ match: ['a.io/x'], nested: true }, { match: ['b.io/x'] }] });
  local.write('r/a.yaml', `${manifest('a')}spec:\n  annotations:\n    a.io/x: a\n    b.io/x: a\n`);
  local.write('r/a.tpl', 'annotations:\n  b.io/x: a\n');
  const result = await local.run('-f r --local --rules rules.yaml');
  expect(result.code).toBe(0);
  expect(locationsOf(result, 'left-in-nested-map')).toEqual(['r/a.yaml:10']);
  local.write('r/a.tpl', 'annotations: {b.io/x: a, a.io/x: a}\n');
  expect((await local.run('-f r --local --rules rules.yaml')).code).toBe(1);
});

test("an alert's annotations in a template are not named", async ({ local }) => {
  local.write('r/a.yaml', manifest('a'));
  const rule = (first) => `- ${first}: a\n  annotations:\n    summary: {{ .a }}\n`;
  local.write('r/a.tpl', rule('alert') + rule('name'));
  expect(locationsOf(await local.run('-f r --local --match summary'), 'left-in-template')).toEqual(['r/a.tpl:6']);
});

const POLICY = `apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: a}
spec:
  rules:
  - match:
      resources:
        annotations:
          owner: a
    validate:
      pattern:
        metadata:
          annotations:
            =(owner): "?*"
      anyPattern:
      - metadata:
          =(annotations):
            owner: a | b
      - metadata:
          annotations:
            owner: other
`;
const ALERT = `apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {name: a}
spec:
  groups:
  - rules:
    - alert: Down
      annotations: {owner: a}
`;

test.for(['', ' --nested'])(
  'a condition is named with its own code, and an alert is not named, with "--in-place%s"',
  async (flag, { local }) => {
    local.write('r/policy.yaml', POLICY);
    local.write('r/alert.yaml', ALERT);
    const result = await local.run(`-f r --in-place --match owner=a --remove owner${flag}`);
    expect(result.code).toBe(0);
    expect(locationsOf(result, 'left-in-condition')).toEqual([9, 14, 18].map((line) => `r/policy.yaml:${line}`));
    expect(result.stderr).not.toMatch(/--nested|alert\.yaml/);
    expect(local.read('r/policy.yaml')).toBe(POLICY);
  },
);
