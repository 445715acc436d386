import { expect, test } from 'vitest';
import { markerKey } from '../../../src/builds/trace/markers.ts';
import { markedTexts, SourceMarks } from '../../../src/builds/trace/source-marks.ts';
import { parseDocuments } from '../../../src/manifests/read/documents.ts';

function mark(text, role = 'other', path = '/repository/file.yaml') {
  const source = new SourceMarks({ path, text, documents: parseDocuments(text, path) }, role);
  const marks = source.ofMaps();
  const marked = markedTexts(marks).get(path);
  const layers = marks.flatMap(({ layer }) => layer ?? []);
  return { source, marks, layers, marked, values: parseDocuments(marked, path).map(({ value }) => value) };
}

test.each(['yes', '"yes"', 'n', '0644', '"0644"', '1.10', '1e3', '0x1F', '12345678901234567890', '2024-01-02', 'null'])(
  'the scalar %s is written back as it was typed',
  (scalar) => {
    const { marked } = mark(`podAnnotations: {}\nvalue: ${scalar}\n`);
    expect(marked.replaceAll("'", '"')).toContain(`\nvalue: ${scalar}\n`);
  },
);

test('a layer has its values as they are typed, and its deleted keys', () => {
  const [layer] = mark('on:\n  annotations: {version: 1.10, old: null}\n').layers;
  expect(layer).toMatchObject({ kind: 'values', entries: { version: '1.10' }, deletedKeys: ['old'] });
});

test('a marker reaches a map below a key that YAML 1.1 reads as a boolean or a number', () => {
  const { marks, values } = mark('on:\n  annotations: {a: b}\n010:\n  annotations: {a: b}\n');
  expect(Object.keys(values[0])).toEqual(['8', 'true']);
  expect(values[0][8].annotations).toHaveProperty(markerKey(marks[0].id));
  expect(values[0].true.annotations).toHaveProperty(markerKey(marks[1].id));
});

test('each use of an anchor gets only its own marker', () => {
  const { marks, values } = mark('annotations: &all {a: b}\npodAnnotations: *all\nother: {<<: *all}\n');
  expect(values[0].annotations).not.toHaveProperty(markerKey(marks[1].id));
  expect(values[0].podAnnotations).toHaveProperty(markerKey(marks[1].id));
  expect(values[0].other).toEqual({ a: 'b' });
});

test('a map that a patch deletes stays deleted', () => {
  const { values } = mark('apiVersion: v1\nkind: Service\nmetadata: {name: a, annotations: null}\n', 'patch');
  expect(values[0].metadata.annotations).toBeNull();
});

test('a JSON file stays JSON', () => {
  const { marked } = mark('{"annotations": {}, "size": 1.5, "on": true, "text": "1"}', 'other', '/repository/a.json');
  expect(JSON.parse(marked)).toMatchObject({ size: 1.5, on: true, text: '1' });
});

test('a move is a layer for both of its keys', () => {
  const { layers, values } = mark('- {op: move, from: /metadata/annotations/a~1b, path: /metadata/annotations/c}\n');
  expect(layers.map(({ jsonPatchField, deletedKeys }) => [jsonPatchField, deletedKeys])).toEqual([
    ['from', ['a/b']],
    ['path', ['c']],
  ]);
  expect(values[0].map(({ op }) => op)).toEqual(['move', 'add', 'add', 'add', 'add', 'add']);
});

test('a document with no mark keeps its text', () => {
  expect(mark('annotations: {}\n---\n# note\nb:   1\n').marked).toMatch(/\n---\n# note\nb: {3}1\n$/);
});
