import { expect, test } from 'vitest';
import { currentPathsOfMapsInArrays, recordMapsInLists } from '../../../src/model/annotation-maps/list-items.ts';

const objectWith = (items) => ({ apiVersion: 'example.com/v1', kind: 'Widget', metadata: { name: 'a' }, items });
const item = (fields, annotations) => ({ ...fields, annotations: { edited: 'v', ...annotations } });
const [a, b, plain] = [item({ name: 'a' }), item({ name: 'b' }), item()];

test.for([
  ['has moved', [a, b], [b, a], 0],
  ['has lost its emptied map', [a, item({ port: 1 })], [a, { port: 1 }], 1],
  ['has a name, and another field has changed', [a, b], [{ ...b, port: 2 }], 0],
  ['has no name, and another annotation has changed', [a, item({ port: 1 })], [item({ port: 1 }, { k: 'v' })], 0],
  ['is the second of two equal items', [plain, plain], [a, plain, plain], 2],
  ['has no name, and another field has changed', [a, item({ port: 1 })], [a, item({ port: 2 })], undefined],
  ['was replaced', [a, b], [a, item({ name: 'c' })], undefined],
  ['had an equal item, and one of the two is gone', [plain, plain], [a, plain], undefined],
  ['has an equal item now', [a, plain], [plain, plain], undefined],
  ['shared its name, and is gone', [item({ name: 'a', port: 1 }), a], [item({ name: 'a', port: 1 })], undefined],
])('the place of an item that %s', ([, before, after, position]) => {
  const recorded = recordMapsInLists(objectWith(before), [{ field: '.items[1].annotations', key: 'edited' }]);
  const expected = position === undefined ? undefined : `.items[${position}].annotations`;
  expect(currentPathsOfMapsInArrays(objectWith(after), recorded)).toEqual([expected]);
});

test('an item is found in a list inside a list', () => {
  const field = '.items[0].steps[1].annotations';
  const recorded = recordMapsInLists(objectWith([{ name: 'x', steps: [a, b] }]), [{ field, key: 'edited' }]);
  const moved = objectWith([
    { name: 'y', steps: [a, b] },
    { name: 'x', steps: [b] },
  ]);
  expect(currentPathsOfMapsInArrays(moved, recorded)).toEqual(['.items[1].steps[0].annotations']);
});

test("the hashes do not depend on a Secret's data", () => {
  const record = (pin) =>
    recordMapsInLists(objectWith([{ kind: 'Secret', metadata: plain, stringData: { pin } }]), [
      { field: '.items[0].metadata.annotations', key: 'edited' },
    ]);
  expect(record('1234')).toEqual(record('5678'));
});
