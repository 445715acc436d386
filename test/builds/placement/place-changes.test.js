import { expect, test } from 'vitest';
import { LayerIndex } from '../../../src/builds/placement/layer-index.ts';
import { placeChanges } from '../../../src/builds/placement/place-changes.ts';

function layer(path, kind, values) {
  const entries = Object.entries(values);
  return {
    kind,
    file: { path },
    source: { offset: 0 },
    nestedPath: [['metadata', 'annotations']],
    entries: Object.fromEntries(entries.filter(([, value]) => value !== null)),
    deletedKeys: entries.filter(([, value]) => value === null).map(([key]) => key),
    values,
  };
}

/** A built object whose layers are applied in order. */
function built(name, layers, ...changes) {
  const layersOf = ({ key }) => layers.filter(({ values }) => key in values);
  const merged = Object.entries(Object.assign({}, ...layers.map(({ values }) => values)));
  const annotations = Object.fromEntries(merged.filter(([, value]) => value !== null));
  return {
    build: {
      is: 'kustomization',
      name,
      kustomization: { folder: `/${name}`, file: { path: `/${name}/kustomization.yaml` } },
    },
    object: { apiVersion: 'v1', kind: 'Service', metadata: { name: 'web', annotations } },
    changes: changes.map((change) => ({ field: 'annotations', from: annotations[change.key] ?? null, ...change })),
    trace: {
      documents: [],
      layersByField: new Map([['annotations', layers]]),
      layersOf,
      winnerOf: (key) => layersOf(key).at(-1),
    },
  };
}

/** The methods, and then the distinct edits. */
function place(...objects) {
  const wanted = objects.flatMap((target) => target.changes.map((change) => ({ target, change, selectedKeys: [] })));
  const placements = placeChanges(wanted, new LayerIndex(objects), {
    layerEdits: new Map(),
    files: new Map(),
    methods: new Map(),
  });
  const edits = placements
    .flatMap(({ edits }) => edits)
    .map(({ layer: { file }, edit }) => `${edit.action} ${edit.key} in ${file.path}`);
  return [placements.map(({ method }) => method).join(), ...new Set(edits)];
}

const base = layer('/base/web', 'manifest', { old: 'a' });
const patch = (values) => layer('/prod/web', 'strategic patch', values);
const set = (to, key = 'old') => ({ key, to });
const rename = (to) => [set(null), { key: 'new', to, source: 'old', renamed: true }];

test('a base changes if the overlay that was not selected has a value of its own', () => {
  expect(place(built('dev', [base], set('b')), built('prod', [base, patch({ old: 'c' })]))).toEqual([
    'source',
    'set old in /base/web',
  ]);
});

test('overlays that want different values leave the base alone', () => {
  expect(place(built('dev', [base], set('b')), built('prod', [base, patch({})], set('c')))).toEqual([
    'patch,override',
    'set old in /prod/web',
  ]);
});

test('a copy goes beside its source in each layer', () => {
  const copy = (to) => ({ key: 'new', to, source: 'old' });
  expect(place(built('dev', [base], copy('a')), built('prod', [base, patch({ old: 'c' })], copy('c')))).toEqual([
    'source,source',
    'set new in /base/web',
    'set new in /prod/web',
  ]);
});

test('a deletion follows a rename in the base', () => {
  expect(place(built('dev', [base], ...rename('a')), built('prod', [base, patch({ old: null })]))).toContain(
    'rename new in /prod/web',
  );
});

test('if the base must keep a key, the patch that renames it also deletes it', () => {
  expect(place(built('dev', [base]), built('prod', [base, patch({ old: 'c' })], ...rename('c')))).toEqual([
    'override,source',
    'remove old in /prod/web',
    'rename new in /prod/web',
    'set old in /prod/web',
  ]);
});
