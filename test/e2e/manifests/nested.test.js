import { expect } from 'vitest';
import { parseYaml } from '../../../src/formats/yaml.ts';
import { test } from '../../support/fixtures.js';
import { HEAD } from '../../support/manifests.js';

const RENAME = '--match old/* --rename old/*=new/*';

async function editFile(local, text, args) {
  local.write('f.yaml', text);
  const words = typeof args === 'string' ? args.split(' ') : args;
  const run = await local.records(['-f', 'f.yaml', '--in-place', '--nested', ...words]);
  return { ...run, text: local.read('f.yaml') };
}

const application = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: shop
  namespace: argocd
  labels: {tier: gold}
  annotations:
    old/a: own
spec:
  source:
    helm:
      valuesObject:
        podAnnotations: {old/a: object}
      values: |
        # staging
        ingress:
          annotations:
            other: x
            old/a: string
`;

test('-o jsonl prints one line for each map, with its file, line and path', async ({ local }) => {
  local.write('values.yaml', 'podAnnotations:\n  old/a: bare\n');
  local.write('app.yaml', application);
  const { code, records } = await local.records('-f . --local --nested --match old/a');
  expect(code).toBe(0);
  expect(
    records.map(({ kind, file, line, path, annotations }) => [kind, file, line, path, annotations['old/a']]),
  ).toEqual([
    ['Application', 'app.yaml', 8, '.metadata.annotations', 'own'],
    ['Application', 'app.yaml', 13, '.spec.source.helm.valuesObject.podAnnotations', 'object'],
    ['Application', 'app.yaml', 19, '.spec.source.helm.values.ingress.annotations', 'string'],
    [undefined, 'values.yaml', 2, '.podAnnotations', 'bare'],
  ]);
  const preview = await local.run(`-f . --in-place --nested ${RENAME} --check`);
  expect([preview.code, preview.stdout]).toEqual([3, expect.stringMatching(/app\.yaml:19.*^values\.yaml:2 /ms)]);
  expect(local.read('app.yaml')).toBe(application);
});

test.for([
  ['applications', 3],
  ['-n argocd', 3],
  ['-l tier!=lead', 3],
  ["--where=@.metadata.annotations['old/a']=='own'", 3],
  ['--where=!@.status', 3],
  ['svc', 0],
])(
  '%s is tested on the object that contains the map, and excludes maps outside any object',
  async ([args, count], { local }) => {
    local.write('values.yaml', 'podAnnotations:\n  old/a: bare\n');
    local.write('app.yaml', application);
    const { records } = await local.records(`${args} -f . --local --nested --match old/a`);
    expect(records.map(({ file }) => file)).toEqual(Array(count).fill('app.yaml'));
  },
);

test('schemas, ConfigMap data and values that are not maps are not treated as annotation maps', async ({ local }) => {
  const text = `${HEAD}metadata: {name: a}
data:
  annotations: {type: x}
  patch: "annotations: {type: x}"
