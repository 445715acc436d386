import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { dist } from '../../../scripts/lib/paths.js';
import { preload } from '../../support/connection.js';
import { HANDOVER, test } from '../../support/fixtures.js';

// One other character makes a whole part slow to load. The bundler cannot escape one in a `String.raw` template.
test('the parts of the bundle have only ASCII characters', () => {
  const folder = path.join(dist, 'parts');
  const lines = readdirSync(folder).flatMap((name) => readFileSync(path.join(folder, name), 'utf8').split('\n'));
  expect(lines.length).toBeGreaterThan(0);
  expect(lines.filter((line) => /\P{ASCII}/u.test(line))).toEqual([]);
});

test('a lazy part is loaded only by a run that uses it', async ({ cluster }) => {
  await cluster.seed({ a: { owner: 'old' } });
  const env = preload(
    cluster,
    `const vm = require('node:vm');
    vm.Script = class extends vm.Script {
      constructor(source, options) {
        super(source, options);
        console.error(options?.filename);
      }
    };`,
  );
  async function lazyPartsOf(args) {
    const { code, stderr } = await cluster.run(args, { env });
    expect(code, stderr).toBe(0);
    return stderr.match(/(?<=parts\/lazy-)[a-z]+/g) ?? [];
  }

  expect(await lazyPartsOf(`cm ${HANDOVER}`)).toEqual([]);
  expect(await lazyPartsOf(['cm', '--where', '@.metadata.managedFields[0].manager'])).toEqual(['jsonpath']);
});
