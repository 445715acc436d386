import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { dist } from '../../../scripts/lib/paths.js';

// One other character makes a whole part slow to load. The bundler cannot escape one in a `String.raw` template.
test('the parts of the bundle have only ASCII characters', () => {
  const folder = path.join(dist, 'parts');
  const lines = readdirSync(folder).flatMap((name) => readFileSync(path.join(folder, name), 'utf8').split('\n'));
  expect(lines.length).toBeGreaterThan(0);
  expect(lines.filter((line) => /\P{ASCII}/u.test(line))).toEqual([]);
});
