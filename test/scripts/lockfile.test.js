import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

test('package-lock.json has no registry URLs, so that it works with any npm mirror', () => {
  const { packages } = JSON.parse(readFileSync(new URL('../../package-lock.json', import.meta.url), 'utf8'));
  expect(Object.keys(packages).filter((name) => packages[name].resolved)).toEqual([]);
});
