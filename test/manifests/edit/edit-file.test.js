import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { parseDocument, stringify } from 'yaml';
import { parseYaml } from '../../../src/formats/yaml.ts';
import { editFile } from '../../../src/manifests/edit/edit-file.ts';
import { nestedPathToKey, YamlLocator } from '../../../src/manifests/edit/yaml-locator.ts';
import { annotationMapsIn } from '../../../src/manifests/nested/annotation-maps.ts';
import { parseDocuments } from '../../../src/manifests/read/documents.ts';
import { editorOf, editText, HEAD, parseFile } from '../../support/manifests.js';

vi.mock('yaml', { spy: true });
vi.mock('../../../src/formats/yaml.ts', { spy: true });

const COMMANDS = {
  set: '--set a=new',
  add: '--set b=new',
  remove: '--remove a',
  copy: '--copy a=b',
  rename: '--rename a=b',
};
const editKeyA = (editName, text) => editText(text, `--nested --match a ${COMMANDS[editName]}`);

const operation = (key, value = 'x', op = 'add') =>
  `- op: ${op}\n  path: /metadata/annotations/${key}\n  value: ${value}\n`;
const removal = (key) => `- {op: remove, path: /metadata/annotations/${key}}\n`;
const inlinePatch = (entry) => `patch: |\n  metadata:\n  \n    annotations:\n      ${entry}\n`;
const listedPatch = (text) => `patches:\n- patch: |-\n${text.replace(/^(?=.)/gm, '    ')}  target: {kind: Service}\n`;

test.for([
  ['rename', 'podAnnotations:\n  a: 9090 # why\n', 'podAnnotations:\n  b: 9090 # why\n'],
  ['rename', 'annotations:\n  a: null\n', 'annotations:\n  b: null\n'],
  [
    'rename',
    'annotations:\n  a: &v | # why\n    x\n  c: *v\n  b: "x\\n"\n',
    'annotations:\n  b: &v | # why\n    x\n  c: *v\n',
  ],
  ['rename', 'annotations:\n  a: x\n  b: x # why\n', 'annotations:\n  b: x # why\n'],
  ['rename', inlinePatch('a: {{ x }}'), inlinePatch('b: {{ x }}')],
  ['copy', 'annotations: {a: ~}\n', 'annotations: {a: ~, b: null}\n'],
  ['set', 'patch: "annotations: {a: x}"\n', 'patch: "annotations: {a: new}"\n'],
  ['set', 'patch: >-\n  annotations:\n    a: x\n', 'patch: >-\n  annotations:\n    a: new\n'],
  ['remove', 'annotations:\n  a: x\n', 'annotations: {}\n'],
  ['remove', 'helm:\n  values: |\n    annotations:\n\n      a: x\n', 'helm:\n  values: |\n    annotations: {}\n'],
  ['remove', 'annotations: { a: x, }\n', 'annotations: {}\n'],
  ['remove', 'annotations: {\n  # why\n  a: x,\n}\n', 'annotations: {\n  # why\n}\n'],
  ['remove', 'metadata:\n  name: web\n  annotations:\n    a: x\n', 'metadata:\n  name: web\n'],
])('%s the key in %j', async ([editName, before, after]) => {
  expect(await editKeyA(editName, before)).toBe(after);
});

test.for([
  ['rename', operation('a'), operation('b')],
  ['rename', operation('a', 9090) + operation('b', '"9090"'), operation('b', 9090)],
  ['copy', operation('a', 'x', 'replace'), operation('a', 'x', 'replace') + operation('b', 'x', 'replace')],
  ['copy', removal('a') + removal('c'), removal('a') + removal('b') + removal('c')],
  ['add', operation('a', 'x', 'replace'), operation('a', 'x', 'replace') + operation('b', 'new')],
  ['remove', operation('a') + operation('c'), operation('c')],
  ['remove', listedPatch(operation('c') + operation('a')), listedPatch(operation('c'))],
  ['remove', listedPatch(operation('a')), 'patches: []\n'],
  ['remove', `${listedPatch(operation('a'))}  target: {kind: Job}\n- path: p.yaml\n`, 'patches:\n- path: p.yaml\n'],
])('%s the key in the JSON patch %j', async ([editName, before, after]) => {
  expect(await editKeyA(editName, before)).toBe(after);
});

