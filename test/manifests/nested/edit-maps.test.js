import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { parseYaml } from '../../../src/formats/yaml.ts';
import { annotationMapsIn } from '../../../src/manifests/nested/annotation-maps.ts';
import { editAnnotationMaps } from '../../../src/manifests/nested/edit-maps.ts';
import { nestedPathToKey, YamlLocator } from '../../../src/manifests/nested/yaml-locator.ts';
import { parseDocuments } from '../../../src/manifests/read/documents.ts';

const change = (key, from, to, more) => ({ field: 'annotations', key, from, to, ...more });
const changesByEdit = {
  set: (from) => [change('a', from, 'new')],
  remove: (from) => [change('a', from, null)],
  copy: (from) => [change('b', null, from, { source: 'a' })],
  rename: (from) => [change('a', from, null), change('b', null, from, { source: 'a', renamed: true })],
};

/** Edits the key `a` in every annotation map that has it. Returns the edited text, or the reason for the first failure. */
function editKeyA(editName, text) {
  const [source] = parseDocuments(text, 'test');
  const edits = annotationMapsIn(source)
    .filter(({ entries }) => 'a' in entries)
    .map((map) => ({ source, map, nestedPath: map.nestedPath, changes: changesByEdit[editName](map.entries.a) }));
  const failures = new Map();
  const edited = editAnnotationMaps(text, new YamlLocator(text), edits, failures);
  return [...failures.values()][0] ?? edited;
}

const operation = (key) => `- op: add\n  path: /metadata/annotations/${key}\n  value: x\n`;
const inlinePatch = (entry) => `patch: |\n  metadata:\n  \n    annotations:\n      ${entry}\n`;

test.for([
  ['rename', 'podAnnotations:\n  a: 9090 # why\n', 'podAnnotations:\n  b: 9090 # why\n'],
  ['rename', 'x-common: &c\n  a: x\nannotations: *c\n', 'x-common: &c\n  b: x\nannotations: *c\n'],
  [
    'rename',
    'annotations: &c {a: x}\npodAnnotations:\n  <<: *c\n  a: z\n',
    'annotations: &c {b: x}\npodAnnotations:\n  <<: *c\n  b: z\n',
  ],
  ['rename', inlinePatch('a: {{ x }}'), inlinePatch('b: {{ x }}')],
  ['rename', operation('a'), operation('b')],
  ['set', 'patch: "annotations: {a: x}"\n', 'patch: "annotations: {a: new}"\n'],
  ['remove', 'annotations:\n  a: x\n', 'annotations: {}\n'],
  ['remove', 'metadata:\n  name: web\n  annotations:\n    a: x\n', 'metadata:\n  name: web\n'],
  ['remove', operation('a') + operation('c'), operation('c')],
])('%s the key in %j', ([editName, before, after]) => {
  expect(editKeyA(editName, before)).toBe(after);
});

test.for([
  ['set', 'labels: &c\n  a: x\nannotations: *c\n', 'yaml-value-shared', { through: 'use that is not edited' }],
  ['set', 'annotations:\n  a: [x]\n', 'nested-value-not-text', { key: 'a' }],
  ['copy', operation('a'), 'json-patch-not-editable', { why: 'needs another operation', key: 'b' }],
  ['rename', operation('a') + operation('b'), 'json-patch-not-editable', { why: 'has an operation already', key: 'b' }],
  ['remove', operation('a'), 'json-patch-not-editable', { why: 'cannot remove the operation' }],
])('%s is refused for %j', ([editName, text, code, details]) => {
  expect(editKeyA(editName, text)).toEqual({ code, details });
});

test('in YAML inside strings, at any depth and in any style, a rename changes only the line of its key', () => {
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
    const oldValue = map.entries['old/k'];
    const changes = [
      { field: 'annotations', key: 'new/k', from: null, to: oldValue, source: 'old/k', renamed: true },
      { field: 'annotations', key: 'old/k', from: oldValue, to: null },
    ];
    const [locator, failures] = [new YamlLocator(text), new Map()];
    const edited = editAnnotationMaps(text, locator, [{ source, map, nestedPath: map.nestedPath, changes }], failures);
    expect([...failures.values()]).toEqual([]);
    expect(parseNested(edited)).toEqual(parseNested(nestedYaml('new/k', annotationValue, styles)));
    if (styles.some((options) => options.collectionStyle === 'flow' || options.defaultStringType !== 'PLAIN')) return;
    expect(edited).toBe(text.replace('old/k', 'new/k'));
    expect(text.split('\n')[locator.lineOf(source, nestedPathToKey(map, 'old/k')) - 1]).toContain('old/k');
  });
  fc.assert(property);
});
