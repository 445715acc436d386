import fc from 'fast-check';
import { expect } from 'vitest';
import { stringify } from 'yaml';
import { parseYaml } from '../../../src/formats/yaml.ts';
import { annotationMapsIn } from '../../../src/manifests/nested/annotation-maps.ts';
import { editAnnotationMaps } from '../../../src/manifests/nested/edit-maps.ts';
import { nestedPathToKey, YamlLocator } from '../../../src/manifests/nested/yaml-locator.ts';
import { parseDocuments } from '../../../src/manifests/read/documents.ts';
import { test } from '../../support/fixtures.js';
import { HEAD } from '../../support/manifests.js';

const RENAME = '--match old/* --rename old/*=new/*';

async function edit(local, text, args) {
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

test('there is a record for each map, with its file, line and path', async ({ local }) => {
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
])('%s is asked of the enclosing object, and leaves out files with none', async ([args, count], { local }) => {
  local.write('values.yaml', 'podAnnotations:\n  old/a: bare\n');
  local.write('app.yaml', application);
  const { records } = await local.records(`${args} -f . --local --nested --match old/a`);
  expect(records.map(({ file }) => file)).toEqual(Array(count).fill('app.yaml'));
});

test('schemas, data and what is no map are not annotations', async ({ local }) => {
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
  expect(await edit(local, text, '--match type --remove type')).toMatchObject({ code: 0, records: [], text });
});

const operations = (...lines) => `patch: |\n${lines.map((line) => `  ${line}\n`).join('')}`;
const add = (key, value) => [`- op: add`, `  path: /metadata/annotations/${key}`, `  value: ${value}`];
const other = '- {op: remove, path: /spec}';

test.for([
  ['a value in an operation', '--match k=a --set k=1', operations(...add('k', 'a')), operations(...add('k', '"1"'))],
  ['an operation goes with its key', '--match k --remove k', operations(...add('k', 'a'), other), operations(other)],
  [
    'a key is added in a block string',
    '--match k --set j=b',
    'patch: |+\n  annotations:\n    k: a\n  \n  x: 1\n\nnext: 1\n',
    'patch: |+\n  annotations:\n    k: a\n    j: b\n  \n  x: 1\n\nnext: 1\n',
  ],
  [
    'a string with escapes',
    RENAME,
    'patch: "annotations:\\n  old/a: x\\n"\n',
    'patch: "annotations:\\n  new/a: x\\n"\n',
  ],
  [
    'a patch within the values of a patch',
    RENAME,
    'patch: |\n  helm:\n    values: |\n      annotations: {old/a: 1}\n',
    'patch: |\n  helm:\n    values: |\n      annotations: {new/a: 1}\n',
  ],
  [
    'an emptied map stays a map',
    '--match k --remove k',
    'a:\n  annotations: # c\n    k: x\n',
    'a:\n  annotations: {} # c\n',
  ],
  [
    'but not in metadata that has more',
    '--match k --remove k',
    'metadata:\n  labels: {}\n  annotations:\n    k: x\n',
    'metadata:\n  labels: {}\n',
  ],
  [
    'a path whose key is also a method of arrays',
    RENAME,
    `${HEAD}metadata: {name: a}\nspec:\n  values:\n    annotations: {old/a: x}\n`,
    `${HEAD}metadata: {name: a}\nspec:\n  values:\n    annotations: {new/a: x}\n`,
  ],
  [
    "an ApplicationSet's values with bare actions",
    RENAME,
    'helm:\n  values: |\n    name: {{name}}\n    annotations:\n      old/a: {{ index .x "a: b" }}-z\n',
    'helm:\n  values: |\n    name: {{name}}\n    annotations:\n      new/a: {{ index .x "a: b" }}-z\n',
  ],
  ['a deletion gets no value', '--match k --set k=x', 'annotations: {k: null}\n', 'annotations: {k: null}\n'],
  ['a deletion is copied', '--match k --copy k=j', 'annotations: {k: null}\n', 'annotations: {k: null, j: null}\n'],
  [
    'an anchor that only holds the map',
    '--match k=a --set k=b',
    'x-common: &a\n  k: a\nannotations: *a\n',
    'x-common: &a\n  k: b\nannotations: *a\n',
  ],
  [
    "an object's own value becomes a string",
    RENAME,
    `${HEAD}metadata:\n  name: a\n  annotations: {old/a: 1}\n`,
    `${HEAD}metadata:\n  name: a\n  annotations: {new/a: "1"}\n`,
  ],
])('%s', async ([, args, before, after], { local }) => {
  expect(await edit(local, before, args)).toMatchObject({ code: 0, text: after });
});

test.for([
  [
    'a new key beside an operation',
    '--match k --set j=1',
    operations(...add('k', 'a')),
    /holds one key.*\n.*f\.yaml:3/,
  ],
  ['the only operation', '--match k --remove k', operations(...add('k', 'a')), /has to go/],
  ['a map that labels share', RENAME, 'labels: &a\n  old/a: x\nannotations: *a\n', /anchor shares.*\n.*f\.yaml:2/],
  ['labels below a holder', RENAME, 'annotations: &a {old/a: x}\nx-more:\n  labels: *a\n', /anchor shares/],
  ['a value that an alias shares', '--match k --set k=b', 'annotations: {k: &v a}\nteam: *v\n', /anchor shares/],
  ['a copy of a map', '--match k --copy k=j', 'annotations: {k: {a: 1}}\n', /not text/],
  ['a deletion of a key that moves by its value', '--match k=a --rename k=j', 'annotations: {k: null}\n', /deletes k/],
])('%s fails with its place', async ([, args, text, cause], { local }) => {
  expect(await edit(local, text, args)).toMatchObject({ code: 1, text, stderr: expect.stringMatching(cause) });
});

test('a shared map is not edited while one of its uses is not selected, and others are', async ({ local }) => {
  const item = (name, map) => `- {apiVersion: v1, kind: Service, metadata: {name: ${name}, annotations: ${map}}}\n`;
  const list = (last) =>
    `apiVersion: v1\nkind: List\nitems:\n${item('a', '&m {k: x}')}${item('b', '*m')}${item('c', last)}`;
  expect(await edit(local, list('{k: x}'), 'svc a c --match k --set k=z')).toMatchObject({
    code: 1,
    results: { a: 'failed', c: 'changed' },
    text: list('{k: z}'),
  });
});

test('rules and tables work on nested maps, where a row has to ask for a key', async ({ local }) => {
  const text = 'a: {annotations: {owner: x, t: "1"}}\nb: {annotations: {other: x}}\n';
  local.write('t.csv', 'match owner,owner\nx,y2\n<none>,nobody\n');
  local.write('r.yaml', {
    rules: [{ table: 't.csv' }, { match: 'owner=y2', rename: 't=u' }, { match: 'u', replace: 'u=/$/s/' }],
  });
  expect(await edit(local, text, '--rules r.yaml')).toMatchObject({
    code: 0,
    text: 'a: {annotations: {owner: y2, u: "1s"}}\nb: {annotations: {other: x}}\n',
  });
});

test('a map with no object around it is told that the rows with a selector cannot fit', async ({ local }) => {
  local.write('t.csv', 'match owner,selector,owner\nx,app=tax,tax\nx,,money\n');
  expect(await edit(local, 'podAnnotations: {owner: x}\n', '--table t.csv')).toMatchObject({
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
  ['-f . --local --nested', /key that it holds/],
  ['-f . --local --nested --match !k --set k=v', /key that it holds/],
  ['-f . --local --nested --match k --set-label k=v', /only annotations/],
  ['-f . --local --nested --match k --set-field .spec.a=v', /only annotations/],
  ['-f . --local --nested --match k --pod-template', /reaches pod templates/],
  ['-f . --nested --match k', /is for files/],
])('%s is refused', async ([args, cause], { local }) => {
  expect(await local.run(args)).toMatchObject({ code: 2, stderr: expect.stringMatching(cause) });
});

test('in any style and depth of strings, a rename is found on its line and changes nothing else', () => {
  const value = fc.oneof(fc.string(), fc.constantFrom('a\nb\n', 1.5, true, null));
  const style = fc.record({
    indent: fc.integer({ min: 2, max: 4 }),
    indentSeq: fc.boolean(),
    collectionStyle: fc.constantFrom('any', 'any', 'flow'),
    defaultStringType: fc.constantFrom('PLAIN', 'PLAIN', 'QUOTE_SINGLE'),
    defaultKeyType: fc.constant('PLAIN'),
    lineWidth: fc.constant(0),
  });
  const write = (key, one, styles) =>
    styles.reduce(
      (inner, options) => stringify({ list: [{ patch: inner, z: 1 }] }, options),
      stringify({ a: { podAnnotations: { first: 'x', [key]: one, last: 'x' } } }, styles[0]),
    );
  const meaning = (text) => {
    const parsed = parseYaml(text);
    return parsed.list ? [parsed.list[0].z, meaning(parsed.list[0].patch)] : parsed;
  };
  const property = fc.property(value, fc.array(style, { maxLength: 2 }), (one, styles) => {
    const text = write('old/k', one, styles);
    const [source] = parseDocuments(text, 'test');
    const [map] = annotationMapsIn(source);
    const held = map.entries['old/k'];
    const changes = [
      { field: 'annotations', key: 'new/k', from: null, to: held, source: 'old/k', renamed: true },
      { field: 'annotations', key: 'old/k', from: held, to: null },
    ];
    const [locator, failures] = [new YamlLocator(text), new Map()];
    const edited = editAnnotationMaps(text, locator, [{ source, map, nestedPath: map.nestedPath, changes }], failures);
    expect([...failures.values()]).toEqual([]);
    expect(meaning(edited)).toEqual(meaning(write('new/k', one, styles)));
    if (styles.some((options) => options.collectionStyle === 'flow' || options.defaultStringType !== 'PLAIN')) return;
    expect(edited).toBe(text.replace('old/k', 'new/k'));
    expect(text.split('\n')[locator.lineOf(source, nestedPathToKey(map, 'old/k')) - 1]).toContain('old/k');
  });
  fc.assert(property);
});

test.for([
  ['--table t.csv', 'may fit an earlier row'],
  ['--match owner=x --set channel=c', 'hides any value in its base'],
  ['--match owner=x --remove owner', 'uncovers it'],
  ['--match owner=x --set owner=z', undefined],
  ['--match owner --rename owner=team', undefined],
])('%s says where a patch, in a file or inline, depends on its base', async ([args, warning], { local }) => {
  const patch = JSON.stringify({
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name: 's', annotations: { owner: 'x' } },
  });
  local.write('t.csv', 'match owner,selector,owner\nx,app=tax,tax\nx,,money\n');
  local.write('overlay/patch.yaml', patch);
  local.write('overlay/kustomization.yaml', `patches:\n- path: patch.yaml\n- patch: |\n    ${patch}\n`);
  const { code, stderr } = await local.run(`-f overlay --in-place --nested ${args}`);
  expect([code, stderr]).toEqual([0, expect.stringContaining('2 changed')]);
  expect(stderr).toMatch(warning ? new RegExp(`Warning: 2 maps: .*${warning}`) : /^(?!.*Warning)/s);
});
