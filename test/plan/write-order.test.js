import { expect, test } from 'vitest';
import { ownersFirst } from '../../src/plan/write-order.ts';

const item = (uid, controlledBy, to = 'new') => ({
  edit: { ref: { uid }, controlledBy, changes: [{ field: 'annotations', key: 'owner', from: 'old', to }] },
});
const orderOf = (...items) => ownersFirst(items).map(({ edit }) => edit.ref.uid);

test('an owner moves before an object that gets the same change', () => {
  expect(orderOf(item('other'), item('replicaset', 'deployment'), item('deployment'))).toEqual([
    'other',
    'deployment',
    'replicaset',
  ]);
});

test('the order stays if the changes differ, or if the owner is not in the run', () => {
  expect(orderOf(item('a', 'b'), item('b', undefined, 'different'), item('c', 'missing'))).toEqual(['a', 'b', 'c']);
});

test('objects that own each other are each written once', () => {
  expect(orderOf(item('a', 'b'), item('b', 'a')).sort()).toEqual(['a', 'b']);
});
