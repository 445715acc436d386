import { expect, test } from 'vitest';
import { isolateCauses } from '../../../src/builds/proof/isolate-causes.ts';

const layer = { kind: 'values', file: { path: '/values' }, source: { offset: 0 }, nestedPath: [['annotations']] };
const setting = (keys) => [...keys].map((key) => ({ layer, edit: { action: 'set', key, value: 'x' } }));

/** `appears` tells from the edited keys whether the problem is there. */
async function keysThatCause(edits, appears) {
  const keysOf = (some) => some.map(({ edit }) => edit.key);
  const causes = await isolateCauses(edits, ['problem'], async (some) => (appears(keysOf(some)) ? ['problem'] : []));
  return keysOf(causes.get('problem'));
}

test('each edit that causes the problem alone is found', async () => {
  const appears = (keys) => keys.includes('b') || keys.includes('g');
  expect(await keysThatCause(setting('abcdefg'), appears)).toEqual(['b', 'g']);
});

test('edits that cause it only together are all blamed', async () => {
  const appears = (keys) => keys.includes('c') && keys.includes('d');
  expect(await keysThatCause(setting('abcd'), appears)).toEqual(['c', 'd']);
});

test('the two edits of a rename are tried together', async () => {
  const edits = [
    { layer, edit: { action: 'remove', key: 'old' } },
    { layer, edit: { action: 'rename', key: 'new', source: 'old' } },
    ...setting('ab'),
  ];
  expect(await keysThatCause(edits, (keys) => keys.includes('new'))).toEqual(['old', 'new']);
});

test('with very many causes, the search ends early and blames no other edit', async () => {
  const isCause = (key) => key % 2 === 1;
  const keys = await keysThatCause(setting(Array(500).keys()), (some) => some.some(isCause));
  expect(keys.length).toBeGreaterThan(0);
  expect(keys.length).toBeLessThan(40);
  expect(keys.every(isCause)).toBe(true);
});
