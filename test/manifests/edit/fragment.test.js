import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { mapEditForAnnotations, mapEditsForObject } from '../../../src/manifests/edit/changes-as-edit.ts';
import { editFile } from '../../../src/manifests/edit/edit-file.ts';
import { fragmentText, parseEditedFragment, smallestFragmentAround } from '../../../src/manifests/edit/fragment.ts';
import { YamlLocator } from '../../../src/manifests/edit/yaml-locator.ts';
import { annotationMapsIn } from '../../../src/manifests/nested/annotation-maps.ts';
import { parseDocuments } from '../../../src/manifests/read/documents.ts';
import { manifestsIn } from '../../../src/manifests/read/manifest.ts';
import { readAnnotationsOrLabels } from '../../../src/model/field.ts';

const parseFirstDocument = (text) => parseDocuments(text, 'test')[0];
/** Without the positions of its maps, a document can only be parsed as a whole. */
const withoutFragments = (source) => ({ ...source, outline: { ...source.outline, spans: new Map() } });

test.for([
  ['a: x && y\nm:\n  k: v\n# c\nz: 1\n', ['m', 'k'], '\nm:\n  k: v\n# c\n'],
  ['items:\n- m:\n    k: v\n  z: 1\n', ['items', 0, 'm'], '\n  m:\n    k: v\n'],
  ['a: "x\nm:\n  k: v\nz: "\n"m": {k: v} # c\n', ['m'], '\n"m": {k: v} # c\n'],
  ['m: {k: first}\nm: {k: last}', ['m'], '\nm: {k: last}'],
  ['{"a":1,"m":{"k":"v"},"z":2}', ['m'], '{\n"m":{"k":"v"}}'],
])('the smallest fragment of %j around the path %j', ([text, path, expected]) => {
  const source = parseFirstDocument(text);
  expect(fragmentText(source, smallestFragmentAround(source, path))).toBe(expected);
});

test.for(['m: &a {k: v}\nz: *a\n', '<<: {m: {k: v}}\n', 'm: !tag\n  k: v\n', '? m\n: {k: v}\n'])(
  '%j can only be parsed as a whole document',
  (text) => expect(smallestFragmentAround(parseFirstDocument(text), ['m']).path).toEqual([]),
);

test.for([
  ['adds a second entry', { start: 10, end: 10, text: 'z: 2\n' }],
  ['removes its last line break', { start: 9, end: 10, text: '' }],
  ['changes text after its end', { start: 10, end: 11, text: '' }],
])('an edit of a fragment is rejected if it %s', ([, textEdit]) => {
  const source = parseFirstDocument('m:\n  k: v\nz: 1\n');
  expect(parseEditedFragment(source, smallestFragmentAround(source, ['m']), [textEdit])).toBeUndefined();
});

const key = fc.constantFrom('a', 'b', 'x.io/c');
const text = fc.constantFrom(
  'v',
  '',
  'a && *b',
  'one\ntwo\n',
  'kept\n\n',
  'metadata:\n  annotations:\n    a: v',
  'true',
);
const map = fc.option(fc.dictionary(key, fc.oneof(text, fc.constant(1))));
const metadata = fc.record({ annotations: map, labels: map }, { requiredKeys: [] });
const object = fc
  .tuple(metadata, fc.record({ metadata }, { requiredKeys: [] }), fc.nat(3))
  .map(([objectMetadata, template, rotation]) => {
    const entries = Object.entries({
      metadata: { name: 'web', ...objectMetadata },
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      spec: { template },
    });
    return Object.fromEntries([...entries.slice(rotation), ...entries.slice(0, rotation)]);
  });
const list = fc
  .array(object, { minLength: 1, maxLength: 3 })
  .map((items) => ({ apiVersion: 'v1', kind: 'List', items }));
const yaml = (options) => (value) => stringify(value, { aliasDuplicateObjects: false, ...options });
const printer = fc.constantFrom(
  yaml({ indentSeq: false }),
  yaml({ indent: 4, nullStr: '' }),
  yaml({ defaultKeyType: 'QUOTE_DOUBLE' }),
  yaml({ collectionStyle: 'flow' }),
  (value) => `---\n${yaml()(value).replace(/^( *)(labels|spec|kind):/gm, '\n$1# note\n$&')}`,
  ...[0, 4, '\t'].map((indent) => (value) => JSON.stringify(value, null, indent)),
);
const document = fc
  .tuple(fc.oneof(object, list), printer, fc.constantFrom('\n', '\r\n'), fc.boolean())
  .map(([value, print, eol, trimsEnd]) => (trimsEnd ? print(value).trimEnd() : print(value)).replaceAll('\n', eol));
const wantedValues = fc.dictionary(key, fc.option(text), { minKeys: 1 });
const changesTo = (entries, wanted, field) =>
  Object.entries(wanted)
    .map(([name, to]) => ({ field, key: name, from: entries[name] ?? null, to }))
    .filter(({ from, to }) => from !== to);

/** Makes one edit for each list of map edits. */
function editDocument(source, mapLists) {
  const edits = mapLists.map((maps) => ({ source, maps }));
  const { text, failures } = editFile({ text: source.text, documents: [{ source }] }, edits);
  return [text, [...failures.values()]];
}

test('editing objects in fragments gives the same result as editing the whole document', () => {
  const fields = fc.subarray(['annotations', 'labels', 'template.annotations'], { minLength: 1 });
  fc.assert(
    fc.property(document, fields, wantedValues, (before, chosenFields, wanted) => {
      const source = parseFirstDocument(before);
      const manifests = manifestsIn(source);
      const changesOf = (manifest) =>
        chosenFields.flatMap((field) => changesTo(readAnnotationsOrLabels(manifest.object, field), wanted, field));
      const edits = manifests.map((manifest) => mapEditsForObject(manifest, changesOf(manifest)));
      expect(smallestFragmentAround(source, [...manifests[0].path, 'metadata']).path.at(-1)).toBe('metadata');
      expect(editDocument(source, edits)).toEqual(editDocument(withoutFragments(source), edits));
    }),
    { numRuns: 150 },
  );
});

test('nested maps get the same edits and line numbers in fragments as in the whole document', () => {
  function edit(source, wanted) {
    const [locator, maps] = [new YamlLocator(source.text), annotationMapsIn(source)];
    const edits = maps.map((found) => [mapEditForAnnotations(found, changesTo(found.entries, wanted, 'annotations'))]);
    const lines = maps.flatMap(({ nestedPath: [path], entries }) =>
      Object.keys(entries).map((name) => locator.lineOf(source, [[...path, name]])),
    );
    return [editDocument(source, edits), lines];
  }
  fc.assert(
    fc.property(document, wantedValues, (before, wanted) => {
      expect(edit(parseFirstDocument(before), wanted)).toEqual(
        edit(withoutFragments(parseFirstDocument(before)), wanted),
      );
    }),
    { numRuns: 150 },
  );
});