---
kind: CustomResourceDefinition
spec: {versions: [{schema: {openAPIV3Schema: {properties: {annotations: {type: object}}}}}]}
---
{$schema: "http://json-schema.org/schema#", properties: {annotations: {type: object}}}
---
{podAnnotations: [type], useAnnotations: true, annotations: "type: x"}
`;
  expect(await editFile(local, text, '--match type --remove type')).toMatchObject({ code: 0, records: [], text });
});

const operations = (...lines) => `patch: |\n${lines.map((line) => `  ${line}\n`).join('')}`;
const add = (key, value) => [`- op: add`, `  path: /metadata/annotations/${key}`, `  value: ${value}`];
const unrelatedOperation = '- {op: remove, path: /spec}';

test.for([
  [
    'the value of a JSON patch operation is edited',
    '--match k=a --set k=1',
    operations(...add('k', 'a')),
    operations(...add('k', '"1"')),
  ],
  [
    'a key that is added next to a JSON patch operation gets its own operation',
    '--match k --set j=1',
    operations(...add('k', 'a')),
    operations(...add('k', 'a'), ...add('j', '"1"')),
  ],
  [
    'removing a key removes its JSON patch operation',
    '--match k --remove k',
    operations(...add('k', 'a'), unrelatedOperation),
    operations(unrelatedOperation),
  ],
  [
    'a key is added in a block string',
    '--match k --set j=b',
    'patch: |+\n  annotations:\n    k: a\n  \n  x: 1\n\nnext: 1\n',
    'patch: |+\n  annotations:\n    k: a\n    j: b\n  \n  x: 1\n\nnext: 1\n',
  ],
  [
    'a key is renamed in a string with escapes',
    RENAME,
    'patch: "annotations:\\n  old/a: x\\n"\n',
    'patch: "annotations:\\n  new/a: x\\n"\n',
  ],
  [
    'a key is renamed in Helm values that are inside an inline patch',
    RENAME,
    'patch: |\n  helm:\n    values: |\n      annotations: {old/a: 1}\n',
    'patch: |\n  helm:\n    values: |\n      annotations: {new/a: 1}\n',
  ],
  [
    'a map becomes {} when its last key is removed',
    '--match k --remove k',
    'a:\n  annotations: # c\n    k: x\n',
    'a:\n  annotations: {} # c\n',
  ],
  [
    'an empty map is removed from metadata that has other fields',
    '--match k --remove k',
    'metadata:\n  labels: {}\n  annotations:\n    k: x\n',
    'metadata:\n  labels: {}\n',
  ],
  [
    'a key is renamed below "values", which is also the name of an array method',
    RENAME,
    `${HEAD}metadata: {name: a}\nspec:\n  values:\n    annotations: {old/a: x}\n`,
    `${HEAD}metadata: {name: a}\nspec:\n  values:\n    annotations: {new/a: x}\n`,
  ],
  [
    "a key is renamed in an ApplicationSet's values that have unquoted {{ }} expressions",
    RENAME,
    'helm:\n  values: |\n    name: {{name}}\n    annotations:\n      old/a: {{ index .x "a: b" }}-z\n',
    'helm:\n  values: |\n    name: {{name}}\n    annotations:\n      new/a: {{ index .x "a: b" }}-z\n',
  ],
  [
    '--set does not change a key that null deletes',
    '--match k --set k=x',
    'annotations: {k: null}\n',
    'annotations: {k: null}\n',
  ],
  ['--copy copies a null', '--match k --copy k=j', 'annotations: {k: null}\n', 'annotations: {k: null, j: null}\n'],
  [
    'an anchored map is edited if it is used only as annotations',
    '--match k=a --set k=b',
    'x-common: &a\n  k: a\nannotations: *a\n',
    'x-common: &a\n  k: b\nannotations: *a\n',
  ],
  [
    "a renamed number becomes a string in an object's own annotations",
    RENAME,
    `${HEAD}metadata:\n  name: a\n  annotations: {old/a: 1}\n`,
    `${HEAD}metadata:\n  name: a\n  annotations: {new/a: "1"}\n`,
  ],
])('%s', async ([, args, before, after], { local }) => {
  expect(await editFile(local, before, args)).toMatchObject({ code: 0, text: after });
});

test.for([
  [
    'removing the only operation of a JSON patch',
    '--match k --remove k',
    operations(...add('k', 'a')),
    /cannot be removed automatically/,
  ],
  [
    'editing a map that is also used as labels',
    RENAME,
    'annotations: &a\n  old/a: x\nlabels: *a\n',
    /anchor shares.*\n.*f\.yaml:2/,
  ],
  [
    'editing a map that is also used as labels below an x- key',
    RENAME,
    'annotations: &a {old/a: x}\nx-more:\n  labels: *a\n',
    /anchor shares/,
  ],
  [
    'editing a value that an alias shares',
    '--match k --set k=b',
    'annotations: {k: &v a}\nteam: *v\n',
    /anchor shares/,
  ],
  ['copying a value that is a map', '--match k --copy k=j', 'annotations: {k: {a: 1}}\n', /not text/],
  [
    'renaming a key that is selected by its value, and that null deletes,',
    '--match k=a --rename k=j',
    'annotations: {k: null}\n',
    /deletes k/,
  ],
])('%s fails, and the file is not changed', async ([, args, text, cause], { local }) => {
  expect(await editFile(local, text, args)).toMatchObject({ code: 1, text, stderr: expect.stringMatching(cause) });
});

test('a shared map is not edited if only some of its uses are selected', async ({ local }) => {
  const item = (name, map) => `- {apiVersion: v1, kind: Service, metadata: {name: ${name}, annotations: ${map}}}\n`;
  const list = (last) =>
    `apiVersion: v1\nkind: List\nitems:\n${item('a', '&m {k: x}')}${item('b', '*m')}${item('c', last)}`;
  expect(await editFile(local, list('{k: x}'), 'svc a c --match k --set k=z')).toMatchObject({
    code: 1,
    results: { a: 'failed', c: 'changed' },
    text: list('{k: z}'),
  });
});

test('rules and tables work on nested maps, where a row must select by a key that is present', async ({ local }) => {
  const text = 'a: {annotations: {owner: x, t: "1"}}\nb: {annotations: {other: x}}\n';
  local.write('t.csv', 'match owner,owner\nx,y2\n<none>,nobody\n');
  local.write('r.yaml', {
    rules: [{ table: 't.csv' }, { match: 'owner=y2', rename: 't=u' }, { match: 'u', replace: 'u=/$/s/' }],
  });
  expect(await editFile(local, text, '--rules r.yaml')).toMatchObject({
    code: 0,
    text: 'a: {annotations: {owner: y2, u: "1s"}}\nb: {annotations: {other: x}}\n',
  });
});

test('for a map outside any object, table rows with a selector are skipped with a warning', async ({ local }) => {
  local.write('t.csv', 'match owner,selector,owner\nx,app=tax,tax\nx,,money\n');
  expect(await editFile(local, 'podAnnotations: {owner: x}\n', '--table t.csv')).toMatchObject({
    text: 'podAnnotations: {owner: money}\n',
    stderr: expect.stringContaining('1 map: outside any object there are no labels'),
  });
});

test('--local prints the edited documents, as text or as objects', async ({ local }) => {
  const run = (more) => local.run(`-f - --local --nested ${RENAME} ${more}`, { input: application });
  const expected = application.replaceAll('old/', 'new/');
  expect((await run('')).stdout).toBe(expected);
  expect(JSON.parse((await run('-o json')).stdout).items).toEqual([parseYaml(expected)]);
});

test.for([
  ['-f . --local --nested', /select by a key that is present/],
  ['-f . --local --nested --match !k --set k=v', /select by a key that is present/],
  ['-f . --local --nested --match k --set-label k=v', /only annotations/],
  ['-f . --local --nested --match k --set-field .spec.a=v', /only annotations/],
  ['-f . --local --nested --match k --pod-template', /cannot be used with --pod-template/],
])('%s is refused', async ([args, cause], { local }) => {
  expect(await local.run(args)).toMatchObject({ code: 2, stderr: expect.stringMatching(cause) });
});

test.for([
  ['--match owner=x --set channel=c', 'overrides any value in its base'],
  ['--match owner=x --remove owner', "lets the base's value apply again"],
  ['--match owner=x --set owner=z', undefined],
  ['--match owner --rename owner=team', undefined],
])('%s warns only if the result depends on the base, and no build can show it', async ([args, warning], { local }) => {
  const patch = JSON.stringify({
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name: 's', annotations: { owner: 'x' } },
  });
  const flux = { apiVersion: 'kustomize.toolkit.fluxcd.io/v1', kind: 'Kustomization', metadata: { name: 'f' } };
  local.write('overlay/flux.yaml', { ...flux, spec: { patches: [{ patch }] } });
  local.write('overlay/patch.yaml', patch);
  local.write('overlay/kustomization.yaml', `patches:\n- path: patch.yaml\n- patch: |\n    ${patch}\n`);
  const { code, stderr } = await local.run(`-f overlay --in-place --nested ${args}`);
  expect([code, stderr]).toEqual([0, expect.stringContaining('3 changed')]);
  expect(stderr).toMatch(warning ? new RegExp(`Warning: 1 map: .*${warning}.*\\n.*flux.yaml`) : /^(?!.*Warning)/s);
});
