import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { editDocument } from '../../src/manifests/edit/edit-document.ts';
import { pieceAround, textOf, valueAfter } from '../../src/manifests/edit/piece.ts';
import { editMaps } from '../../src/manifests/nested/edit-maps.ts';
import { Locator } from '../../src/manifests/nested/locate.ts';
import { annotationMapsIn } from '../../src/manifests/nested/maps.ts';
import { parseDocuments } from '../../src/manifests/read/documents.ts';
import { lineFinder } from '../../src/manifests/read/lines.ts';
import { manifestsIn } from '../../src/manifests/read/manifest.ts';
import { readField } from '../../src/model/field.ts';

const sourceOf = (text) => parseDocuments(text, 'test')[0];
const undivided = (source) => ({ ...source, outline: { ...source.outline, spans: new Map() } });

test.for([
  ['a: x && y\nm:\n  k: v\n# c\nz: 1\n', ['m', 'k'], '\nm:\n  k: v\n# c\n'],
  ['items:\n- m:\n    k: v\n  z: 1\n', ['items', 0, 'm'], '\n  m:\n    k: v\n'],
  ['a: "x\nm:\n  k: v\nz: "\n"m": {k: v} # c\n', ['m'], '\n"m": {k: v} # c\n'],
  ['m: {k: first}\nm: {k: last}', ['m'], '\nm: {k: last}'],
  ['{"a":1,"m":{"k":"v"},"z":2}', ['m'], '{\n"m":{"k":"v"}}'],
])('the piece of %j around %j', ([text, path, expected]) => {
  const source = sourceOf(text);
  expect(textOf(source, pieceAround(source, path))).toBe(expected);
});

test.for(['m: &a {k: v}\nz: *a\n', '<<: {m: {k: v}}\n', 'm: !tag\n  k: v\n', '? m\n: {k: v}\n'])(
  '%j has no smaller piece',
  (text) => expect(pieceAround(sourceOf(text), ['m']).path).toEqual([]),
);

test.for([
  ['gains a sibling', { start: 10, end: 10, text: 'z: 2\n' }],
  ['runs into the next line', { start: 9, end: 10, text: '' }],
  ['reaches past its end', { start: 10, end: 11, text: '' }],
])('a piece that %s is not read back', ([, splice]) => {
  const source = sourceOf('m:\n  k: v\nz: 1\n');
  expect(valueAfter(source, [{ piece: pieceAround(source, ['m']), splices: [splice] }])).toBeUndefined();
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
  .map(([own, template, turn]) => {
    const entries = Object.entries({
      metadata: { name: 'web', ...own },
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      spec: { template },
    });
    return Object.fromEntries([...entries.slice(turn), ...entries.slice(0, turn)]);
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
  .map(([value, print, eol, trims]) => (trims ? print(value).trimEnd() : print(value)).replaceAll('\n', eol));
const wishes = fc.dictionary(key, fc.option(text), { minKeys: 1 });
const changesTo = (entries, wanted, field) =>
  Object.entries(wanted)
    .map(([name, to]) => ({ field, key: name, from: entries[name] ?? null, to }))
    .filter(({ from, to }) => from !== to);

test('objects are edited piece by piece as they are in the whole document', () => {
  const fields = fc.subarray(['annotations', 'labels', 'template.annotations'], { minLength: 1 });
  fc.assert(
    fc.property(document, fields, wishes, (before, chosen, wanted) => {
      const source = sourceOf(before);
      const manifests = manifestsIn(source);
      const changesOf = (one) => chosen.flatMap((field) => changesTo(readField(one.object, field), wanted, field));
      const edits = new Map(manifests.map((one) => [one, changesOf(one)]).filter(([, changes]) => changes.length > 0));
      expect(pieceAround(source, [...manifests[0].path, 'metadata']).path.at(-1)).toBe('metadata');
      expect(editDocument(source, manifests, edits)).toEqual(editDocument(undivided(source), manifests, edits));
    }),
    { numRuns: 150 },
  );
});

test('nested maps are edited and located piece by piece as they are in the whole document', () => {
  function edit(source, wanted) {
    const [locator, failures, maps] = [new Locator(source.text), new Map(), annotationMapsIn(source)];
    const edits = maps
      .filter(({ entries }) => Object.keys(entries).length > 0)
      .map((one) => ({ source, map: one, route: one.route, changes: changesTo(one.entries, wanted, 'annotations') }))
      .filter(({ changes }) => changes.length > 0);
    const lines = maps.flatMap(({ route: [path], entries }) =>
      Object.keys(entries).map((name) => locator.lineOf(source, [[...path, name]])),
    );
    return [editMaps(source.text, locator, edits, failures), [...failures.values()], lines];
  }
  fc.assert(
    fc.property(document, wishes, (before, wanted) => {
      expect(edit(sourceOf(before), wanted)).toEqual(edit(undivided(sourceOf(before)), wanted));
    }),
    { numRuns: 150 },
  );
});

test('lines are found in any order', () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom('a', '\n') }), fc.array(fc.nat(12)), (content, positions) => {
      expect(positions.map(lineFinder(content))).toEqual(
        positions.map((at) => content.slice(0, at).split('\n').length),
      );
    }),
  );
});