test.for([
  ['add', 'a: |\n    x', 'b: new\n  a: |\n    x'],
  ['copy', 'c: z\n  a: |\n    x', 'c: z\n  b: x\n  a: |\n    x'],
  ['remove', 'c: z\n  a: x', 'c: z'],
  ['remove', 'c: |\n    z\n  a: x', 'c: |\n    z\n# This line keeps the line break at the end of the block above.'],
])('%s changes no other value at the end of a patch with %j', async ([editName, before, after]) => {
  const patch = (entries) => listedPatch(`annotations:\n  ${entries}\n`);
  expect(await editKeyA(editName, patch(before))).toBe(patch(after));
});

const metadata = (annotations) => `${HEAD}metadata:\n  name: a\n  annotations:${annotations}\n`;

test.for([
  ['rename', `x-common: &c\n  a: x\n${metadata(' *c')}`, `x-common: &c\n  b: x\n${metadata(' *c')}`],
  ['set', `.base: &c {a: x}\n${metadata(' {<<: *c, d: e}')}`, `.base: &c {a: new}\n${metadata(' {<<: *c, d: e}')}`],
  [
    'set',
    `l: &c {a: x, d: e}\n${metadata(' *c # why')}`,
    `l: &c {a: x, d: e}\n${metadata(' # why\n    <<: *c\n    a: new')}`,
  ],
  [
    'rename',
    `l: &c {a: x, d: 1.10}\n${metadata(' *c')}`,
    `l: &c {a: x, d: 1.10}\n${metadata('\n    b: x\n    d: 1.10')}`,
  ],
  ['remove', `l: &c {a: x, d: e}\n${metadata(' {<<: *c, f: g}')}`, `l: &c {a: x, d: e}\n${metadata(' {f: g, d: e}')}`],
  ['remove', `${metadata(' {a: &v x, d: e}')}team: *v\n`, `${metadata(' {d: e}')}team: x\n`],
  ['rename', metadata('\n    <<: &c\n      a: x\n    d: e'), metadata('\n    <<: &c\n      b: x\n    d: e')],
])('%s treats the anchor alike with and without --nested in %j', async ([editName, before, after]) => {
  expect(await editKeyA(editName, before)).toBe(after);
  expect(await editText(before, `--match a ${COMMANDS[editName]}`)).toBe(after);
});

test.for([
  ['set', 'annotations: &c\n  a: x\nlabels: *c\n', 'yaml-value-shared', { through: 'anchor', anchor: 'c' }],
  ['set', 'annotations:\n  a: [x]\n', 'nested-value-not-text', { key: 'a' }],
  [
    'copy',
    '- {op: move, from: /metadata/annotations/a, path: /x}',
    'json-patch-not-editable',
    { why: 'moves or copies a key' },
  ],
  [
    'rename',
    operation('a') + operation('b', 'z'),
    'json-patch-not-editable',
    { why: 'has an operation already', key: 'b' },
  ],
  [
    'remove',
    '- {op: move, from: /metadata/annotations/a, path: /x}',
    'json-patch-not-editable',
    { why: 'moves or copies a key' },
  ],
  ['remove', operation('a'), 'json-patch-not-editable', { why: 'cannot remove the operation' }],
])('%s is refused for %j', async ([editName, text, code, details]) => {
  expect(await editKeyA(editName, text)).toEqual({ code, details });
});

/** Each edit is a list of nested paths. The key `k` gets the value in all of them. */
function setKey(text, value, ...pathLists) {
  const file = parseFile(text);
  const keys = [{ action: 'set', key: 'k', value }];
  const edits = pathLists.map((paths) => ({
    source: file.documents[0].source,
    maps: paths.map((nestedPath) => ({ nestedPath, keys })),
  }));
  const edited = editFile(file, edits);
  return { text: edited.text, failed: edits.map((edit) => edited.failures.get(edit)?.code) };
}

