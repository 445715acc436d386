import { expect, test } from 'vitest';
import { misspelledKeyAdvisor } from '../../src/advisors/misspelled-keys.ts';
import { configMapWith, runAdvisor } from './run-advisor.js';

const object = configMapWith({ annotations: { owner: 'a', 'a8r.io/chat': 'b' }, labels: { app: 'web' } });

async function detailsFor(key, edits = []) {
  const rule = { edits, selection: { field: 'annotations', selectedKeys: [key] } };
  return (await runAdvisor(misspelledKeyAdvisor([rule], []), [object])).map(({ details }) => details);
}

test.for([
  ['ownr', [{ similarKey: 'owner' }]],
  ['chat', [{ similarKey: 'a8r.io/chat' }]],
  ['a8r.oi/*', [{ similarKey: 'a8r.io/*' }]],
  ['app', [{ isLabel: true, use: 'selected' }]],
  ['owner', []],
  ['unrelated', []],
])('selecting on %s', async ([key, expected]) => {
  expect(await detailsFor(key)).toMatchObject(expected);
});

test('after a finished rename, the new key is not suggested for the old key', async () => {
  const rename = { action: 'rename', field: 'annotations', source: 'ownr', key: 'owner' };
  expect(await detailsFor('ownr', [rename])).toEqual([]);
});
