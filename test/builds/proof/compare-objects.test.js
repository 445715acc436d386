import { expect, test } from 'vitest';
import { compareObjects } from '../../../src/builds/proof/compare-objects.ts';

const pod = (name, annotations, spec) => ({ apiVersion: 'v1', kind: 'Pod', metadata: { name, annotations }, spec });
const differences = (expected, actual) =>
  compareObjects(expected, actual).map(({ index, path }) => [index, ...path].join(' '));

test('the order of objects does not count, and neither does an empty map of annotations', () => {
  expect(differences([pod('a'), pod('b', {})], [pod('b', null), pod('a', {})])).toEqual([]);
});

test('a change on the wrong object is found', () => {
  expect(differences([pod('a', { k: 'v' }), pod('b')], [pod('a'), pod('b', { k: 'v' })])).toEqual([
    '0 metadata annotations k',
    '1 metadata annotations k',
  ]);
});

test('objects with new names are paired by likeness', () => {
  expect(
    differences([pod('a', { k: '1' }), pod('b', { k: '2' })], [pod('c', { k: '2' }), pod('d', { k: '1' })]),
  ).toEqual(['0 metadata name', '1 metadata name']);
});

test.for([
  ['a missing twin', [pod('a'), pod('a')], [pod('a')], '1'],
  ['a new object', [pod('a')], [pod('a'), pod('b')], ''],
  ['another type', [pod('a', { k: '1' })], [pod('a', { k: 1 })], '0 metadata annotations k'],
  ['a null value', [pod('a', {})], [pod('a', { k: null })], '0 metadata annotations k'],
  ['an empty map below spec', [pod('a', {}, {})], [pod('a', {}, { selector: {} })], '0 spec selector'],
  ['a longer list', [pod('a', {}, { args: [1] })], [pod('a', {}, { args: [1, 2] })], '0 spec args'],
])('%s is a difference', ([, expected, actual, difference]) => {
  expect(differences(expected, actual)).toEqual([difference]);
});
