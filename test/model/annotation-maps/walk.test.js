import { expect, test } from 'vitest';
import { walkValues } from '../../../src/model/annotation-maps/walk.ts';

function stringsIn(root) {
  const strings = [];
  walkValues(root, (value) => typeof value === 'string' && strings.push(value));
  return strings;
}

test("a Secret's data and managed fields are not visited", () => {
  const metadata = { name: 'login', managedFields: [{ manager: 'helm' }] };
  expect(stringsIn({ kind: 'Secret', metadata, data: { metadata: { key: 'hidden' } } })).toEqual(['Secret', 'login']);
});

test('of a Secret that Kyverno generates, the metadata is visited and the data is not', () => {
  const data = { metadata: { annotations: { owner: 'shop' } }, stringData: { key: 'hidden' } };
  expect(stringsIn({ generate: { kind: 'Secret', data } })).toEqual(['Secret', 'shop']);
});
