import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { root } from '../../scripts/lib/paths.js';
import { flagsByName } from '../../src/flags.ts';

const FLAGS_OF_KUBECTL = ['cascade', 'enable-helm', 'force-conflicts', 'load-restrictor', 'prune', 'show-labels'];

test('every flag that a message names exists', () => {
  const folder = path.join(root, 'src/report');
  const named = readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith('.ts'))
    .flatMap(
      (name) => readFileSync(path.join(folder, name), 'utf8').match(/(?<=[\s`'(]--)(?!this\.)[a-z][a-z-]+/g) ?? [],
    );
  expect(named).toContain('apply-plan');
  expect(named.filter((name) => !flagsByName.has(name) && !FLAGS_OF_KUBECTL.includes(name))).toEqual([]);
});
