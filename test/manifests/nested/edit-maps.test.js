import { expect, test } from 'vitest';
import { annotationMapsIn } from '../../../src/manifests/nested/annotation-maps.ts';
import { editAnnotationMaps } from '../../../src/manifests/nested/edit-maps.ts';
import { YamlLocator } from '../../../src/manifests/nested/yaml-locator.ts';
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
    .map((map) => ({ source, map, route: map.nestedPath, changes: changesByEdit[editName](map.entries.a) }));
  const failures = new Map();
  const edited = editAnnotationMaps(text, new YamlLocator(text), edits, failures);
  return [...failures.values()][0] ?? edited;
}

const operation = (key) => `- op: add\n  path: /metadata/annotations/${key}\n  value: x\n`;
const inlinePatch = (entry) => `patch: |\n  metadata:\n  \n    annotations:\n      ${entry}\n`;

test.for([
  ['rename', 'podAnnotations:\n  a: 9090 # why\n', 'podAnnotations:\n  b: 9090 # why\n'],
  ['rename', 'annotations:\n  a: null\n', 'annotations:\n  b: null\n'],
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