test.for([
  ['z: 1\n', 'v', 'z: 1\na:\n  b:\n    k: v\n'],
  ['', 'v', 'a:\n  b:\n    k: v\n'],
  ['# only a comment\n', 'v', '# only a comment\na:\n  b:\n    k: v\n'],
  ['{}\n', 'v', '{a: {b: {k: v}}}\n'],
  ['a: {} # why\n', null, 'a: # why\n  b:\n    k: null\n'],
  ['a:\n  b: ~\n', 3, 'a:\n  b:\n    k: 3\n'],
  ['a: {b: {k: "3"}}\n', 3, 'a: {b: {k: 3}}\n'],
  ['{"a":{"b":null}}', true, '{"a":{"b":{"k":true}}}'],
])('without rules, a key is set below maps that are created in %j', ([before, value, after]) => {
  expect(setKey(before, value, [[['a', 'b']]])).toEqual({ text: after, failed: [undefined] });
});

test('the maps of one edit succeed or fail together, also in a string', () => {
  const inString = (name) => [['s'], [0, name]];
  expect(
    setKey('a: {}\nlist: [1]\ns: |\n  z: 1\n', 'v', [inString('m'), [['a']], [['list']]], [inString('o')]),
  ).toEqual({
    text: 'a: {}\nlist: [1]\ns: |\n  z: 1\n  o:\n    k: v\n',
    failed: ['yaml-not-a-map', undefined],
  });
});

const manyMaps = (count, indent) =>
  Array.from({ length: count }, (_, n) => `${indent}m${n}:\n${indent}  annotations: {a: x}\n`).join('');

test.for([
  ['many maps in one string', (count) => `spec:\n  helm:\n    values: |\n${manyMaps(count, '      ')}`, 0],
  ['a map that an anchor blocks', (count) => `annotations: &c {a: x}\nlabels: *c\n${manyMaps(count, '')}`, 1],
])('with %s, the parsed text grows only as much as the file', async ([, textOf, failureCount]) => {
  const rename = await editorOf('--nested --match a --rename a=b');
  function parsedLength(count) {
    vi.clearAllMocks();
    expect(rename(textOf(count)).failures).toHaveLength(failureCount);
    return [...parseDocument.mock.calls, ...parseYaml.mock.calls].reduce((sum, [text]) => sum + text.length, 0);
  }
  expect(parsedLength(100) / parsedLength(10)).toBeLessThan(12);
});

test('in YAML inside strings, at any depth and in any style, a rename changes only the line of its key', async () => {
  const rename = await editorOf('--nested --match old/k --rename old/k=new/k');
  const value = fc.oneof(fc.string(), fc.constantFrom('a\nb\n', 1.5, true, null));
  const style = fc.record({
    indent: fc.integer({ min: 2, max: 4 }),
    indentSeq: fc.boolean(),
    collectionStyle: fc.constantFrom('any', 'any', 'flow'),
    defaultStringType: fc.constantFrom('PLAIN', 'PLAIN', 'QUOTE_SINGLE'),
    defaultKeyType: fc.constant('PLAIN'),
    lineWidth: fc.constant(0),
  });
  const nestedYaml = (key, annotationValue, styles) =>
    styles.reduce(
      (inner, options) => stringify({ list: [{ patch: inner, z: 1 }] }, options),
      stringify({ a: { podAnnotations: { first: 'x', [key]: annotationValue, last: 'x' } } }, styles[0]),
    );
  const parseNested = (text) => {
    const parsed = parseYaml(text);
    return parsed.list ? [parsed.list[0].z, parseNested(parsed.list[0].patch)] : parsed;
  };
  const property = fc.property(value, fc.array(style, { maxLength: 2 }), (annotationValue, styles) => {
    const text = nestedYaml('old/k', annotationValue, styles);
    const [source] = parseDocuments(text, 'test');
    const [map] = annotationMapsIn(source);
    const { text: edited, failures } = rename(text);
    expect(failures).toEqual([]);
    expect(parseNested(edited)).toEqual(parseNested(nestedYaml('new/k', annotationValue, styles)));
    if (styles.some((options) => options.collectionStyle === 'flow' || options.defaultStringType !== 'PLAIN')) return;
    expect(edited).toBe(text.replace('old/k', 'new/k'));
    expect(text.split('\n')[new YamlLocator(text).lineOf(source, nestedPathToKey(map, 'old/k')) - 1]).toContain(
      'old/k',
    );
  });
  fc.assert(property);
});
